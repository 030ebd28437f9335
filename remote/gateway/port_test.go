package gateway_test

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/internal/webtest"
)

// servePipes serves a handler as a node would, in memory.
func servePipes(t *testing.T, handler http.Handler) *webtest.Listener {
	t.Helper()
	listener := webtest.Listen()
	p := gateway.PortOn(listener)
	p.Serve(handler, nil, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { p.Close(t.Context()) })
	return listener
}

// askStuckNode writes the start of a request to a public port whose commands never commit.
func askStuckNode(t *testing.T, text string) *bufio.Reader {
	t.Helper()
	return ask(t, servePipes(t, stuckNode(t)), text)
}

// bankConfig is that of a gateway with no node behind it.
func bankConfig(t *testing.T, waits wait.Config) gateway.Config {
	t.Helper()
	catalog, err := aggregate.NewCatalog([]domain.Definition{rig.New(t).Aggregate(rig.NewCounter("bank"), "")})
	require.NoError(t, err)
	return gateway.Config{Catalog: catalog, Waits: wait.New(waits), Route: waits.Route, Ready: func() bool { return true }}
}

func stuckNode(t *testing.T) http.Handler {
	t.Helper()
	return gateway.New(bankConfig(t, wait.Config{Route: func(ctx context.Context, cmd *message.Command) message.Outcome {
		if cmd.ID = "c1"; cmd.Accepted != nil {
			cmd.Accepted()
		}
		patience := time.Hour
		if cmd.Punctual {
			patience = time.Until(cmd.Deadline)
		}
		async.Sleep(ctx, patience)
		return cmd.EndsWith(domain.ErrWaitTimeout.Withf("stuck"))
	}})).Public()
}

func ask(t *testing.T, listener *webtest.Listener, text string) *bufio.Reader {
	t.Helper()
	conn, err := listener.Dial(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, text)
	require.NoError(t, err)
	return bufio.NewReader(conn)
}

func posting(path, rest string) string {
	return "POST " + path + " HTTP/1.1\r\nHost: bank\r\nContent-Type: application/json\r\nContent-Length: 2\r\n" + rest
}

func TestRequestIsAnsweredWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	const timeout, same = "wow.wait.timeout", "same-request"
	for name, c := range map[string]struct {
		request     string
		after       time.Duration
		status      int
		code, retry string
	}{
		"a body that stalls":       {posting(addPath, "\r\n{"), 30 * time.Second, 408, "", "none"},
		"one that is never wanted": {posting("/nope", "\r\n{"), 30 * time.Second, 404, "", "none"},
		"the default wait":         {posting(addPath, "\r\n{}"), 10 * time.Second, 504, timeout, same},
		"a wait in milliseconds":   {posting(addPath, "Wow-Wait-Timeout: 1500ms\r\n\r\n{}"), 1500 * time.Millisecond, 504, timeout, same},
		"a wait beyond the limit":  {posting(addPath, "Wow-Wait-Timeout: PT1H\r\n\r\n{}"), time.Minute, 504, timeout, same},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				answerOn(t, askStuckNode(t, c.request)).IsProblem(c.status, c.code, c.retry)
				assert.Equal(t, c.after, time.Since(start))
				time.Sleep(time.Second) // net/http lingers before it closes a connection with unread input
			})
		})
	}
}

func TestQuietEventStreamIsKeptAlive(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		response, err := http.ReadResponse(askStuckNode(t, posting(addPath, "Accept: text/event-stream\r\nWow-Wait-Timeout: 50s\r\n\r\n{}")), nil)
		require.NoError(t, err)
		defer response.Body.Close()
		seconds := map[string][]float64{}
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			seconds[lines.Text()] = append(seconds[lines.Text()], time.Since(start).Seconds())
		}
		assert.Equal(t, []float64{0, 15, 30, 45}, seconds[": keep-alive"])
		assert.Equal(t, []float64{50}, seconds["event: accepted"], "the timeout names the last hop that was reached")
		assert.Equal(t, []float64{50}, seconds["event: end"])
	})
}

// openChannel starts a request to the channel's path, over HTTP/2 in memory.
func openChannel(t *testing.T, listener *webtest.Listener, body io.Reader) *http.Response {
	t.Helper()
	transport := &http.Transport{
		Protocols:   new(http.Protocols),
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return listener.Dial(ctx) },
	}
	transport.Protocols.SetUnencryptedHTTP2(true)
	t.Cleanup(transport.CloseIdleConnections)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://bank/wow/internal/channel", body)
	require.NoError(t, err)
	response, err := transport.RoundTrip(request)
	require.NoError(t, err)
	return response
}

func TestChannelOutlivesTheTimeoutsOfRequests(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
		listener := servePipes(t, gateway.New(gateway.Config{Channel: echo}).Internal())
		body, lines := io.Pipe()
		time.AfterFunc(time.Hour, func() {
			_, _ = io.WriteString(lines, "late")
			_ = lines.Close()
		})
		assert.Equal(t, "late", webtest.Read(t, openChannel(t, listener, body)).Body) //nolint:bodyclose // Read does
	})
}

func TestClosedPortDoesNotKeepItsHandlerInMemory(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		listener, handler := webtest.Listen(), webtest.NewStandIn(webtest.Halfway(webtest.Silence))
		p, kept := gateway.PortOn(listener), weak.Make(handler)
		p.Serve(handler, nil, slog.New(slog.DiscardHandler))
		defer openChannel(t, listener, nil).Body.Close()

		p.Close(rig.New(t).Within(time.Second))
		synctest.Wait()
		runtime.GC()
		assert.Nil(t, kept.Value())
	})
}
