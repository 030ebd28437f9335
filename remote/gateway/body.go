package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// readBody returns the request's body, or answers with an error. An empty body becomes an empty object, and a byte
// order mark is dropped.
func (x *exchange) readBody() (body []byte, ok bool) {
	body, ok = x.receive()
	switch {
	case !ok:
	case len(body) == 0 && x.r.ContentLength > 0: // treating it as an empty object would change the command
		x.refuse(domain.ErrFailed.Withf("middleware has read the body, and not put it back"))
	case len(body) == 0:
		return []byte("{}"), true
	case !isJSON(x.r.Header.Get("Content-Type")):
		wire.WriteStatus(x.w, http.StatusUnsupportedMediaType, "the body must be "+wire.TypeJSON+", in UTF-8")
	default:
		return bytes.TrimPrefix(body, []byte("\uFEFF")), true
	}
	return nil, false
}

// receive reads the body. It reserves memory for a large body only once more than smallBody has arrived, since any
// client can announce a large one for free.
func (x *exchange) receive() (body []byte, ok bool) {
	if line, ok := x.r.Body.(*lineBody); ok { // its batch is within the limit, and holds the room
		return bytes.Clone(line.whole), true // an event may keep its command's body, and must not keep the batch
	}
	limit, size := int64(message.MaxBody), x.r.ContentLength
	if x.internal {
		limit = message.MaxSize
	}
	if size > limit {
		x.refuseBody(&http.MaxBytesError{Limit: limit})
		return nil, false
	}
	var buffer bytes.Buffer
	buffer.Grow(int(min(max(size, 0), smallBody)) + bytes.MinRead)
	limited := http.MaxBytesReader(x.w, x.r.Body, limit)
	n, err := buffer.ReadFrom(io.LimitReader(limited, smallBody+1))
	if err == nil && n > smallBody {
		room := size
		if size < n { // the size is unknown, or middleware has decompressed the body
			room, size = limit, 2*n
		}
		if !x.hold(int(room)) {
			return nil, false
		}
		buffer.Grow(int(size-n) + bytes.MinRead)
		_, err = buffer.ReadFrom(limited)
	}
	if err != nil {
		x.refuseBody(err)
	}
	return buffer.Bytes(), err == nil
}

func (x *exchange) refuseBody(err error) {
	switch tooLarge, _ := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge != nil:
		wire.WriteStatus(x.w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d bytes", tooLarge.Limit))
	case errors.Is(err, os.ErrDeadlineExceeded):
		wire.WriteStatus(x.w, http.StatusRequestTimeout, "the body did not arrive in time")
	default:
		wire.WriteStatus(x.w, http.StatusBadRequest, "the body was cut off")
	}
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
