package troupe_test

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/client"
)

type userKey struct{}

// wrappedWriter is what middleware puts around a response.
type wrappedWriter struct{ http.ResponseWriter }

func (w wrappedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func TestHandlerServesUnderAPrefixAndBehindMiddleware(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, func(config *troupe.Config) {
		rig.Portless(config)
		config.Authenticate = func(r *http.Request) (auth.Principal, error) {
			return auth.Principal{Operator: r.Context().Value(userKey{}).(string)}, nil
		}
	})
	mux := http.NewServeMux()
	mux.Handle("/api/", http.StripPrefix("/api", s.Nodes[0].Handler()))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mux.ServeHTTP(wrappedWriter{w}, r.WithContext(context.WithValue(r.Context(), userKey{}, "ann")))
	}))
	t.Cleanup(server.Close)

	c, err := client.New(client.Config{URLs: []string{server.URL + "/api"}, HTTPClient: server.Client()})
	require.NoError(t, err)
	result, err := c.Send(t.Context(), s.Tagged("x%y z", "a"))
	require.NoError(t, err)
	state, err := client.State[rig.Count](t.Context(), c, result.Ref)
	require.NoError(t, err)
	assert.Equal(t, "x%y z", result.Ref.ID)
	assert.Equal(t, "ann", state.LastOperator.ID)

	release := s.Hold("held")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/api/bank/counter/c/add", strings.NewReader(`{"by":1,"tag":"held"}`))
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	response, err := server.Client().Do(request) // the stream starts while the command is held
	require.NoError(t, err)
	defer response.Body.Close()
	release()
	var events []string
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if event, ok := strings.CutPrefix(lines.Text(), "event: "); ok {
			events = append(events, event)
		}
	}
	assert.Equal(t, []string{"committed", "end"}, events)
}

func TestAnonymousHandlerAnswersOnlyOnLoopback(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		open      bool
		listening net.Addr
		status    int
	}{
		{false, &net.TCPAddr{IP: net.IPv6loopback}, 200},
		{false, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}, 403},
		{false, nil, 403},
		{true, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}, 200},
	} {
		s := rig.New(t).Service("bank", 1, func(config *troupe.Config) {
			rig.Portless(config)
			config.Open = c.open
		})
		ctx, answer := context.WithValue(t.Context(), http.LocalAddrContextKey, c.listening), httptest.NewRecorder()
		s.Nodes[0].Handler().ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/bank/counter/c/add", nil))
		assert.Equal(t, c.status, answer.Code, c)
	}
}
