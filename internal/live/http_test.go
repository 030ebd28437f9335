package live_test

import (
	"context"
	"errors"
	"iter"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/store"
)

// pipes is a listener whose connections stay in a synctest bubble.
type pipes struct {
	net.Listener // nil, since only these methods are called
	accepted     chan net.Conn
	closed       <-chan struct{}
}

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { return nil }

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// mount serves a node's handler in a bubble, and returns its client.
func mount(t *testing.T, n *rig.Node) *http.Client {
	t.Helper()
	listener, server := pipes{accepted: make(chan net.Conn), closed: t.Context().Done()}, &http.Server{Handler: n.Handler(), ReadTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener.accepted <- far
		return near, nil
	}}}
}

func open(config *troupe.Config) { config.Open = true }

// eventSource asks as a browser's EventSource would. Header has pairs of names and values.
func eventSource(t *testing.T, c *http.Client, url string, header ...string) (int, watcher[wire.Event]) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Accept", "text/event-stream")
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := c.Do(request)
	require.NoError(t, err)
	return response.StatusCode, begin(t, func(context.Context) iter.Seq2[wire.Event, error] {
		return func(yield func(wire.Event, error) bool) {
			defer response.Body.Close()
			for event, err := range wire.ReadEvents(response.Body) {
				event.Data = []byte(strings.TrimSpace(string(event.Data)))
				yield(event, err)
			}
		}
	})
}

func TestReadRoutesAreStreamsOfEvents(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		c := mount(t, n)
		_, state := eventSource(t, c, "http://bank/bank/counter/ann/state")
		_, row := eventSource(t, c, "http://bank/bank/views/totals/ann")
		_, page := eventSource(t, c, "http://bank/bank/views/totals?index=by-total&total.gte=2")
		assert.Equal(t, "absent", state.next().Name)
		assert.Equal(t, "absent", row.next().Name)
		assert.JSONEq(t, `{"rows":[]}`, string(page.next().Data))

		time.Sleep(4 * time.Minute) // longer than any timeout of an ordinary request
		n.Must(counter.Add.To("ann", rig.Step{By: 2, Text: "a\n\nevent: forged\r"}))
		const value = `{"total":2,"text":"a\n\nevent: forged\r"}`
		assert.Contains(t, string(state.next().Data), `"state":`+value)
		assert.JSONEq(t, `{"rows":[{"key":"ann","value":`+value+`}]}`, string(page.next().Data))
		first := row.next()
		assert.Equal(t, wire.Event{ID: first.ID, Name: "value", Data: []byte(value)}, first)

		_, resumed := eventSource(t, c, "http://bank/bank/views/totals/ann", "Last-Event-ID", first.ID)
		settle()
		resumed.isSilent()
		n.Must(add("ann", 1))
		assert.JSONEq(t, `{"total":3,"text":""}`, string(resumed.next().Data))
		_, resumed = eventSource(t, c, "http://bank/bank/views/totals/ann", "Last-Event-ID", first.ID)
		assert.JSONEq(t, `{"total":3,"text":""}`, string(resumed.next().Data))

		n.Leave()
		assert.Zero(t, rig.Receive(t, resumed.outcomes, "the end"))
	}, open)
}

func TestRefusalsOfAWatch(t *testing.T) {
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		c := mount(t, n)
		for path, want := range map[string]int{
			"/bank/counter/ann/state?version=1": 400, "/bank/counter/a%5Cb/state": 400, "/bank/other/ann/state": 404,
			"/bank/views/totals?index=other": 400, "/bank/views/totals/ann?limit=1": 400, "/bank/views/other": 404,
		} {
			status, _ := eventSource(t, c, "http://bank"+path, "Last-Event-ID", "0")
			assert.Equal(t, want, status, path)
		}

		const url = "http://bank/bank/views/totals/ann"
		_, row := eventSource(t, c, url)
		row.next()
		status, _ := eventSource(t, c, url)
		assert.Equal(t, http.StatusTooManyRequests, status)
		status, resumed := eventSource(t, c, url, "Last-Event-ID", "0")
		assert.Equal(t, http.StatusOK, status, "a browser would give up for good on any other")
		require.ErrorIs(t, wire.DecodeProblem(resumed.next().Data), domain.ErrQueryBusy)
		assert.Zero(t, rig.Receive(t, resumed.outcomes, "the end"))

		n.Store.Intercept(func(context.Context, string, func() error) error { return store.ErrUnavailable })
		problem := row.next()
		assert.Equal(t, "problem", problem.Name)
		require.ErrorIs(t, wire.DecodeProblem(problem.Data), domain.ErrStorageUnavailable)
		n.Store.Intercept(nil)
		assert.Equal(t, "absent", row.next().Name)
	}, open, quiet, func(config *troupe.Config) { config.Limits.Watchers = 1 })
}

func TestWatchDoesNotOutliveItsCredentials(t *testing.T) {
	var revoked atomic.Bool
	bubble(t, totals, func(t *testing.T, _ *rig.Service, n *rig.Node) {
		c, err := client.New(client.Config{URLs: []string{"http://bank"}, HTTPClient: mount(t, n)})
		require.NoError(t, err)
		n.Must(add("ann", 1))
		state := begin(t, func(ctx context.Context) iter.Seq2[*domain.State[rig.Count], error] {
			return client.WatchState[rig.Count](ctx, c, counter.Kind.Ref("ann"))
		})
		state.next()
		time.Sleep(11 * time.Minute)
		state.isSilent() // it has reconnected, to the same value
		n.Must(add("ann", 1))
		assert.EqualValues(t, 2, state.next().Version)

		revoked.Store(true)
		time.Sleep(10 * time.Minute)
		state.endsWith(domain.ErrUnauthenticated)
	}, func(config *troupe.Config) {
		config.Authenticate = func(*http.Request) (who domain.Principal, err error) {
			if revoked.Load() {
				err = errors.New("the token has expired")
			}
			return who, err
		}
	})
}

func TestPortWithoutCredentialsLetsNoOtherOriginWatch(t *testing.T) {
	t.Parallel()
	n := bank(t, 1, totals, rig.Alone).Nodes[0]
	c := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	for site, want := range map[string]int{"same-origin": 200, "same-site": 403, "cross-site": 403} {
		status, _ := eventSource(t, c, "http://"+n.Addresses().Public+"/bank/views/totals", "Sec-Fetch-Site", site)
		assert.Equal(t, want, status, site)
	}
}
