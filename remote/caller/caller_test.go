package caller_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/caller"
	"github.com/troupe/troupe/remote/internal/webtest"
)

// registry is a resolver that claims the warehouse, and counts what it is asked and told.
type registry struct {
	urls                 []string
	lookups, unreachable atomic.Int32
}

func (*registry) Reaches(context string) bool { return context == "warehouse" }
func (d *registry) Unreachable(string)        { d.unreachable.Add(1) }

func (d *registry) Resolve(context.Context, string) ([]string, error) {
	d.lookups.Add(1)
	return d.urls, nil
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func newCaller(t *testing.T, client *http.Client, urls ...string) *caller.Caller {
	t.Helper()
	c := caller.New(caller.Config{
		Service: "sales", Resolver: &registry{urls: urls}, Client: client,
		Timeout: rig.Patience, ConnectTimeout: rig.Patience, IdleConnections: 1,
	})
	t.Cleanup(c.Close)
	return c
}

func send(ctx context.Context, c *caller.Caller, request domain.Request) message.Outcome {
	cmd := new(message.Command)
	if refusal := cmd.FromRequest(request.WithRequestID("wow:1").ForTenant(domain.DefaultTenant)); refusal != nil {
		return message.Outcome{Err: refusal}
	}
	cmd.ID = cmd.RequestID
	return c.Call(ctx, request.Contract, cmd)
}

// eachClient runs a test with the caller's own HTTP client, and with a user's.
func eachClient(t *testing.T, test func(*testing.T, *http.Client)) {
	t.Helper()
	t.Run("own client", func(t *testing.T) {
		t.Parallel()
		test(t, nil)
	})
	t.Run("user's client", func(t *testing.T) {
		t.Parallel()
		client := &http.Client{Transport: new(http.Transport)}
		defer client.CloseIdleConnections()
		test(t, client)
	})
}

// ending is what a call came to.
type ending struct {
	code    string
	status  int
	retry   domain.Retry
	pause   time.Duration
	decided bool
	version int64
}

func endingOf(outcome message.Outcome) ending {
	if err := outcome.Err; err != nil {
		return ending{err.Code, err.Status, err.Retry, err.RetryAfter, err.Decided(), outcome.Version}
	}
	return ending{version: outcome.Version}
}

func TestEachAnswerHasItsOutcomeAndEndsTheCall(t *testing.T) {
	t.Parallel()
	const none, same = domain.RetryNone, domain.RetrySameRequest
	unknown := ending{code: "wow.command.unknown", status: 503, retry: same, pause: time.Second}
	senseless := ending{code: "wow.command.failed", status: 502, retry: same}
	redirect := func(status int) http.HandlerFunc { return http.RedirectHandler("/elsewhere", status).ServeHTTP }
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		want   ending
	}{
		"a result":                 {webtest.Committed(), ending{version: 8}},
		"a rejected result":        {webtest.Ended(422, "a.b.c", "none", "rejected", "committed"), ending{"a.b.c", 422, none, 0, true, 8}},
		"a failed result":          {webtest.Ended(429, "wow.command.busy", "same-request", "failed", "committed"), ending{"wow.command.busy", 429, same, time.Second, false, 8}},
		"a result of a new status": {webtest.Ended(422, "a.b.c", "none", "deferred", "committed"), ending{"a.b.c", 422, none, 0, false, 8}},
		"a code alone":             {webtest.Problem(403, "wow.auth.forbidden", "none"), ending{code: "wow.auth.forbidden", status: 403, retry: none}},
		"a code and half a result": {webtest.Answer(422, `{"code":"a.b.c","result":{"status":"rejected"}}`), ending{code: "a.b.c", status: 422, retry: none}},
		"a rejection with no code": {webtest.Ended(422, "", "none", "rejected", "committed"), ending{code: "http.422", status: 422, retry: none}},
		"a success in a problem":   {webtest.Answer(500, `{"result":`+webtest.Result("succeeded", "committed", "null")+`}`), ending{code: "http.500", status: 500, retry: none}},
		"a relayed unavailable":    {webtest.Problem(503, "wow.peer.unavailable", "same-request"), ending{"wow.peer.unavailable", 503, same, time.Second, false, 0}},
		"a retry of a new kind":    {webtest.Problem(503, "a.b.c", "later"), ending{"a.b.c", 503, same, time.Second, false, 0}},
		"a proxy's 503":            {webtest.Answer(503, "down"), ending{"http.503", 503, same, time.Second, false, 0}},
		"a proxy's 429":            {webtest.Answer(429, ""), ending{"http.429", 429, same, time.Second, false, 0}},
		"a proxy's 502":            {webtest.Answer(502, "<html>"), ending{code: "http.502", status: 502, retry: none}},
		"a proxy's own retry":      {webtest.Answer(500, `{"retry":"new-request"}`), ending{"http.500", 500, domain.RetryNewRequest, time.Second, false, 0}},
		"a redirect to a GET":      {redirect(302), ending{code: "http.302", status: 302, retry: none}},
		"a redirect of the POST":   {redirect(307), ending{code: "http.307", status: 307, retry: none}},
		"an empty success":         {webtest.Answer(204, ""), senseless},
		"a success of other JSON":  {webtest.Answer(200, `{"ok":true}`), senseless},
		"a mere acceptance":        {webtest.Answer(202, webtest.Result("succeeded", "accepted", "null")), ending{unknown.code, 503, same, time.Second, false, 8}},
		"a dropped connection":     {webtest.HangUp, unknown},
		"a body cut off":           {webtest.Halfway(webtest.HangUp), unknown},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachClient(t, func(t *testing.T, client *http.Client) {
				first, second := webtest.Serve(t, c.answer), webtest.Serve(t, webtest.Committed())
				assert.Equal(t, c.want, endingOf(send(t.Context(), newCaller(t, client, first.URL, second.URL), addOne)))
				assert.Len(t, first.Seen(), 1)
				assert.Empty(t, second.Seen())
			})
		})
	}
}

func TestDetailsOfARejectionKeepTheirDigits(t *testing.T) {
	t.Parallel()
	target := webtest.Serve(t, webtest.Ended(422, "a.b.c", "none", "rejected", "committed"))
	assert.Equal(t, `{"price":2.50}`, string(send(t.Context(), newCaller(t, nil, target.URL), addOne).Err.Details))
}

func TestCallThatNoInstanceTookSaysWhy(t *testing.T) {
	t.Parallel()
	eachClient(t, func(t *testing.T, client *http.Client) {
		closing := webtest.Serve(t, webtest.Problem(503, "wow.node.closing", "same-request"))
		standby := webtest.Serve(t, webtest.Problem(503, "wow.node.standby", "same-request"))
		refusing := webtest.Refusing(t)
		for name, c := range map[string]struct {
			request domain.Request
			urls    []string
			code    string
			status  int
		}{
			"no route":           {warehouse.Bump.With(one), []string{closing.URL}, "wow.command.failed", 502},
			"an unknown context": {rig.NewCounter("billing").Add.To("b", one), []string{closing.URL}, "wow.command.failed", 502},
			"no instance":        {addOne, nil, "wow.peer.unavailable", 503},
			"all refuse":         {addOne, []string{refusing, webtest.Refusing(t)}, "wow.peer.unavailable", 503},
			"all stand down":     {addOne, []string{closing.URL, standby.URL, refusing}, "wow.node.standby", 503},
		} {
			got := endingOf(send(t.Context(), newCaller(t, client, c.urls...), c.request))
			assert.Equal(t, ending{code: c.code, status: c.status, retry: domain.RetrySameRequest, pause: got.pause}, got, name)
		}
		assert.Len(t, closing.Seen(), 1)
		assert.Len(t, standby.Seen(), 1)
	})
}

func TestCancelledCallReturnsTheCancellation(t *testing.T) {
	t.Parallel()
	eachClient(t, func(t *testing.T, client *http.Client) {
		ctx, cancel := context.WithCancelCause(t.Context())
		target := webtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			cancel(errors.New("a cause of the caller's own"))
			webtest.Silence(w, r)
		})
		c := newCaller(t, client, target.URL)
		for _, code := range []domain.Code{domain.ErrUnknown, domain.ErrPeerUnavailable} { // the second is never sent
			err := send(ctx, c, addOne).Err
			requireCode(t, code.Error(), err)
			require.ErrorIs(t, err, context.Canceled)
		}
		assert.Len(t, target.Seen(), 1)
	})
}

func TestTransportThatReportsNothingLeavesTheCallUnknown(t *testing.T) {
	t.Parallel()
	sent := 0
	client := &http.Client{Transport: roundTrip(func(*http.Request) (*http.Response, error) {
		sent++
		return nil, errors.New("broken")
	})}
	requireCode(t, "wow.command.unknown", send(t.Context(), newCaller(t, client, "http://a", "http://b"), addOne).Err)
	assert.Equal(t, 1, sent)
}
