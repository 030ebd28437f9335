package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/rig"
)

func TestTheOverviewShowsOwnersAndTraffic(t *testing.T) {
	s, b := startBilling(t, "")
	other := s.addNode()

	b.open("")
	b.sees(".halves", "64 on 2 nodes", s.node.Addresses().Internal, other.Addresses().Internal, "billing/collect", "billing/notes@1")
	assert.Equal(t, 64, evaluate[int](b, `document.querySelectorAll(".partitions li").length`))

	const figures = `[...document.querySelectorAll(".legend div:first-child dd")].slice(0, 2).every((dd) => parseFloat(dd.innerText) > 0)`
	for i, began := 0, time.Now(); !evaluate[bool](b, figures); i++ {
		require.Less(t, time.Since(began), rig.Patience, "the charts show no throughput or no latency")
		s.issue(issue.To(fmt.Sprint("B-", i), Bill{}))
	}
}

func TestAMemberThatDoesNotAnswerIsMarked(t *testing.T) {
	s, b := startBilling(t, "")
	brokenProxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(brokenProxy.Close)
	s.config.AdvertiseInternal = brokenProxy.Listener.Addr().String()
	s.addNode()

	b.open("")
	b.sees(".notice.bad", s.config.AdvertiseInternal+" is unreachable")
	b.sees(".halves tbody", "unreachable")
	b.sees(".status", "Live")
}

func TestRatesLeaveOutANodeThatRestartedOrIsUnreachable(t *testing.T) {
	_, b := startBilling(t, "")
	b.open("")
	got, err := chromedp.Run(b.tab, chromedp.Evaluate[map[string]any](`import("./lib/rates.js").then(({rates}) => {
		const node = (node, started, second, committed, counts) => ({
			node, started, time: started && new Date(1000 * second).toISOString(),
			commands: {committed, rejected: 0, duplicate: 0, failed: 1, busy: second}, latency: {bounds: [0.002, 0.004], counts},
		});
		return rates(
			[node("a", "first", 10, 100, [7, 7]), node("b", "first", 10, 900, [9, 9]), node("c", "first", 10, 900, [9, 9])],
			[node("a", "first", 12, 300, [57, 57]), node("b", "second", 12, 5, [1, 0]), node("c", undefined, 0, 0, [])]);
	})`, chromedp.EvalAwaitPromise))
	require.NoError(t, err)
	for figure, want := range map[string]float64{"committed": 100, "rejected": 0, "failed": 1, "median": 2, "p99": 3.96} {
		assert.InDelta(t, want, got[figure], 1e-9, figure)
	}
}

func TestARequestIsFoundWithWhatItCaused(t *testing.T) {
	s, b := startBilling(t, "")
	s.park(issue.To("B-1", Bill{Note: "no funds"}).WithRequestID("may"))

	b.open("request")
	b.typeInto("id", "B-1")
	b.typeInto("requestId", "may"+kb.Enter)
	b.sees(".card", "1 command", "issue", "no funds")
	b.click(".notice .primary")
	b.sees(".decisions .decisions", "settle", "B-1", "version 2")

	b.click(".card > footer a")
	shared := evaluate[string](b, `location.hash.slice("#/".length)`)
	assert.Contains(t, shared, "correlationId=")
	b.open(shared)
	b.sees(".card", "2 commands")
}

func TestTimersAreListedAsTheyAreSet(t *testing.T) {
	s, b := startBilling(t, "")
	b.open("timers")
	b.sees("main", "No timer is pending")
	s.issue(issue.To("B-1", Bill{}))
	b.sees("tbody", "B-1", "reminder", "in 1 d 11 h")
}

func TestAProjectionIsRebuilt(t *testing.T) {
	s, b := startBilling(t, "")
	s.issue(issue.To("B-1", Bill{}))

	b.open("projections")
	b.sees("tbody", "billing/notes", "Serving", "2 of 2 records")
	before := s.projected.Load()
	b.click("tbody button")
	b.click("dialog .danger")
	b.sees("output", "Rebuilding billing/notes.")
	assert.Eventually(t, func() bool { return s.projected.Load() > before }, rig.Patience, 25*time.Millisecond)
}

func TestAProjectionThatCannotGoOnSaysWhy(t *testing.T) {
	s, b := startBilling(t, "")
	s.notesFail.Store(true)
	s.issue(issue.To("B-1", Bill{}))

	b.open("")
	b.sees("main", "Stalled: it retries version 1", "no room for notes")
	b.open("projections")
	b.sees("tbody", "Stalled", "no room for notes")
	s.notesFail.Store(false)
	b.sees("tbody", "Serving")
}

func TestEveryViewFitsANarrowScreen(t *testing.T) {
	s, b := startBilling(t, "")
	const id = "a-very-long-id-0123456789012345678901234567890123456789012345678901234567890123456789"
	s.park(issue.To(id, Bill{Note: id}))

	b.do(chromedp.EmulateViewport(360, 700))
	for view, text := range map[string]string{
		"": "Commands/s", "parked": id, "timers": id, "projections": "billing/notes", "request": "By request id",
		"aggregate": id, "rows?projection=billing/notes": id, "builds": "Build 1",
		"aggregate?aggregate=billing/bill&id=" + id: "version 1", "request?aggregate=billing/bill&version=1&id=" + id: "Parked by",
	} {
		b.open(view)
		b.do(chromedp.Poll[chromedp.Void](fmt.Sprintf(`document.querySelector("main").textContent.includes(%q)`, text)))
		assert.Zero(t, evaluate[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`), view)
	}
}

func TestErrorsAndALostNodeAreShownPlainly(t *testing.T) {
	s, b := startBilling(t, "")
	b.mayLog = regexp.MustCompile(`^Failed to load resource`)

	b.open("no-such-view")
	b.sees("main", "There is no such view")
	b.open("aggregate?aggregate=billing/bill&id=nobody")
	b.sees(".empty", "Not found", "nobody")
	b.open("request?correlationId=c&since=yesterday")
	b.sees(".empty", "could not be loaded", "since must be a time")

	s.park(issue.To("B-1", Bill{}))
	b.open("parked")
	b.sees("tbody", "B-1")
	require.NoError(t, s.node.Stop(t.Context()))
	b.sees("body", "Offline", "The node does not answer", "B-1")
	b.click(`tbody [aria-label="Resume B-1"]`)
	b.sees("output", "The resume was not confirmed")

	s.config.Admin.Address, s.config.Seeds = s.node.Addresses().Admin, nil
	s.addNode()
	b.sees(".status", "Live")
}

func TestThePageAsksForTheToken(t *testing.T) {
	s, b := startBilling(t, "correct-horse-battery-staple")
	b.mayLog = regexp.MustCompile(`status of 401`)
	s.park(issue.To("B-1", Bill{}))

	b.open("parked")
	b.do(chromedp.Poll[chromedp.Void](`document.activeElement.name === "token"`), chromedp.KeyEvent("wrong"+kb.Enter))
	b.sees(".sign-in", "did not accept that token")
	b.typeInto("token", s.config.Admin.Token+kb.Enter)
	b.sees("tbody", "B-1")
	b.click("aside footer button")
	b.sees(".sign-in", "wants a token")
}
