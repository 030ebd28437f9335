package peer

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/troupe/troupe/bench/load"
)

var (
	// RequestEach forwards each command as an HTTP/2 request of its own, and gets a
	// version back. The ids are in the path and a header, so it parses no JSON at all.
	RequestEach = load.NewSide("an HTTP/2 request each", load.Directory, func(ctx context.Context, _ load.Site) (load.System, error) {
		s := &server{answer: func(_ []byte, count int64) []byte {
			return append(strconv.AppendInt([]byte(`{"version":`), count, 10), '}')
		}}
		address, err := load.Serve(ctx, s)
		s.send = load.NewHTTP2(address).Send
		return s, err
	})

	// Echo answers each HTTP/1.1 request with its body. It has no router, parses nothing and stores nothing.
	Echo = load.NewSide("a handler that only echoes", load.Directory, func(ctx context.Context, _ load.Site) (load.System, error) {
		s := &server{answer: func(body []byte, _ int64) []byte { return body }}
		address, err := load.Serve(ctx, s)
		s.send = load.NewHTTP1(address).Send
		return s, err
	})
)

// server is a net/http handler that counts requests, and its client.
type server struct {
	answer   func(body []byte, count int64) []byte
	send     func(context.Context, load.Command) error
	received atomic.Int64
}

var contentType = []string{"application/json"}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := make([]byte, max(r.ContentLength, 0))
	if _, err := io.ReadFull(r.Body, body); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	w.Header()["Content-Type"] = contentType
	_, _ = w.Write(s.answer(body, s.received.Add(1))) // the client sees a failure
}

func (s *server) Send(ctx context.Context, command load.Command) error { return s.send(ctx, command) }

func (s *server) Total(context.Context) (int64, error) { return s.received.Load(), nil }
