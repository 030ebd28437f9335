package gateway

import (
	"fmt"
	"net/http"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// These limit what one port handles at a time.
const (
	maxConnections = 16384
	// spareConnections are accepted beyond maxConnections, only to be told that the port is full.
	spareConnections = 256
	maxRequests      = 32768
	// maxBulk limits the total bytes of all bodies and answers that are larger than smallBody. So slow clients can
	// neither exhaust the memory nor block small commands.
	maxBulk, smallBody = 256 << 20, 16 << 10
)

// These limit the size of one request, in bytes.
const (
	maxRequestLine = 4096
	// maxHeaders has room for a browser's cookies plus a large token, and for a saga's Wow-Call header with the
	// largest principal, ids and wait.
	maxHeaders = 32 << 10
)

// These limit the duration of one request. They apply even if the handler never reads the body, because net/http
// reads the rest of it before it sends the answer.
const (
	headerTimeout       = 10 * time.Second
	authenticateTimeout = 10 * time.Second
	// readTimeout is how long a client has to send its whole request.
	readTimeout = 30 * time.Second
	// writeTimeout covers sending the request, the longest wait, and as long as readTimeout to read the answer.
	writeTimeout = 2*readTimeout + message.MaxWait
	idleTimeout  = 2 * time.Minute
)

// busy returns the error for a request that exceeds the port's current capacity.
func busy(r *http.Request, reason string) *domain.Error {
	if r.Method == http.MethodPost {
		return domain.ErrBusy.Withf("%s", reason)
	}
	return domain.ErrQueryBusy.Withf("%s", reason)
}

// withinLimits checks the length of the request line and the headers, and answers with an error if either is too long.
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

// hold reserves memory for a body or an answer until the exchange ends. If the budget is used up, it answers busy.
func (x *exchange) hold(size int) bool {
	if size = bulkOf(size); size == 0 {
		return true
	}
	if !x.bulk.Acquire(size) {
		x.refuse(errNoBulk(x.r))
		return false
	}
	x.held = size
	return true
}

// bulkOf returns the room that a body of some size needs.
func bulkOf(size int) int {
	if size <= smallBody {
		return 0
	}
	return min(size, maxBulk/4) // otherwise the largest answers would never fit
}

func errNoBulk(r *http.Request) *domain.Error {
	return busy(r, "the port is moving too many large bodies")
}

func (x *exchange) release() {
	if x.held > 0 {
		x.bulk.Release(x.held)
	}
}
