package caller_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/internal/webtest"
)

// salesInBubble starts sales with the default timeouts, on a network in memory.
func salesInBubble(t *testing.T, hosts map[string]http.Handler, urls []string, timeouts map[string]time.Duration) *sales {
	t.Helper()
	network := webtest.Network(t, hosts)
	return startSales(rig.New(t), 1, addOne, urls, rig.Portless, func(config *troupe.Config) {
		config.HTTPClient, config.CallTimeouts, config.Timeouts = network, timeouts, troupe.Timeouts{Poll: time.Hour}
	})
}

func TestCallGivesUpAfterItsTimeoutAndGrace(t *testing.T) {
	own := map[string]time.Duration{"warehouse": 1500 * time.Millisecond}
	for name, c := range map[string]struct {
		answer   http.HandlerFunc
		timeouts map[string]time.Duration
		wait     time.Duration
		stated   string
		took     time.Duration
	}{
		"a silent target":          {answer: webtest.Silence, stated: "10s", took: 12 * time.Second},
		"a body that stalls":       {answer: webtest.Halfway(webtest.Silence), stated: "10s", took: 12 * time.Second},
		"the context's own":        {answer: webtest.Silence, timeouts: own, stated: "1500ms", took: 3500 * time.Millisecond},
		"what a wait has left":     {answer: webtest.Silence, wait: 3 * time.Second, stated: "3s", took: 5 * time.Second},
		"a wait beyond the limits": {answer: webtest.Silence, timeouts: own, wait: 3 * time.Second, stated: "1500ms", took: 3500 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				target := webtest.NewStandIn(c.answer)
				s := salesInBubble(t, map[string]http.Handler{"a": target}, []string{"http://a"}, c.timeouts)
				if c.wait == 0 {
					s.Nodes[0].Must(s.Add.To("s", one))
				} else {
					_, err := s.Nodes[0].Send(s.Within(c.wait), s.Add.To("s", one).WaitFor(domain.Handled("", "relay"), domain.Committed("")))
					require.ErrorIs(t, err, domain.ErrWaitTimeout)
				}
				got := s.next()
				requireCode(t, "wow.command.unknown", got.err)
				assert.Equal(t, c.took, got.took)
				assert.Equal(t, []string{c.stated}, target.Values("Wow-Wait-Timeout"))

				assert.Equal(t, "wow.command.unknown", s.awaitParked().Code)
				assert.Len(t, target.Seen(), attempts)
			})
		})
	}
}

func TestCallThatCannotConnectInTimeIsUnavailable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := salesInBubble(t, map[string]http.Handler{"a": nil}, []string{"http://a"}, nil).trigger()
		requireCode(t, "wow.peer.unavailable", got.err)
		assert.Equal(t, 2*time.Second, got.took)
	})
}

func TestCallsRotateAndStepPastInstancesThatDidNotTakeThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := webtest.NewStandIn(webtest.Committed()), webtest.NewStandIn(webtest.Committed())
		closing := webtest.NewStandIn(webtest.Problem(503, "wow.node.closing", "same-request"))
		s := salesInBubble(t, map[string]http.Handler{"a": a, "b": b, "closing": closing},
			[]string{"http://refusing", "http://a", "http://closing", "http://b"}, nil)
		for range 9 {
			require.Nil(t, s.trigger().err)
		}
		assert.Len(t, a.Seen(), 3)
		assert.Len(t, b.Seen(), 6, "it follows the closing one")
		assert.Len(t, closing.Seen(), 3)
	})
}

func TestSilentInstanceCostsOneCallAndIsThenAvoided(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := webtest.NewStandIn(webtest.Silence, webtest.Committed())
		a, b := webtest.NewStandIn(webtest.Committed()), webtest.NewStandIn(webtest.Committed())
		s := salesInBubble(t, map[string]http.Handler{"silent": silent, "a": a, "b": b}, []string{"http://silent", "http://a", "http://b"}, nil)

		requireCode(t, "wow.command.unknown", s.trigger().err)
		assert.Empty(t, append(a.Seen(), b.Seen()...), "what may have arrived is not sent again")
		require.Nil(t, s.next().err)
		time.Sleep(29 * time.Second)
		for range 5 {
			require.Nil(t, s.trigger().err)
		}
		assert.Equal(t, []int{1, 3, 3}, []int{len(silent.Seen()), len(a.Seen()), len(b.Seen())})

		time.Sleep(time.Second)
		for range 3 {
			require.Nil(t, s.trigger().err)
		}
		assert.Len(t, silent.Seen(), 2)
	})
}

func TestFrozenInstanceCostsACallTwoSecondsIfThereIsAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live := webtest.NewStandIn(webtest.Committed())
		s := salesInBubble(t, map[string]http.Handler{"frozen": webtest.Frozen, "live": live}, []string{"http://frozen", "http://live"}, nil)
		got := s.trigger()
		requireCode(t, "wow.command.unknown", got.err)
		require.NotErrorIs(t, got.err, context.Canceled)
		assert.Equal(t, 2*time.Second, got.took)
		assert.Empty(t, live.Seen(), "what may have arrived is not sent again")

		require.Nil(t, s.next().err)
		for range 4 {
			require.Nil(t, s.trigger().err)
		}
	})
}

func TestCallWaitsOnIfAllInstancesSeemFrozen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := salesInBubble(t, map[string]http.Handler{"a": webtest.Frozen, "b": webtest.Frozen}, []string{"http://a", "http://b"}, nil)
		assert.Equal(t, 12*time.Second, s.trigger().took)
	})
}

func TestInstanceThatTakesNoConnectionInTimeIsAvoided(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := salesInBubble(t, map[string]http.Handler{"hole": nil, "live": webtest.NewStandIn(webtest.Committed())}, []string{"http://hole", "http://live"}, nil)
		for _, took := range []time.Duration{2 * time.Second, 0, 0, 0} {
			got := s.trigger()
			require.Nil(t, got.err)
			assert.Equal(t, took, got.took)
		}
	})
}

func TestAvoidedInstanceIsCalledIfNoOtherIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := webtest.NewStandIn(webtest.Silence, webtest.Committed())
		s := salesInBubble(t, map[string]http.Handler{"silent": silent}, []string{"http://silent", "http://refusing"}, nil)
		requireCode(t, "wow.command.unknown", s.trigger().err)
		assert.Nil(t, s.next().err)
	})
}
