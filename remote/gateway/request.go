package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"strings"

	"github.com/munnerz/goautoneg"

	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/wire"
)

const (
	maxRequestLine = 4096
	maxHeaders     = 8192
)

// withinLimits answers a request whose line or headers are too long.
func (x *exchange) withinLimits() bool {
	r := x.r
	if len(r.Method)+len(r.RequestURI)+len(r.Proto)+len("  ") > maxRequestLine {
		wire.WriteStatus(x.w, http.StatusRequestURITooLong, fmt.Sprintf("the request line is longer than %d bytes", maxRequestLine))
		return false
	}
	size := len(r.Host)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(": ") + len(value) + len("\r\n")
		}
	}
	if size > maxHeaders {
		wire.WriteStatus(x.w, http.StatusRequestHeaderFieldsTooLarge, fmt.Sprintf("the headers are larger than %d bytes", maxHeaders))
		return false
	}
	return true
}

// negotiate picks JSON or, if streams allows it, an event stream. Otherwise it
// answers that the client takes neither.
func (x *exchange) negotiate(streams bool) (mediaType string, ok bool) {
	accept := strings.Join(x.r.Header["Accept"], ",")
	if accept == "" || accept == "*/*" || accept == wire.TypeJSON || strings.HasPrefix(accept, wire.TypeJSON+",") {
		return wire.TypeJSON, true
	}
	clauses := goautoneg.ParseAccept(strings.ToLower(accept))
	plain, _ := quality(clauses, "application", "json")
	stream, named := quality(clauses, "text", "event-stream")
	switch wantsStream := named && stream > 0 && stream >= plain; {
	case wantsStream && streams && !x.internal:
		return wire.TypeEventStream, true
	case plain > 0 || wantsStream && x.internal:
		return wire.TypeJSON, true
	}
	wire.WriteStatus(x.w, http.StatusNotAcceptable, "the answer is "+wire.TypeJSON)
	return "", false
}

// quality returns the weight that the most specific clause gives a media type,
// and whether that clause names it in full.
func quality(clauses []goautoneg.Accept, kind, subtype string) (weight float64, named bool) {
	for _, wanted := range [][2]string{{kind, subtype}, {kind, "*"}, {"*", "*"}} {
		for _, clause := range clauses {
			if wanted == [2]string{clause.Type, clause.SubType} {
				return clause.Q, clause.SubType == subtype
			}
		}
	}
	return 0, false
}

// readBody returns the body as sent, or answers that it cannot be had. An empty
// body is an empty object, and a byte order mark is dropped.
func (x *exchange) readBody() (body []byte, ok bool) {
	limit := int64(partition.MaxBody)
	if x.internal {
		limit = partition.MaxMessage
	}
	var buffer bytes.Buffer
	var err error = &http.MaxBytesError{Limit: limit}
	if x.r.ContentLength <= limit {
		buffer.Grow(int(min(max(x.r.ContentLength, 0), 16<<10)) + bytes.MinRead)
		_, err = buffer.ReadFrom(http.MaxBytesReader(x.w, x.r.Body, limit))
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		wire.WriteStatus(x.w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d bytes", limit))
	case errors.Is(err, os.ErrDeadlineExceeded):
		wire.WriteStatus(x.w, http.StatusRequestTimeout, fmt.Sprintf("the body did not arrive within %s", readTimeout))
	case err != nil:
		wire.WriteStatus(x.w, http.StatusBadRequest, "the body was cut off")
	case buffer.Len() == 0:
		return []byte("{}"), true
	case !isJSON(x.r.Header.Get("Content-Type")):
		wire.WriteStatus(x.w, http.StatusUnsupportedMediaType, "the body must be "+wire.TypeJSON+", in UTF-8")
	default:
		return bytes.TrimPrefix(buffer.Bytes(), []byte("\uFEFF")), true
	}
	return nil, false
}

func isJSON(contentType string) bool {
	if contentType == wire.TypeJSON {
		return true
	}
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	if charset := parameters["charset"]; err != nil || charset != "" && !strings.EqualFold(charset, "utf-8") {
		return false
	}
	return mediaType == wire.TypeJSON || strings.HasPrefix(mediaType, "application/") && strings.HasSuffix(mediaType, "+json")
}
