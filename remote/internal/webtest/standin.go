package webtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/remote/wire"
)

// Seen is a request that reached a [StandIn].
type Seen struct {
	*http.Request
	Text string // its body
}

// StandIn is a fake server that records the requests that it gets.
type StandIn struct {
	// URL is set by [Serve].
	URL string

	answers []http.HandlerFunc
	mu      sync.Mutex
	seen    []Seen
}

// NewStandIn returns a handler that gives the answers in turn, and the last one from then on.
func NewStandIn(answers ...http.HandlerFunc) *StandIn { return &StandIn{answers: answers} }

// Serve runs a stand-in on loopback, over HTTP/1.1, until the test ends.
func Serve(tb testing.TB, answers ...http.HandlerFunc) *StandIn {
	tb.Helper()
	s := NewStandIn(answers...)
	server := httptest.NewServer(s)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// ServeHTTP implements [http.Handler].
func (s *StandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == wire.PathHealth {
		return // it always passes health checks
	}
	body, _ := io.ReadAll(r.Body) // a truncated body fails the test's own checks
	s.mu.Lock()
	answer := s.answers[min(len(s.seen), len(s.answers)-1)]
	s.seen = append(s.seen, Seen{r.Clone(r.Context()), string(body)})
	s.mu.Unlock()
	r.Body = io.NopCloser(bytes.NewReader(body))
	answer(w, r)
}

// Seen lists the requests so far.
func (s *StandIn) Seen() []Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

// Values lists one header of each request so far.
func (s *StandIn) Values(name string) (values []string) {
	for _, seen := range s.Seen() {
		values = append(values, seen.Header.Get(name))
	}
	return values
}

// Answer answers with a status and a body. An error asks for a pause of a second.
func Answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if status >= http.StatusBadRequest {
			w.Header().Set("Retry-After", "1")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Result is a command result at version 8. Fault is its error, as JSON.
func Result(status, stage, fault string) string {
	return fmt.Sprintf(`{"format":1,"commandId":"c","requestId":"r","correlationId":"c","novelty":[1],
		"ref":{"type":{"context":"warehouse","name":"counter"},"tenantId":"(0)","id":"w"},"hop":{"stage":%q},
		"function":{"kind":"new-kind","context":"warehouse","processor":"counter","name":"add"},
		"status":%q,"version":8,"error":%s,"signalTime":1}`, stage, status, fault)
}

// Committed answers that the command succeeded.
func Committed() http.HandlerFunc {
	return Answer(http.StatusOK, Result("succeeded", "committed", "null"))
}

// Problem answers with a problem that has a code and no result.
func Problem(status int, code, retry string) http.HandlerFunc {
	return Answer(status, fmt.Sprintf(`{"status":%d,"code":%q,"retry":%q,"detail":"no"}`, status, code, retry))
}

// Ended answers with a problem around a result, which is "rejected" or "failed" at a stage.
func Ended(status int, code, retry, result, stage string) http.HandlerFunc {
	fault := fmt.Sprintf(`{"code":%q,"message":"no","extensions":{"price":2.50}}`, code)
	return Answer(status, fmt.Sprintf(`{"status":%d,"code":%q,"retry":%q,"result":%s}`, status, code, retry, Result(result, stage, fault)))
}

// HangUp drops the connection, or resets the stream, without an answer.
func HangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// Silence blocks without answering until the client disconnects.
func Silence(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Frozen is a server that answers nothing, not even a health check.
var Frozen = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // or net/http would not see the client go
	Silence(w, r)
})

// Halfway writes the start of a successful answer, and then calls the given handler.
func Halfway(then http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, `{"format":1,`)
		_ = http.NewResponseController(w).Flush()
		then(w, r)
	}
}

// Refusing returns the URL of a port that refuses connections. The test binds the port without listening on it, so
// that nobody else can listen there.
func Refusing(tb testing.TB) string {
	tb.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = syscall.Close(socket) })
	require.NoError(tb, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	address, err := syscall.Getsockname(socket)
	require.NoError(tb, err)
	return fmt.Sprint("http://127.0.0.1:", address.(*syscall.SockaddrInet4).Port)
}
