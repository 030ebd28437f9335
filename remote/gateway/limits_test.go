package gateway_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/saga"
)

const heldPath = "/bank/counter/held/add"

// smallPort is a public port on a real socket, with limits that a test can reach.
// Its commands commit at once, except those to heldPath, and its states are large.
type smallPort struct {
	port
	held chan struct{} // gets a value for each command that is held
}

type smallLimits struct{ connections, requests, waits, bulk int }

func serveSmall(t *testing.T, limits smallLimits) smallPort {
	t.Helper()
	held := make(chan struct{}, 16)
	route := func(ctx context.Context, cmd *message.Command) message.Outcome {
		if cmd.ID = "c1"; cmd.Accepted != nil {
			cmd.Accepted()
		}
		if cmd.Ref.ID == "held" {
			held <- struct{}{}
			<-ctx.Done()
		}
		outcome := cmd.EndsWith(nil)
		outcome.Version, outcome.State = 1, &message.State{Value: fmt.Appendf(nil, `"%0*d"`, 32<<10, 0)}
		return outcome
	}
	config := bankConfig(t, wait.Config{Route: route, MaxOpen: limits.waits})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := gateway.SmallPortOn(listener, limits.connections, limits.requests)
	p.Serve(gateway.New(config).WithBulk(int64(limits.bulk)).Public(), nil, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { p.Close(t.Context()) })
	return smallPort{port{t, "http://" + p.Address().String()}, held}
}

// dial opens a connection and writes text to it.
func (p port) dial(text string) net.Conn {
	p.t.Helper()
	conn, err := new(net.Dialer).DialContext(p.t.Context(), "tcp", strings.TrimPrefix(p.url, "http://"))
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = conn.Close() })
	require.NoError(p.t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	_, err = io.WriteString(conn, text)
	require.NoError(p.t, err)
	return conn
}

func answerOn(t *testing.T, answers *bufio.Reader) webtest.Reply {
	t.Helper()
	response, err := http.ReadResponse(answers, nil) //nolint:bodyclose // Read does
	require.NoError(t, err)
	return webtest.Read(t, response)
}

func announcing(path string, size int, rest string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n%s", path, size, rest)
}

func TestFullPortSaysWhyAndRecovers(t *testing.T) {
	t.Parallel()
	const size = 20 << 10
	events := header{"Accept": "text/event-stream"}
	for cause, c := range map[string]struct {
		limits  smallLimits // each has room for two
		filling string
		body    string
		header  header
	}{
		"too many connections":  {smallLimits{2, 99, 99, 0}, posting(heldPath, "Wow-Wait-Timeout: 1m\r\n\r\n{}"), one, nil},
		"too many requests":     {smallLimits{99, 2, 99, 0}, posting(heldPath, "Wow-Wait-Timeout: 1m\r\n\r\n{}"), one, nil},
		"too many open waits":   {smallLimits{99, 99, 2, 0}, posting(heldPath, "Wow-Wait-Timeout: 1m\r\nWow-Wait: committed\r\n\r\n{}"), one, events},
		"too many large bodies": {smallLimits{99, 99, 99, 2 * size}, announcing(heldPath, size, "\r\n"+padded(size)), padded(size), nil},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			p := serveSmall(t, c.limits)
			first, _ := p.dial(c.filling), p.dial(c.filling)
			rig.Receive(t, p.held, "a request")
			rig.Receive(t, p.held, "another request")

			h := c.header.With("Connection", "close")
			assert.Contains(t, p.post(addPath, c.body, h).IsProblem(429, "wow.command.busy", "same-request").At("detail"), cause)
			p.get("/healthz", h).Is(200, nil)

			require.NoError(t, first.Close())
			require.Eventually(t, func() bool { return p.post(addPath, c.body, h).Status == 200 }, rig.Patience, time.Millisecond)
		})
	}
}

func TestOnlyLargeBodiesThatArriveTakeRoom(t *testing.T) {
	t.Parallel()
	const size = 40 << 10
	p := serveSmall(t, smallLimits{99, 99, 99, size})
	announced := bufio.NewReader(p.dial(announcing(addPath, size, "Expect: 100-continue\r\n\r\n")))
	answerOn(t, announced).Is(100, nil) // so the port is reading the body

	p.dial(announcing(heldPath, size, "\r\n"+padded(size)))
	rig.Receive(t, p.held, "the body that was sent")
	p.get(statePath, nil).IsProblem(429, "wow.query.busy", "new-request")
	p.post(addPath, one, nil).Is(200, nil)
}

func TestClientThatAsksFirstSendsNoBodyInVain(t *testing.T) {
	t.Parallel()
	b := startBank(t, withUsers)
	const asking, ann = "Expect: 100-continue\r\n\r\n", "Authorization: ann\r\n"
	answerOn(t, bufio.NewReader(b.public.dial(announcing(addPath, 1<<30, ann+asking)))).Is(413, nil)
	answerOn(t, bufio.NewReader(b.public.dial(announcing(addPath, len(one), asking)))).Is(401, nil)

	conn := b.public.dial(announcing(addPath, len(one), ann+asking))
	answers := bufio.NewReader(conn)
	answerOn(t, answers).Is(100, nil)
	_, err := io.WriteString(conn, one)
	require.NoError(t, err)
	answerOn(t, answers).Is(200, members{"version": 1})
}

func TestSlowClientIsCutOff(t *testing.T) {
	t.Parallel()
	const preface, settings = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "\x00\x00\x00\x04\x00\x00\x00\x00\x00"
	for name, c := range map[string]struct {
		sent  string
		reads bool
		after time.Duration
	}{
		"one that sends nothing":     {"", true, 10 * time.Second},
		"headers that stall":         {"POST / HTTP/1.1\r\nHost: ba", true, 10 * time.Second},
		"an idle connection":         {"GET /healthz HTTP/1.1\r\nHost: bank\r\n\r\n", true, 2 * time.Minute},
		"an idle one over HTTP/2":    {preface + settings, true, 2*time.Minute + time.Second}, // for its GOAWAY
		"an answer that is not read": {posting(addPath, "\r\n{}"), false, 2 * time.Minute},
		"events that are not read":   {posting(addPath, "Accept: text/event-stream\r\n\r\n{}"), false, 30 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				conn, err := servePipes(t, stuckNode(t)).Dial(t.Context())
				require.NoError(t, err)
				if c.reads {
					go io.Copy(io.Discard, conn) //nolint:errcheck // it ends with the connection
				}
				_, err = io.Copy(conn, strings.NewReader(c.sent))
				require.NoError(t, err)
				// A pipe takes a deadline only while both of its ends are open.
				time.Sleep(c.after - time.Millisecond)
				require.NoError(t, conn.SetDeadline(time.Time{}))
				time.Sleep(2 * time.Millisecond)
				require.ErrorIs(t, conn.SetDeadline(time.Time{}), io.ErrClosedPipe)
			})
		})
	}
}

func TestOnlyTheInternalPortLiftsTheTimeoutsOfAChannel(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		listener := servePipes(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
		body, lines := io.Pipe()
		defer time.AfterFunc(time.Hour, func() { _ = lines.Close() }).Stop()
		start := time.Now()
		require.NoError(t, openChannel(t, listener, body).Body.Close())
		assert.Equal(t, 30*time.Second, time.Since(start))
	})
}

func TestLargestRequestsSagaStillReachesAnotherService(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	warehouse := r.Service("warehouse", 1, rig.Alone)
	long := strings.Repeat(`"`, 256) // twice that in JSON
	sales := r.Service("sales", 1, func(config *troupe.Config) {
		config.Peers = map[string][]string{"warehouse": warehouse.InternalURLs()}
		config.Sagas = []*saga.Saga{saga.New("sales", "relay", saga.Calls(warehouse.Add),
			saga.On(rig.NewCounter("sales").Added, func(_ context.Context, run *saga.Run, step rig.Step) error {
				run.Then(warehouse.Add.To(run.Source.ID, step))
				return nil
			}))}
		config.Authenticate = func(*http.Request) (auth.Principal, error) {
			return auth.Principal{Tenant: long, Operator: strings.Repeat(long, 15)}, nil
		}
	})
	response := webtest.Open(t, "POST", public(t, sales.Nodes[0]).url+"/sales/counter/"+strings.Repeat("%25", 256)+"/add", one, header{
		"Wow-Wait":    "handled(relay) > committed(warehouse) > handled(" + strings.Repeat("s", 4000) + ")",
		"Traceparent": traceParent, "Tracestate": "a=" + strings.Repeat("1", 1022), "Baggage": "b=" + strings.Repeat("2", 1022),
		"Cookie": strings.Repeat("c", 24<<10), "Accept": "text/event-stream", "Wow-Wait-Timeout": "1m", "Wow-Request-Id": long,
	})
	defer response.Body.Close()
	require.Equal(t, 200, response.StatusCode)
	r.Await("the call", func() bool { return r.Stored(warehouse.Store) == 1 || len(r.Logs("parked")) > 0 })
	assert.Empty(t, r.Logs("parked"))
	assert.Len(t, r.Records(warehouse.Store, domain.Ref{Kind: warehouse.Kind, Tenant: long, ID: strings.Repeat("%", 256)}), 1)
}
