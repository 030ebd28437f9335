package gateway

import (
	"io"
	"net/http"
	"time"
)

// Mounted gives a handler in another's server the timeouts of a [Port]: a body
// cannot stall for ever, and a long wait still gets its answer out. The server's
// own ReadTimeout stands, as do all its timeouts if middleware hides the connection.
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

// timedBody lifts the read deadline at its end. If middleware has read the body
// before, net/http is watching the connection, and the deadline would cancel the request.
type timedBody struct {
	io.ReadCloser
	control *http.ResponseController
}

func (b timedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err == io.EOF {
		_ = b.control.SetReadDeadline(time.Time{}) // it could be set
	}
	return n, err
}
