package feeds_test

import (
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/wire"
)

type answer struct {
	*http.Response
	t *testing.T
}

func get(t *testing.T, n *rig.Node, query string, header http.Header) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+n.Addresses().Public+"/wow/feed?"+query, nil)
	require.NoError(t, err)
	if header != nil {
		request.Header = header
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) //nolint:bodyclose // at the test's end
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return answer{response, t}
}

func (a answer) body() string {
	body, err := io.ReadAll(a.Body)
	require.NoError(a.t, err)
	return string(body)
}

// IsProblem returns its text.
func (a answer) IsProblem(status int) string {
	a.t.Helper()
	assert.Equal(a.t, []any{status, wire.TypeProblem}, []any{a.StatusCode, a.Header.Get("Content-Type")})
	return a.body()
}

// stream returns a function that waits for the next event. That is empty once the stream has ended.
func stream(t *testing.T, n *rig.Node, query, lastID string) func() wire.Event {
	t.Helper()
	a := get(t, n, query, http.Header{"Accept": {wire.TypeEventStream}, "Last-Event-Id": {lastID}})
	require.Equal(t, http.StatusOK, a.StatusCode)
	next, stop := iter.Pull2(wire.ReadEvents(a.Body))
	t.Cleanup(stop)
	return func() wire.Event {
		event, _, _ := next()
		return event
	}
}

func TestStreamResumesByLastEventID(t *testing.T) {
	t.Parallel()
	logs := lossy.New(4)
	n := start(t, logs)
	n.Must(memos.to("m", "old"))
	writes := logs.Writes()
	next := stream(t, n, "after=now", "")
	assert.Equal(t, "cursor", next().Name)
	n.Must(memos.to("m", "a b"))
	first := next()
	assert.Contains(t, string(first.Data), `"data":{"text":"a"}`)

	next = stream(t, n, "after=now", first.ID)
	assert.Contains(t, string(next().Data), `"data":{"text":"b"}`)
	logs.LoseAfter(writes)
	last := next()
	require.Equal(t, "problem", last.Name)
	assert.ErrorIs(t, wire.DecodeProblem(last.Data), domain.ErrCursorLost)
	assert.Empty(t, next())
	get(t, n, "", http.Header{"Accept": {wire.TypeEventStream}, "Last-Event-Id": {first.ID}}).IsProblem(http.StatusGone)
}

func TestStreamsDoNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	n := start(t, nil)
	for i := range 100 { // more than the sockets hold
		n.Must(memos.to(fmt.Sprint(i), strings.Repeat("x", 100<<10)))
	}
	stream(t, n, "", "")
	idle := stream(t, n, "after=now", "")
	idle()
	began := time.Now()
	n.Leave()
	assert.Less(t, time.Since(began), 900*time.Millisecond, "the port would cut them off after a second")
	assert.Empty(t, idle())
}

func TestPages(t *testing.T) {
	t.Parallel()
	n := start(t, nil)
	n.Must(memos.to(`"é"`, "a b"))
	event := mustRead(t, n.Feed, domain.Feed{}).events[0]
	page := get(t, n, "limit=1", nil)
	assert.JSONEq(t, fmt.Sprintf(`[{"specversion":"1.0","id":%q,"source":"/desk/memo","type":"desk.memo.written","subject":"\"é\"","time":%q,
		"datacontenttype":"application/json","tenant":"(0)","version":1,"revision":1,"cursor":%q,"data":{"text":"a"}}]`,
		event.ID, event.Time.Format(time.RFC3339Nano), event.Cursor), page.body())
	headers := func(a answer) []string {
		return []string{a.Header.Get("Content-Type"), a.Header.Get("Wow-Caught-Up"), a.Header.Get("Cache-Control")}
	}
	assert.Equal(t, []string{wire.TypeCloudEvents, "false", "no-store"}, headers(page))
	page = get(t, n, "after="+page.Header.Get("Wow-Cursor"), http.Header{"Accept": {wire.TypeJSON}})
	assert.Equal(t, []string{wire.TypeJSON, "true", "no-store"}, headers(page))
	assert.Contains(t, page.body(), `"text":"b"`)

	end := "follow=true&after=" + page.Header.Get("Wow-Cursor")
	assert.JSONEq(t, "[]", get(t, n, end, http.Header{"Wow-Wait-Timeout": {"20ms"}}).body())
	defer time.AfterFunc(20*time.Millisecond, func() { _, _ = n.Send(t.Context(), memos.to("m", "awaited")) }).Stop()
	assert.Contains(t, get(t, n, end, nil).body(), "awaited")
}

func TestBadInputNamesItsCause(t *testing.T) {
	t.Parallel()
	n := start(t, nil)
	for query, cause := range map[string]string{
		"after=%21":                 "no cursor of a feed",
		"after=AAAAAAAA":            "cut short or changed",
		"after=now&after=now":       "repeated",
		"limit=0":                   "from 1 to 10000",
		"limit=10001":               "from 1 to 10000",
		"follow=yes":                "true or false",
		"from=now":                  `not \"from\"`,
		"aggregate=desk":            "context.aggregate",
		"aggregate=desk.memo.x":     "context.aggregate",
		"event=desk.memo.drafted":   "is published",
		"event=desk.memo":           "is published",
		"tenant=a/b":                "the tenant id contains",
		"tenant=a&allTenants=true":  "not both",
		"event=desk.memo.written;x": "unreadable",
	} {
		assert.Contains(t, get(t, n, query, nil).IsProblem(http.StatusBadRequest), cause, query)
	}
	assert.Contains(t, get(t, n, "limit=5", http.Header{"Accept": {wire.TypeEventStream}}).IsProblem(http.StatusBadRequest), "takes no limit")
	get(t, n, "", http.Header{"Accept": {"text/html"}}).IsProblem(http.StatusNotAcceptable)
}
