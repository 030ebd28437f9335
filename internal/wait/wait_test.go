package wait_test

import (
	"cmp"
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/wait"
)

var (
	order      = domain.Kind{Context: "sales", Name: "order"}
	stock      = domain.Kind{Context: "warehouse", Name: "stock"}
	relay      = domain.Handled("sales", "relay")
	second     = domain.Committed("warehouse")
	audit      = domain.Handled("warehouse", "audit")
	errSoldOut = domain.NewRejection(stock, "sold-out")
)

// node commits each command at once, and then has the given signals arrive for its wait.
type node struct {
	*wait.Waits
	signals   []message.Outcome
	duplicate bool
	// passed is when the saga's stored progress passes the commit, if ever.
	passed   time.Time
	handling *wait.Handling
	reached  []domain.Hop
}

func (n *node) follow(t *testing.T, hops ...domain.Hop) message.Outcome {
	t.Helper()
	n.Waits = wait.New(wait.Config{Route: func(_ context.Context, cmd *message.Command) message.Outcome {
		cmd.Accepted()
		for _, outcome := range n.signals {
			n.Signal(cmd.Origin.Wait, outcome)
		}
		outcome := cmd.EndsWith(nil)
		outcome.Version, outcome.Position, outcome.Duplicate = 1, 1, n.duplicate
		return outcome
	}})
	n.Watch(n)
	defer func() { <-n.Stop() }()
	return n.Follow(t.Context(), &message.Command{Ref: order.Ref("o"), ID: "root", RequestID: "r"}, hops, n)
}

func (*node) Follower(hop domain.Hop, _ domain.Kind) (whole domain.Hop, projected, ok bool) {
	return relay, false, hop == relay
}

func (n *node) Recall(context.Context, domain.Hop, domain.Ref, uint64) *wait.Handling {
	if n.passed.IsZero() || time.Now().Before(n.passed) {
		return nil
	}
	return cmp.Or(n.handling, &wait.Handling{Kind: wait.CallsUnknown})
}

func (*node) Accepted()                         {}
func (n *node) Reached(outcome message.Outcome) { n.reached = append(n.reached, outcome.Hop) }

func signal(commandID string, hop domain.Hop, err *domain.Error, derived ...string) message.Outcome {
	return message.Outcome{Err: err, Result: domain.Result{Ref: order.Ref("o"), CommandID: commandID, RequestID: commandID, Hop: hop, Derived: derived}}
}

func TestSignalsCountInTheChainsOrderHoweverTheyArrive(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := &node{signals: []message.Outcome{
			signal("call", audit, nil), signal("stranger", second, errSoldOut.Withf("no")), signal("call", second, nil),
			signal("call", second, nil), signal("root", relay, nil, "call"), signal("root", relay, nil, "call"),
		}}
		assert.Equal(t, n.signals[0], n.follow(t, domain.Committed(""), relay, second, audit))
		assert.Equal(t, []domain.Hop{domain.Committed("sales"), relay, second}, n.reached)
	})
}

func TestOneRejectedCallEndsTheWaitThoughAnotherCommitted(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := &node{signals: []message.Outcome{signal("a", second, nil), signal("b", second, errSoldOut.Withf("no")), signal("root", relay, nil, "a", "b")}}
		assert.Equal(t, n.signals[1], n.follow(t, relay, second))
	})
}

func TestWaitThatTimesOutNamesItsLastHopAndTheRequestToRepeat(t *testing.T) {
	t.Parallel()
	for hop, signals := range map[domain.Hop][]message.Outcome{
		domain.Committed("sales"): nil,
		second:                    {signal("root", relay, nil, "wow:call"), signal("wow:call", second, nil)},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			outcome := (&node{signals: signals}).follow(t, relay, second, audit)
			require.ErrorIs(t, outcome.Err, domain.ErrWaitTimeout)
			assert.Equal(t, 10*time.Second, time.Since(start))
			assert.Equal(t, domain.Result{Ref: order.Ref("o"), CommandID: "root", CorrelationID: "root", RequestID: "r", Version: 1, Hop: hop}, outcome.Result)
		})
	}
}

func TestStoredProgressStandsInForASignal(t *testing.T) {
	t.Parallel()
	for duplicate, after := range map[bool]time.Duration{true: 0, false: time.Second} {
		synctest.Test(t, func(t *testing.T) {
			n := &node{duplicate: duplicate, passed: time.Now()}
			outcome := n.follow(t, relay)
			require.Nil(t, outcome.Err)
			assert.Equal(t, relay, outcome.Hop)
			assert.Equal(t, after, time.Since(n.passed))
		})
	}
}

func TestLostSignalIsNotTakenForASagaThatCalledNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		first := (&node{passed: time.Now()}).follow(t, relay, second)
		require.ErrorIs(t, first.Err, domain.ErrWaitTimeout)
		assert.Empty(t, first.Pending)

		repeat := (&node{passed: time.Now(), duplicate: true}).follow(t, relay, second)
		require.ErrorIs(t, repeat.Err, domain.ErrChainUnknown)
		assert.True(t, repeat.Duplicate)
		assert.Equal(t, relay, repeat.Hop)
		assert.Empty(t, repeat.Pending)
	})
}

func TestStoredCallsStandInForLostSignals(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		calls := []message.Outcome{signal("a", second, nil), signal("b", second, errSoldOut.Withf("no"))}
		calls[0].Ref, calls[1].Ref = stock.Ref("mug"), stock.Ref("tea")
		n := &node{passed: time.Now(), handling: &wait.Handling{Calls: calls}}
		assert.Equal(t, calls[1], n.follow(t, relay, second))
	})
}

func TestCommandOutlivesItsSenderOnlyOnceItIsAccepted(t *testing.T) {
	t.Parallel()
	for acceptedAfter, survives := range map[time.Duration]bool{time.Second: true, 3 * time.Second: false} {
		synctest.Test(t, func(t *testing.T) {
			committed := make(chan bool, 1)
			waits := wait.New(wait.Config{Route: func(ctx context.Context, cmd *message.Command) message.Outcome {
				if async.Sleep(ctx, acceptedAfter) {
					cmd.Accepted()
				}
				committed <- async.Sleep(ctx, 5*time.Second)
				return message.Outcome{Err: domain.ErrWaitTimeout.Withf("nobody sees this once it is accepted")}
			}})
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			outcome := waits.Follow(ctx, &message.Command{Ref: order.Ref("o")}, []domain.Hop{domain.Accepted()}, nil)
			assert.Equal(t, survives, outcome.Err == nil)
			assert.Equal(t, survives, <-committed)
		})
	}
}
