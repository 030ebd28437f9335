package saga_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// blockOn makes the handler wait, for one aggregate, until release or the end of its context.
func (f *fixture) blockOn(id string) (release func()) {
	gate := make(chan struct{})
	f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
		if run.Source.ID == id {
			select {
			case <-gate:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return sync.OnceFunc(func() { close(gate) })
}

func TestABlockedHandlerHoldsUpOnlyItsOwnAggregate(t *testing.T) {
	t.Parallel()
	f := cluster(t, func(c *troupe.Config) {
		c.Subscriptions.InFlight = 4
		c.Sagas = append(c.Sagas, saga.New("bank", "other", saga.On(bank.Added, func(context.Context, *saga.Run, rig.Step) error { return nil })))
	})
	a, b := f.neighbours()
	release := f.blockOn(a)
	f.commit(b, a, b, a, b, a)
	f.awaitHandled(b, 3)

	// More of a's commits wait than fit in memory, and they hold up neither b, nor the other saga, nor the checkpoint.
	f.commit(a, a)
	f.Nodes[1].Must(bank.Add.To(b, rig.Step{By: 1}).WaitFor(domain.Handled("bank", "other")))
	f.awaitCheckpoint(b)
	assert.Len(t, f.attemptsAt(a), 1)
	assert.Equal(t, []int64{1, 2, 3, 4}, f.handled(b))
	assert.EqualValues(t, 9, f.checkpoint(a))
	assert.False(t, f.isPassed(a))

	release()
	f.awaitCheckpoint(a)
	assert.Equal(t, []int64{1, 2, 3, 4, 5}, f.handled(a))
	assert.Equal(t, []int64{1, 2, 3, 4}, f.handled(b))
}

// mirror makes the handler add each step to the counter "mirror".
func (f *fixture) mirror() {
	f.handle(func(ctx context.Context, run *saga.Run, step rig.Step) error {
		_, err := run.Call(ctx, call(bank.Add, "mirror", step.By))
		return err
	})
}

func TestAfterACrashCommitsAreHandledAgainAndCallsCommitOnce(t *testing.T) {
	t.Parallel()
	f := cluster(t, func(c *troupe.Config) { c.Subscriptions.SaveInterval = time.Hour })
	f.mirror()
	ids := f.IDs(20, func(string) bool { return true })
	f.commit(ids...)
	for _, id := range ids {
		f.awaitHandled(id, 1)
	}
	for _, n := range f.Live() {
		n.Crash()
	}

	f.grow(3)
	for _, id := range ids {
		f.Await(id+" to be handled again", func() bool { return len(f.handled(id)) > 1 })
		for _, again := range f.attemptsAt(id) {
			assert.Equal(t, f.attemptsAt(id)[0].runID, again.runID)
		}
	}
	assert.NotEqual(t, f.attemptsAt(ids[0])[0].runID, f.attemptsAt(ids[1])[0].runID)
	assert.Len(t, f.Log("mirror"), len(ids))
}

func TestNodesThatRunOnePartitionAtOnceNeverMoveItsCheckpointBack(t *testing.T) {
	t.Parallel()
	f := cluster(t, func(c *troupe.Config) {
		rig.Alone(c)
		c.Subscriptions.Attempts = 1000 // they also race for the mirror
	})
	f.mirror()
	a, b := f.neighbours()
	var mu sync.Mutex
	var checkpoints []uint64
	for _, n := range f.Nodes {
		n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method != "Swap" {
				return call()
			}
			mu.Lock()
			defer mu.Unlock()
			defer func() { checkpoints = append(checkpoints, f.checkpoint(a)) }()
			return call()
		})
	}
	for range 30 {
		f.commit(a, b)
	}
	f.awaitCheckpoint(b)
	f.Await("a second node to handle a commit", func() bool {
		f.commit(a)
		attempts := f.attemptsAt(a)
		return slices.ContainsFunc(attempts, func(other attempt) bool { return other.node != attempts[0].node })
	})
	f.awaitCheckpoint(a)
	assert.Len(t, f.Log("mirror"), len(f.Log(a))+len(f.Log(b)))
	for _, n := range f.Live() {
		n.Crash()
	}
	mu.Lock()
	defer mu.Unlock()
	assert.True(t, slices.IsSorted(checkpoints), checkpoints)
}

func TestANewSagaStartsAtTheEndAndANewProjectionAtTheBeginning(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.commit("c", "c")
		f.Nodes[0].Leave()

		var late, early atomic.Int64
		count := func(into *atomic.Int64) saga.Rule {
			return saga.On(bank.Added, func(context.Context, *saga.Run, rig.Step) error { into.Add(1); return nil })
		}
		whole, recent := totals("whole"), totals("recent").FromEnd()
		deploy := func(c *troupe.Config) {
			c.Sagas = append(c.Sagas, saga.New("bank", "late", count(&late)), saga.New("bank", "early", count(&early), saga.FromStart))
			c.Projections = []saga.AnyProjection{whole, recent}
		}
		check := func(n *rig.Node, all, sinceDeployed int64) {
			pass(2 * time.Second)
			assert.Equal(t, []int64{all, all}, []int64{early.Load(), rowOf(t, n, whole, "c")})
			assert.Equal(t, []int64{sinceDeployed, sinceDeployed}, []int64{late.Load(), rowOf(t, n, recent, "c")})
		}
		n := f.start(deploy)
		f.commit("c")
		check(n, 3, 1)
		n.Leave()

		// From now on the saved checkpoints count, also for what they missed meanwhile.
		n = f.start(nil)
		f.commit("c")
		n.Leave()
		n = f.start(deploy)
		check(n, 4, 2)

		_, err := n.Send(t.Context(), bank.Add.To("c", rig.Step{By: -100}).WithRequestID("rejected"))
		require.ErrorIs(t, err, bank.ErrNegative)
		pass(2 * time.Second)
		assert.EqualValues(t, 5, f.checkpoint("c"), "what a saga does not want moves its checkpoint too")
	})
}

func TestAStopWaitsForRunningHandlersAndUsesUpNoAttempt(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) { c.Subscriptions.Attempts, c.Subscriptions.Pause = 2, time.Hour }, func(t *testing.T, f *fixture) {
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			switch run.Source.ID {
			case "slow":
				time.Sleep(3 * time.Second)
			case "endless":
				<-ctx.Done()
				return saga.Unrecoverable(ctx.Err())
			case "failing":
				return errBroken
			}
			return nil
		})
		f.commit("slow", "slow", "endless", "failing")
		pass(0)
		began := time.Now()
		f.Nodes[0].Leave()
		assert.Equal(t, 10*time.Second, time.Since(began))
		assert.Equal(t, []int64{1}, f.handled("slow"))

		f.handle(nil)
		f.start(nil)
		pass(0)
		assert.Empty(t, f.parked())
		assert.Equal(t, []int64{1, 2}, f.handled("slow"))
		assert.Equal(t, []int64{1}, f.handled("endless"))
		assert.Equal(t, []int64{1}, f.handled("failing"))
	})
}

func TestAStopDoesNotWaitForAPause(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.failOn("c", 1, errBroken)
		f.commit("c")
		pass(0)
		began := time.Now()
		f.Nodes[0].Leave()
		assert.Zero(t, time.Since(began))
		assert.False(t, f.isPassed("c"))
	})
}

func TestWhileTheStoreIsDownNoAttemptIsUsedUp(t *testing.T) {
	t.Parallel()
	for name, down := range map[string][]string{"wholly": {"Append", "Load", "Tails", "Heads", "Cells", "Get", "Swap"}, "for appends": {"Append"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bubble(t, nil, func(t *testing.T, f *fixture) {
				a, b := f.neighbours()
				f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
					time.Sleep(time.Millisecond) // until the outage has begun
					_, err := run.Call(ctx, call(bank.Add, "mirror", 1))
					return err
				})
				f.commit(a, b, a, b)
				f.Nodes[0].Store.Intercept(func(_ context.Context, method string, call func() error) error {
					if slices.Contains(down, method) {
						return store.ErrUnavailable
					}
					return call()
				})
				pass(10 * time.Minute)
				probes := len(f.attemptsAt(a)) + len(f.attemptsAt(b))
				assert.Less(t, probes, 30, "one at a time, and in the end every 30 s")

				f.Nodes[0].Store.Intercept(nil)
				assert.Empty(t, f.parked())
				pass(31 * time.Second)
				assert.Equal(t, []int64{1, 2}, f.handled(a))
				assert.Equal(t, []int64{1, 2}, f.handled(b))
				assert.Len(t, f.Log("mirror"), 4)
			})
		})
	}
}

func TestSlowHandlersRunConcurrentlyAgainAfterAnOutage(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			time.Sleep(ms) // until the outage has begun
			if _, err := run.Call(ctx, call(bank.Add, "mirror", 1)); err != nil {
				return err
			}
			select {
			case <-time.After(time.Minute):
			case <-ctx.Done():
			}
			return ctx.Err()
		})
		ids := f.IDs(20, func(string) bool { return true })
		f.commit(ids...)
		f.Nodes[0].Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Append" {
				return store.ErrUnavailable
			}
			return call()
		})
		pass(2 * time.Second)
		f.Nodes[0].Store.Intercept(nil)
		pass(2 * time.Minute)
		for _, id := range ids {
			assert.Equal(t, []int64{1}, f.handled(id))
		}
	})
}

func TestAnIdleNodesStoreTrafficIsConstant(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) { c.Timeouts.Poll = time.Second }, func(t *testing.T, f *fixture) {
		idle := func(n *rig.Node) int64 {
			pass(10*time.Second + time.Millisecond)
			var calls atomic.Int64
			n.Store.Intercept(func(_ context.Context, _ string, call func() error) error { calls.Add(1); return call() })
			pass(time.Minute)
			return calls.Load()
		}
		few := idle(f.Nodes[0])
		assert.EqualValues(t, 2*60, few)
		f.Nodes[0].Leave()

		n := f.start(func(c *troupe.Config) {
			c.Aggregates = append(c.Aggregates, alarms(alarm, nil))
			for i := range 5 {
				c.Projections = append(c.Projections, totals(fmt.Sprint("totals-", i)))
				c.Sagas = append(c.Sagas, saga.New("bank", fmt.Sprint("saga-", i), saga.On(bank.Added, func(context.Context, *saga.Run, rig.Step) error { return nil })))
			}
		})
		f.failOn("c0", 1, errBroken)
		for _, id := range f.IDs(300, func(string) bool { return true }) {
			f.commit(id)
			n.Must(setAlarm.To(id, alarmSetting{In: time.Hour}))
		}
		assert.Equal(t, few, idle(n))
	})
}
