package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/munnerz/goautoneg"

	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/wire"
)

const (
	maxRequestLine = 4096
	maxHeaders     = 8192
	// bodyTimeout is how long a client has to send its body.
	bodyTimeout = 30 * time.Second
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

// negotiate picks among the offered types, or answers that none will do.
func (x *exchange) negotiate(offers ...string) (mediaType string, ok bool) {
	accept := strings.Join(x.r.Header["Accept"], ",")
	if accept == "" || accept == "*/*" || strings.HasPrefix(accept+",", offers[0]+",") {
		return offers[0], true
	}
	for _, clause := range goautoneg.ParseAccept(strings.ToLower(accept)) { // best first
		for _, offer := range offers {
			kind, subtype, _ := strings.Cut(offer, "/")
			if clause.Q > 0 && (clause.Type == "*" || clause.Type == kind) && (clause.SubType == "*" || clause.SubType == subtype) {
				return offer, true
			}
		}
	}
	wire.WriteStatus(x.w, http.StatusNotAcceptable, "the answer is "+wire.TypeJSON)
	return "", false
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
		control := http.NewResponseController(x.w)
		_ = control.SetReadDeadline(time.Now().Add(bodyTimeout)) // a wrapped writer may not support it
		buffer.Grow(int(min(max(x.r.ContentLength, 0), 16<<10)) + bytes.MinRead)
		if _, err = buffer.ReadFrom(http.MaxBytesReader(x.w, x.r.Body, limit)); err == nil {
			_ = control.SetReadDeadline(time.Time{}) // or it would cancel a long wait
		}
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		wire.WriteStatus(x.w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d bytes", limit))
	case errors.Is(err, os.ErrDeadlineExceeded):
		wire.WriteStatus(x.w, http.StatusRequestTimeout, fmt.Sprintf("the body did not arrive within %s", bodyTimeout))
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
