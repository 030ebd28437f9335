package client_test

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/internal/webtest"
)

var (
	warehouse = rig.NewCounter("warehouse")
	one       = rig.Step{By: 1}
	addOne    = warehouse.Add.To("w", one)
)

func newClient(t *testing.T, config client.Config) *client.Client {
	t.Helper()
	c, err := client.New(config)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// scripted returns the client, for a bubble, of a service that gives the answers in turn.
func scripted(t *testing.T, answers ...http.HandlerFunc) (*client.Client, *webtest.StandIn) {
	t.Helper()
	service := webtest.NewStandIn(answers...)
	return newClient(t, client.Config{URLs: []string{"http://a"}, HTTPClient: webtest.Network(t, map[string]http.Handler{"a": service})}), service
}

func TestClientSendsAndReadsWithAServicesContracts(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("warehouse", 1, func(config *troupe.Config) {
		rig.Alone(config)
		config.Authenticate = func(r *http.Request) (auth.Principal, error) {
			return auth.Principal{Operator: r.Header.Get("Authorization"), Privileged: true}, nil
		}
	})
	c := newClient(t, client.Config{
		URLs:   []string{webtest.Refusing(t), "http://" + s.Nodes[0].Addresses().Public + "/"},
		Header: http.Header{"authorization": {"ann"}, "Wow-Request-Id": {"never used"}},
	})
	ctx := t.Context()

	created, err := c.Send(ctx, s.Open.With(one).ForTenant("t1"))
	require.NoError(t, err)
	bumped, err := c.Send(ctx, s.Bump.To(created.Ref.ID, one).ForTenant("t1").Expecting(1))
	require.NoError(t, err)
	assert.EqualValues(t, 2, bumped.Version)
	state, err := client.State[struct {
		Total int `json:"total"`
	}](ctx, c, created.Ref)
	require.NoError(t, err)
	assert.Equal(t, 2, state.Value.Total)
	assert.Equal(t, "ann", state.LastOperator.ID)

	_, err = c.Send(ctx, s.Add.To("x%y z", rig.Step{By: -1}))
	require.ErrorIs(t, err, s.ErrNegative)
	_, err = client.State[rig.Count](ctx, c, s.Kind.Ref("x%y z"))
	require.ErrorIs(t, err, domain.ErrNotFound)
}

func TestTheClientsOwnScopeHoldsInAnyTenant(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("warehouse", 1, func(config *troupe.Config) {
		rig.Alone(config)
		config.Authenticate = func(*http.Request) (auth.Principal, error) { return auth.Principal{Privileged: true}, nil }
	})
	as := func(scope string) *client.Client {
		return newClient(t, client.Config{URLs: []string{"http://" + s.Nodes[0].Addresses().Public}, Header: http.Header{"Wow-Scope": {scope}}})
	}
	ann, bob := as(`tenant="home", owner="ann"`), as(`owner="bob"`)

	created, err := ann.Send(t.Context(), s.Open.With(one).ForTenant("t1"))
	require.NoError(t, err)
	assert.Equal(t, "t1", created.Ref.Tenant)
	state, err := client.State[rig.Count](t.Context(), ann, created.Ref)
	require.NoError(t, err)
	assert.Equal(t, "ann", state.Owner)
	_, err = client.State[rig.Count](t.Context(), bob, created.Ref)
	require.ErrorIs(t, err, domain.ErrNotFound)
}

func TestClientSendsTheHostThatItsHeaderNames(t *testing.T) {
	t.Parallel()
	service := webtest.Serve(t, webtest.Committed())
	_, err := newClient(t, client.Config{URLs: []string{service.URL}, Header: http.Header{"Host": {"shop.test"}}}).Send(t.Context(), addOne)
	require.NoError(t, err)
	assert.Equal(t, "shop.test", service.Seen()[0].Host)
}

func TestClientFindsTheCommitWhoseAnswerWasLost(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("warehouse", 1, rig.Alone)
	node := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Nodes[0].Addresses().Public})
	node.Transport = &http.Transport{DisableKeepAlives: true}
	lossy := webtest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		node.ServeHTTP(httptest.NewRecorder(), r)
		webtest.HangUp(w, r)
	}, node.ServeHTTP)

	result, err := newClient(t, client.Config{URLs: []string{lossy.URL}}).Send(t.Context(), s.Open.With(one))
	require.NoError(t, err)
	assert.True(t, result.Duplicate)
	assert.Equal(t, []string{result.RequestID, result.RequestID}, lossy.Values("Wow-Request-Id"))
	assert.Equal(t, 1, s.Stored(s.Store))
}

func TestClientReportsUnknownUntilARequestIsSettled(t *testing.T) {
	t.Parallel()
	var (
		lost      = http.HandlerFunc(webtest.HangUp)
		busy      = webtest.Problem(429, "wow.command.busy", "same-request")
		closing   = webtest.Problem(503, "wow.node.closing", "same-request")
		expired   = webtest.Problem(401, "wow.auth.unauthenticated", "none")
		failed    = webtest.Ended(500, "wow.command.failed", "none", "failed", "committed")
		rejected  = webtest.Ended(422, "warehouse.counter.negative", "none", "rejected", "committed")
		tooSlow   = webtest.Ended(504, "wow.wait.timeout", "same-request", "failed", "accepted")
		sagaSlow  = webtest.Ended(504, "wow.wait.timeout", "same-request", "failed", "committed")
		committed = webtest.Committed()
	)
	type answers = []http.HandlerFunc
	for name, c := range map[string]struct {
		answers answers
		want    error
		// untilTheEnd says that the last answer is given for as long as the client keeps trying.
		untilTheEnd bool
	}{
		"lost, then committed":         {answers{lost, busy, closing, tooSlow, webtest.Silence, committed}, nil, false},
		"lost, then rejected":          {answers{lost, rejected}, warehouse.ErrNegative, false},
		"lost, then reused":            {answers{lost, webtest.Problem(409, "wow.command.request-id-reused", "none")}, domain.ErrRequestIDReused, false},
		"lost, then turned away":       {answers{lost, expired}, domain.ErrUnknown, false},
		"lost, then failed":            {answers{lost, failed}, domain.ErrUnknown, false},
		"lost, then always closing":    {answers{lost, closing}, domain.ErrUnknown, true},
		"lost, then always too slow":   {answers{lost, tooSlow}, domain.ErrUnknown, true},
		"a proxy's error, turned away": {answers{webtest.Answer(504, "<html>"), expired}, domain.ErrUnknown, false},
		"garbled, then turned away":    {answers{webtest.Answer(200, ""), expired}, domain.ErrUnknown, false},
		"committed, then always lost":  {answers{sagaSlow, lost}, domain.ErrWaitTimeout, true},
		"too slow, then turned away":   {answers{tooSlow, expired}, domain.ErrWaitTimeout, false},
		"never taken":                  {answers{busy}, domain.ErrBusy, true},
		"not taken, then turned away":  {answers{closing, expired}, domain.ErrUnauthenticated, false},
		"failed":                       {answers{failed}, domain.ErrFailed, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				sender, service := scripted(t, c.answers...)
				start := time.Now()
				result, err := sender.Send(t.Context(), addOne.WithRequestID("r"))
				require.ErrorIs(t, err, c.want)
				assert.Equal(t, "r", result.RequestID)
				assert.Equal(t, []string{"r"}, slices.Compact(service.Values("Wow-Request-Id")))
				if c.untilTheEnd {
					assert.Equal(t, time.Minute, time.Since(start))
				} else {
					assert.Len(t, service.Seen(), len(c.answers))
				}
			})
		})
	}
}

// lateContext ends a moment after its deadline, as any context may on a busy machine.
type lateContext struct {
	context.Context //nolint:containedctx // it is a context itself
	deadline        time.Time
}

func (c lateContext) Deadline() (time.Time, bool) { return c.deadline, true }

func TestClientMakesNoAttemptAtItsDeadline(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		sender, service := scripted(t, webtest.Problem(429, "wow.command.busy", "same-request"), webtest.Silence)
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
		defer cancel()

		_, err := sender.Send(lateContext{ctx, time.Now().Add(time.Millisecond)}, addOne)

		require.ErrorIs(t, err, domain.ErrBusy)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Len(t, service.Seen(), 1)
	})
}

func TestClientLosesTwoSecondsToAFrozenNodeWhereverItStarts(t *testing.T) {
	t.Parallel()
	// A live node whose owner is the frozen one gives up on it at about the same time.
	unknown := func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(2 * time.Second)
		webtest.Problem(503, "wow.command.unknown", "same-request")(w, r)
	}
	for first, answers := range [][]http.HandlerFunc{{webtest.Committed()}, {unknown, webtest.Committed()}} {
		synctest.Test(t, func(t *testing.T) {
			urls := []string{"http://frozen", "http://live"}
			network := webtest.Network(t, map[string]http.Handler{"frozen": webtest.Frozen, "live": webtest.NewStandIn(answers...)})
			c := newClient(t, client.Config{URLs: []string{urls[first], urls[1-first]}, HTTPClient: network})
			start := time.Now()
			for range 5 {
				_, err := c.Send(t.Context(), addOne)
				require.NoError(t, err)
			}
			assert.WithinDuration(t, start.Add(2*time.Second), time.Now(), 20*time.Millisecond)
		})
	}
}

func TestClientWaitsForASlowCommandOnALiveNode(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		slow := webtest.NewStandIn(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(9 * time.Second)
			webtest.Committed()(w, r)
		})
		network := webtest.Network(t, map[string]http.Handler{"a": slow, "b": slow})
		_, err := newClient(t, client.Config{URLs: []string{"http://a", "http://b"}, HTTPClient: network}).Send(t.Context(), addOne)
		require.NoError(t, err)
		assert.Len(t, slow.Seen(), 1)
	})
}

func TestClientLetsTheServerTimeOutFirst(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, service := scripted(t, webtest.Committed())
		r, chained := rig.New(t), addOne.WaitFor(domain.Handled("a", "b"), domain.Committed(""))
		for _, request := range []domain.Request{addOne, chained} {
			for _, patience := range []time.Duration{time.Second, 40 * time.Second} {
				_, err := c.Send(r.Within(patience), request)
				require.NoError(t, err)
			}
		}
		assert.Equal(t, []string{"900ms", "10s", "900ms", "38s"}, service.Values("Wow-Wait-Timeout"))
		assert.Equal(t, "handled(a/b) > committed", service.Values("Wow-Wait")[3])
	})
}

func TestClientPausesAsLongAsABusyServiceAsks(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, service := scripted(t, webtest.Problem(429, "wow.query.busy", "new-request"), webtest.Answer(200, `{"version":1,"state":{"total":3}}`))
		start := time.Now()
		state, err := client.State[rig.Count](t.Context(), c, warehouse.Kind.Ref("w"))
		require.NoError(t, err)
		assert.EqualValues(t, 3, state.Value.Total)
		assert.Equal(t, time.Second, time.Since(start))
		assert.Len(t, service.Seen(), 2)
	})
}

func TestClientSendsNothingThatCannotSucceed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, service := scripted(t, webtest.Committed())
		for _, refused := range []struct {
			request domain.Request
			want    error
		}{
			{domain.Request{}, domain.ErrMalformed},
			{warehouse.Bump.With(one), domain.ErrMalformed},
			{warehouse.Bump.To("..", one), domain.ErrMalformed},
			{addOne.WithRequestID("a\nb"), domain.ErrMalformed},
			{addOne.ForTenant("é"), domain.ErrMalformed},
			{addOne.WaitFor(domain.Handled("", "a\nb")), domain.ErrWaitInvalid},
		} {
			_, err := c.Send(t.Context(), refused.request)
			require.ErrorIs(t, err, refused.want)
		}

		ended, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := c.Send(ended, addOne)
		require.ErrorIs(t, err, context.Canceled)
		require.ErrorIs(t, err, domain.ErrPeerUnavailable, "what was not sent is not unknown")
		assert.Empty(t, service.Seen())
	})
}

func TestClientRefusesABadConfig(t *testing.T) {
	t.Parallel()
	for fault, config := range map[string]client.Config{
		"needs the URL":        {},
		"not an http or http":  {URLs: []string{"localhost:8080"}},
		"TLS or an HTTPClient": {URLs: []string{"https://a"}, TLS: &tls.Config{}, HTTPClient: http.DefaultClient},
		"cannot be sent":       {URLs: []string{"http://a"}, Header: http.Header{"Authorization": {"token\n"}}},
	} {
		_, err := client.New(config)
		assert.ErrorContains(t, err, fault)
	}
}
