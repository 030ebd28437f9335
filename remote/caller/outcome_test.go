package caller_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func TestRejectedCallReachesTheSagaAndIsNotRetried(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		request                domain.Request
		code, message, details string
		decisions              int
	}{
		"by a rule":      {warehouse.Bump.To("w", rig.Step{By: -2, Tag: "call"}), "warehouse.counter.negative", "only 1 left", `{"total":1}`, 1},
		"by its version": {warehouse.Bump.To("w", rig.Step{By: 1, Tag: "call"}).Expecting(7), "wow.aggregate.version-mismatch", "expected version 7, but it is 1", "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			target := r.Service("warehouse", 3, nil)
			target.Nodes[0].Must(addOne)
			s := startSales(r, 3, c.request, target.InternalURLs())
			s.awaitHandled()

			require.Len(t, s.calls, 1)
			got := s.next()
			requireCode(t, c.code, got.err)
			assert.True(t, got.err.Decided())
			assert.Equal(t, c.message, got.err.Message)
			assert.Equal(t, c.details, string(got.err.Details))
			assert.EqualValues(t, 1, got.Version)
			assert.Len(t, r.Deciders("call"), c.decisions)
			assert.Len(t, target.Log("w"), 2, "the commit and the rejection")
		})
	}
}

// assertRetriedThenParked checks every attempt at a commit whose call keeps failing with a code.
func assertRetriedThenParked(t *testing.T, s *sales, code string) {
	t.Helper()
	s.Live()[0].Must(s.Add.To("s", one))
	assert.Equal(t, code, s.awaitParked().Code)
	require.Len(t, s.calls, attempts)
	for range attempts {
		got := s.next()
		requireCode(t, code, got.err)
		assert.False(t, got.err.Decided(), "a failure must not pass for a rejection")
	}
}

func TestFailingCallIsSentOncePerAttemptAndThenParked(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		code   string
	}{
		"a failed result":       {webtest.Ended(503, "wow.storage.unavailable", "same-request", "failed", "committed"), "wow.storage.unavailable"},
		"unhandled":             {webtest.Ended(400, "wow.command.unhandled", "none", "rejected", "committed"), "wow.command.unhandled"},
		"malformed":             {webtest.Ended(400, "wow.command.malformed", "none", "rejected", "committed"), "wow.command.malformed"},
		"a domain's code alone": {webtest.Problem(422, "warehouse.counter.negative", "none"), "warehouse.counter.negative"},
		"unauthenticated":       {webtest.Problem(401, "wow.auth.unauthenticated", "none"), "wow.auth.unauthenticated"},
		"a proxy's page":        {webtest.Answer(503, "no healthy upstream"), "http.503"},
		"an empty success":      {webtest.Answer(200, ""), "wow.command.failed"},
		"a dropped connection":  {webtest.HangUp, "wow.command.unknown"},
		"a body cut off":        {webtest.Halfway(webtest.HangUp), "wow.command.unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := webtest.Serve(t, c.answer)
			assertRetriedThenParked(t, startSales(rig.New(t), 1, addOne, []string{target.URL}, rig.Portless), c.code)
			ids := target.Values("Wow-Request-Id")
			assert.Len(t, ids, attempts)
			assert.Len(t, slices.Compact(ids), 1)
		})
	}
}

func TestCallWhoseTargetFailsIsRetried(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	target := r.Service("warehouse", 1, rig.Alone)
	s := startSales(r, 1, warehouse.Add.To("w", rig.Step{Tag: "call", Fault: rig.PanicInDecide}), target.InternalURLs(), rig.Portless)
	assertRetriedThenParked(t, s, "wow.command.failed")
	assert.Len(t, r.Deciders("call"), attempts)
	assert.Zero(t, r.Stored(target.Store))
}

func TestCallThatMayNotPassKeepsTheTargetsCode(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		permits auth.Permits
		public  bool
		without string
		code    string
	}{
		"the public port":               {public: true, code: "wow.auth.forbidden"},
		"the public port, with no name": {public: true, without: "Wow-Service", code: "wow.auth.forbidden"},
		"no service name":               {without: "Wow-Service", code: "wow.auth.forbidden"},
		"a command with no permit":      {permits: auth.Permits{"sales": {"bump"}}, code: "wow.call.command-forbidden"},
		"a service with no permit":      {permits: auth.Permits{"billing": {"*"}, "*": {"none"}}, code: "wow.call.command-forbidden"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			target := r.Service("warehouse", 1, func(config *troupe.Config) { rig.Alone(config); config.Permits = c.permits })
			urls := target.InternalURLs()
			if c.public {
				urls = []string{"http://" + target.Nodes[0].Addresses().Public}
			}
			s := startSales(r, 1, warehouse.Add.To("w", rig.Step{By: 1, Tag: "call"}), urls, rig.Portless, func(config *troupe.Config) {
				config.HTTPClient = &http.Client{Transport: roundTrip(func(request *http.Request) (*http.Response, error) {
					request.Header.Del(c.without)
					return (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
				})}
			})
			assertRetriedThenParked(t, s, c.code)
			assert.Empty(t, r.Deciders("call"))
			assert.Zero(t, r.Stored(target.Store))
		})
	}
}

func TestUnreadableSuccessIsSettledByTheRetry(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	target := r.Service("warehouse", 1, rig.Alone)
	garble := func(w http.ResponseWriter, request *http.Request) {
		passTo(target.Nodes[0])(httptest.NewRecorder(), request)
		webtest.Answer(200, "<html>")(w, request)
	}
	s := startSales(r, 1, addOne, []string{webtest.Serve(t, garble, passTo(target.Nodes[0])).URL}, rig.Portless)

	first := s.trigger()
	requireCode(t, "wow.command.failed", first.err)
	assert.Equal(t, domain.RetrySameRequest, first.err.Retry)
	second := s.next()
	require.Nil(t, second.err)
	assert.True(t, second.Duplicate)
	assert.Len(t, target.Log("w"), 1)
}

func TestCallWithNoConnectionIsUnavailable(t *testing.T) {
	t.Parallel()
	t.Run("refused", func(t *testing.T) {
		t.Parallel()
		s := startSales(rig.New(t), 1, addOne, []string{webtest.Refusing(t)}, rig.Portless)
		assertRetriedThenParked(t, s, "wow.peer.unavailable")
	})
	t.Run("no instance", func(t *testing.T) {
		t.Parallel()
		found := new(registry)
		s := startSales(rig.New(t), 1, addOne, nil, rig.Portless, func(config *troupe.Config) { config.Peers, config.Resolver = nil, found })
		assertRetriedThenParked(t, s, "wow.peer.unavailable")
		assert.EqualValues(t, attempts, found.unreachable.Load())
	})
}

func TestCallReturnsAfterTheCommitWhileAWaitFollowsIt(t *testing.T) {
	t.Parallel()
	const exact = 1<<53 + 1 // which a float would round
	r := rig.New(t)
	target := r.Service("warehouse", 1, rig.Alone)
	watcher := webtest.Serve(t, passTo(target.Nodes[0]))
	s := startSales(r, 1, warehouse.Add.To("w", rig.Step{By: exact, Tag: "call"}), []string{watcher.URL}, rig.Alone)

	release := r.Hold("call")
	waited := rig.Go(func() (domain.Result, error) {
		return s.Nodes[0].Send(r.Within(rig.Patience), s.Add.To("s", one).WaitFor(domain.Handled("", "relay"), domain.Committed("warehouse")))
	})
	r.AwaitDecision("call")
	assert.Empty(t, s.calls, "the call has returned before its commit")
	release()
	require.Nil(t, s.next().err)
	require.Len(t, target.Log("w"), 1)
	assert.EqualValues(t, exact, target.Nodes[0].Total("w"))

	result, err := waited()
	require.NoError(t, err)
	assert.Equal(t, target.Kind.Ref("w"), result.Ref)
	webtest.Members{
		"wait.origin.address": s.Nodes[0].Addresses().Internal, "wait.origin.service": "sales",
		"wait.remaining": []any{map[string]any{"stage": "committed", "context": "warehouse", "subscription": nil}},
	}.In(t, sentCall(t, watcher.Seen()[0]))
}
