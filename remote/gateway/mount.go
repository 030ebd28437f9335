package gateway

import (
	"io"
	"net/http"
	"time"
)

// Mounted gives a handler in the user's own server the timeouts of a [Port], so that a body cannot stall for ever
// and a long wait can still write its answer. If the server has a ReadTimeout, that still applies. If middleware
// hides the connection, all of the server's timeouts do.
func Mounted(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control, now := http.NewResponseController(w), time.Now()
		_ = control.SetWriteDeadline(now.Add(writeTimeout))
		server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
		if server != nil && server.ReadTimeout <= 0 && r.ContentLength != 0 && control.SetReadDeadline(now.Add(readTimeout)) == nil {
			timed := *r
			timed.Body = timedBody{r.Body, control}
			r = &timed
		}
		next.ServeHTTP(w, r)
	})
}

// timedBody clears the read deadline at the end of the body. If middleware has already read the body, net/http is
// watching the connection, and the deadline would cancel the request.
type timedBody struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b timedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err == io.EOF {
		_ = b.control.SetReadDeadline(time.Time{}) // setting it worked before
	}
	return n, err
}
