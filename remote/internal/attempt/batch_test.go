package attempt

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/remote/wire"
)

const (
	patience        = 30 * time.Second
	unsent, unknown = "unsent", "unknown"
)

func newPool(t *testing.T) *Pool {
	t.Helper()
	s := NewSender(nil, nil, patience, 1)
	t.Cleanup(s.Close)
	return s.NewPool()
}

// send returns the status and the body of a command's answer, or what its error says of it.
func send(ctx context.Context, p *Pool, url, path string, header http.Header) string {
	answer, err := p.Send(ctx, url, &Request{Method: http.MethodPost, Target: path, Header: header, Body: []byte("{}"), command: true}, patience)
	switch {
	case err == nil:
		return fmt.Sprint(answer.Status, " ", string(answer.Body))
	case err.Is(domain.ErrPeerUnavailable):
		return unsent
	case err.Is(domain.ErrUnknown):
		return unknown
	}
	return err.Error()
}

// gathering is a busy pool that gets no connection until it is told to, so that a test decides what is in a batch.
type gathering struct {
	pool    *Pool
	url     string
	connect func()
}

func gather(t *testing.T, url string) gathering {
	t.Helper()
	p, gate := newPool(t), make(chan struct{})
	to := p.instance(url)
	to.offers, to.commands = true, maxAlone
	p.sender.owned.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		<-gate
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return gathering{p, url, func() { close(gate) }}
}

// watched is a context that tells when somebody begins to wait on it.
type watched struct {
	context.Context //nolint:containedctx // it is one
	waits           func()
}

func (w watched) Done() <-chan struct{} {
	w.waits()
	return w.Context.Done()
}

// add returns once the command waits in a batch.
func (g gathering) add(ctx context.Context, path string, header http.Header) <-chan string {
	joined, outcome := make(chan struct{}), make(chan string, 1)
	go func() {
		outcome <- send(watched{ctx, sync.OnceFunc(func() { close(joined) })}, g.pool, g.url, path, header)
	}()
	<-joined
	return outcome
}

// answerLines writes the text as the start of a batch's answer, and goes on with the other handlers.
func answerLines(text string, then ...http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", wire.TypeLines)
		_, _ = io.WriteString(w, text)
		_ = http.NewResponseController(w).Flush()
		for _, next := range then {
			next(w, r)
		}
	}
}

const first, second = `{"line":1,"status":200,"body":"a"}` + "\n", `{"line":2,"status":422,"body":"b"}` + "\n"

func TestEachCommandOfABatchHasItsOwnOutcome(t *testing.T) {
	t.Parallel()
	const a, b, alone = `200 "a"`, `422 "b"`, "200 alone"
	for name, c := range map[string]struct {
		answer   http.HandlerFunc
		want     [2]string
		requests int
	}{
		"answers in another order": {answerLines(second + first), [2]string{a, b}, 1},
		"no answer":                {webtest.HangUp, [2]string{unknown, unknown}, 1},
		"a break between lines":    {answerLines(second, webtest.HangUp), [2]string{unknown, b}, 1},
		"a break within a line":    {answerLines(first+strings.TrimSpace(second), webtest.HangUp), [2]string{a, unknown}, 1},
		"a line that is left out":  {answerLines(first), [2]string{a, unknown}, 1},
		"a line that comes twice":  {answerLines(first + first + second), [2]string{a, unknown}, 1},
		"a line that was not sent": {answerLines(`{"line":3,"status":200,"body":1}` + "\n"), [2]string{unknown, unknown}, 1},
		"a success with no lines":  {webtest.Answer(200, "<h1>Sign in</h1>"), [2]string{unknown, unknown}, 1},
		"a proxy's failure":        {webtest.Answer(502, "proxy"), [2]string{"502 proxy", "502 proxy"}, 1},
		"no such route":            {webtest.Answer(404, ""), [2]string{alone, alone}, 3},
		"a redirect":               {webtest.Answer(307, ""), [2]string{alone, alone}, 3},
		"a full port":              {webtest.Answer(429, ""), [2]string{alone, alone}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			peer := webtest.Serve(t, c.answer, webtest.Answer(200, "alone"))
			g := gather(t, peer.URL)
			one, two := g.add(t.Context(), "/a", http.Header{}), g.add(t.Context(), "/b", http.Header{})
			g.connect()
			assert.Equal(t, c.want, [2]string{<-one, <-two})
			assert.Len(t, peer.Seen(), c.requests, "only a command that has not run is sent again")
		})
	}
}

func TestABatchThatGetsNoConnectionIsUnsent(t *testing.T) {
	t.Parallel()
	g := gather(t, webtest.Refusing(t))
	one, two := g.add(t.Context(), "/a", http.Header{}), g.add(t.Context(), "/b", http.Header{})
	g.connect()
	assert.Equal(t, [2]string{unsent, unsent}, [2]string{<-one, <-two})
}

func TestACommandThatGivesUpIsUnsentOnlyUntilItsBatchHasLeft(t *testing.T) {
	t.Parallel()
	peer := webtest.Serve(t, answerLines(first, webtest.Silence))
	g := gather(t, peer.URL)
	early, leaveEarly := context.WithCancel(t.Context())
	late, leaveLate := context.WithCancel(t.Context())
	left, answered, slow := g.add(early, "/early", http.Header{}), g.add(t.Context(), "/a", http.Header{}), g.add(late, "/late", http.Header{})

	leaveEarly()
	assert.Equal(t, unsent, <-left)
	g.connect()
	assert.Equal(t, `200 "a"`, <-answered)
	leaveLate()
	assert.Equal(t, unknown, <-slow)

	batch := peer.Seen()[0]
	assert.Equal(t, `{"path":"/a","headers":{},"body":{}}`+"\n"+`{"path":"/late","headers":{},"body":{}}`+"\n", batch.Text)
	<-batch.Context().Done() // nobody waits any more, so the request ends
}

func TestCommandsShareABatchOnlyWithTheSameCredentials(t *testing.T) {
	t.Parallel()
	peer := webtest.Serve(t, answerLines(first))
	g := gather(t, peer.URL)
	as := func(user string) <-chan string {
		return g.add(t.Context(), "/a", http.Header{"Authorization": {user}, wire.HeaderRequestID: {user}})
	}
	ann, bob := as("ann"), as("bob")
	g.connect()
	assert.Equal(t, [2]string{`200 "a"`, `200 "a"`}, [2]string{<-ann, <-bob})
	require.ElementsMatch(t, []string{"ann", "bob"}, peer.Values("Authorization"))
	for _, batch := range peer.Seen() {
		assert.Equal(t, batch.Header.Get("Authorization"), webtest.At(t, batch.Text, "headers.Wow-Request-Id"))
		assert.Empty(t, batch.Header.Get(wire.HeaderRequestID))
	}
}

func TestOnlyABusyPeerThatOffersBatchesGetsThem(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		offer string
		open  int
		batch http.HandlerFunc
		want  []string
	}{
		"an offer":             {"1", maxAlone, answerLines(first), []string{wire.PathBatch, wire.PathBatch}},
		"few open commands":    {"1", maxAlone - 1, answerLines(first), []string{"/a", "/b"}},
		"no offer":             {"", maxAlone, answerLines(first), []string{"/a", "/b"}},
		"another format":       {"2", maxAlone, answerLines(first), []string{"/a", "/b"}},
		"a proxy that refuses": {"1", maxAlone, webtest.Answer(403, ""), []string{wire.PathBatch, "/a", "/b"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			arrived := make(chan struct{}, c.open)
			peer := webtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
				switch r.URL.Path {
				case wire.PathBatch:
					c.batch(w, r)
				case "/slow":
					arrived <- struct{}{}
					webtest.Silence(w, r)
				default:
					if c.offer != "" && r.Header.Get(wire.HeaderBatch) == "1" {
						w.Header().Set(wire.HeaderBatch, c.offer)
					}
					_, _ = io.WriteString(w, `"a"`)
				}
			})
			p := newPool(t)
			send(t.Context(), p, peer.URL, "/first", http.Header{})
			for range c.open {
				go send(t.Context(), p, peer.URL, "/slow", http.Header{})
				<-arrived
			}
			for _, path := range []string{"/a", "/b"} {
				assert.Equal(t, `200 "a"`, send(t.Context(), p, peer.URL, path, http.Header{}))
			}
			var paths []string
			for _, seen := range peer.Seen()[1+c.open:] {
				paths = append(paths, seen.URL.Path)
			}
			assert.Equal(t, c.want, paths)
		})
	}
}
