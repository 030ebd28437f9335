package saga_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// notes is a list that handlers add to.
type notes[T any] struct {
	mu    sync.Mutex
	items []T
}

// add returns the new length.
func (n *notes[T]) add(item T) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.items = append(n.items, item)
	return len(n.items)
}

func (n *notes[T]) all() []T {
	n.mu.Lock()
	defer n.mu.Unlock()
	return append([]T(nil), n.items...)
}

// provider answers each charge with its number.
type provider struct {
	keys notes[string]
	seen notes[int]
	// before runs in each charge, if set.
	before func(number int) error
}

func (p *provider) charge(ctx context.Context, run *saga.Run) error {
	number, err := saga.Step(ctx, run, "charge", func(_ context.Context, key string) (int, error) {
		number := p.keys.add(key)
		if p.before != nil {
			return number, p.before(number)
		}
		return number, nil
	})
	if err == nil {
		p.seen.add(number)
	}
	return err
}

func (p *provider) handler(then error) handler {
	return func(ctx context.Context, run *saga.Run, _ rig.Step) error {
		if err := p.charge(ctx, run); err != nil {
			return err
		}
		return then
	}
}

func TestAStepsResultIsKeptUntilItsCommitIsFinishedAndItsErrorIsNot(t *testing.T) {
	bubble(t, nil, func(t *testing.T, f *fixture) {
		p := &provider{before: func(number int) error {
			if number == 1 {
				return errBroken
			}
			return nil
		}}
		f.handle(p.handler(errBroken))
		f.commit("c")
		pass(2 * time.Minute) // a sweep, and no slow retry
		require.Equal(t, []int{2, 2, 2, 2}, p.seen.all())
		require.Equal(t, p.keys.all()[0], p.keys.all()[1])

		f.Nodes[0].Crash()
		f.handle(p.handler(nil))
		f.start(func(c *troupe.Config) {
			c.Sagas = []*saga.Saga{saga.New("bank", "renamed", saga.On(bank.Added, p.handler(nil)))}
			c.Changes = []deploy.Change{deploy.Rename(deploy.Saga, watcher, "bank/renamed")}
		})
		pass(time.Hour)
		require.Empty(t, f.parked())
		require.Equal(t, []int{2, 2, 2, 2, 2}, p.seen.all())
		require.Zero(t, f.cells("journal/"))

		f.commit("c")
		pass(time.Second)
		require.NotEqual(t, p.keys.all()[0], p.keys.all()[2], "another commit has another key")
		require.Equal(t, 1, f.cells("journal/"))
		pass(2 * time.Minute)
		require.Zero(t, f.cells("journal/"))
	})
}

func TestOfTwoNodesInOneStepOnlyTheFirstResultIsSeen(t *testing.T) {
	for name, c := range map[string]struct {
		late time.Duration
		seen []int
	}{"while it is stored": {100 * time.Millisecond, []int{2, 2}}, "after it was removed": {5 * time.Minute, []int{2}}} {
		t.Run(name, func(t *testing.T) {
			bubble(t, nil, func(t *testing.T, f *fixture) {
				release := make(chan struct{})
				p := &provider{before: func(number int) error {
					if number == 1 {
						<-release
					}
					return nil
				}}
				f.handle(p.handler(nil))
				f.commit("c")
				pass(time.Millisecond)
				f.start(nil) // it does not gossip, so it takes itself for the owner too
				pass(c.late)
				require.Equal(t, []int{2}, p.seen.all())
				close(release)
				pass(time.Hour)
				require.Equal(t, c.seen, p.seen.all())
				require.Len(t, p.keys.all(), 2)
				require.Empty(t, f.parked())
				require.Zero(t, f.cells("journal/"))
			})
		})
	}
}

func TestAFailoverThatLosesTheCheckpointDuringASweepKeepsTheResult(t *testing.T) {
	var wrapped *rig.Store
	database := lossy.New(store.DefaultPartitions)
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.Nodes[0].Leave()
		f.Store, wrapped = database, f.Wrap(database)
		f.start(func(c *troupe.Config) { c.Store, c.Timeouts.Poll = wrapped, time.Hour })
		var p provider
		var stored atomic.Int64
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			defer func() { stored.Store(int64(database.Writes())) }()
			return p.charge(ctx, run)
		})
		f.commit("c")
		pass(30 * time.Second)
		require.True(t, f.isPassed("c"))
		var lose sync.Once
		wrapped.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Swap" {
				lose.Do(func() { database.LoseAfter(int(stored.Load())) })
			}
			return call()
		})
		pass(40 * time.Second)
		require.False(t, f.isPassed("c"))
		f.Live()[0].Crash()
		f.start(nil)
		pass(time.Minute)
		require.Equal(t, []int{1, 1}, p.seen.all())
	})
}

// failing restarts the fixture's node on a store whose swaps fail while the flag is set.
func (f *fixture) failing() *atomic.Bool {
	f.Live()[0].Leave()
	down, wrapped := new(atomic.Bool), f.Wrap(f.Store)
	wrapped.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Swap" && down.Load() {
			return store.ErrUnavailable
		}
		return call()
	})
	f.start(func(c *troupe.Config) { c.Store = wrapped })
	pass(time.Minute)
	return down
}

func TestAResultThatCannotBeStoredFailsTheHandlingAndUsesNoAttempt(t *testing.T) {
	bubble(t, func(c *troupe.Config) { c.Subscriptions.Attempts, c.Subscriptions.OverloadAttempts = 1, 1 }, func(t *testing.T, f *fixture) {
		down := f.failing()
		p := &provider{before: func(number int) error { down.Store(number == 1); return nil }}
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			failed := p.charge(ctx, run) != nil
			down.Store(false)
			_, _ = run.Call(ctx, call(bank.Add, fmt.Sprint("failed-", failed), 1))
			return nil
		})
		f.commit("c")
		pass(time.Minute)
		require.Empty(t, f.Log("failed-true"))
		require.Len(t, f.Log("failed-false"), 1)
		require.Empty(t, f.Logs("parked an aggregate"))
	})
}

func step[T any](ctx context.Context, run *saga.Run, name string, result T) {
	_, _ = saga.Step(ctx, run, name, func(context.Context, string) (T, error) { return result, nil })
}

func TestAMistakeWithAStepParksEvenIfTheHandlerIgnoresIt(t *testing.T) {
	strangers := domain.NewAggregate[rig.Count](domain.Kind{Context: "bank", Name: "stranger"})
	for want, mistake := range map[string]func(context.Context, *saga.Run){
		`"a" is asked for twice`:  func(ctx context.Context, run *saga.Run) { step(ctx, run, "a", struct{}{}); step(ctx, run, "a", 2) },
		"name is 1 to 200 bytes":  func(ctx context.Context, run *saga.Run) { step(ctx, run, "", 1) },
		"the limit is 1048576":    func(ctx context.Context, run *saga.Run) { step(ctx, run, "a", strings.Repeat("x", 1<<20)) },
		"cannot be stored and re": func(ctx context.Context, run *saga.Run) { step(ctx, run, "a", make(chan int)) },
		"state of bank.stranger":  func(ctx context.Context, run *saga.Run) { _, _ = saga.State(ctx, run, strangers, "s") },
	} {
		bubble(t, nil, func(t *testing.T, f *fixture) {
			f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error { mistake(ctx, run); return nil })
			f.commit("c")
			pass(time.Minute)
			require.Len(t, f.parked(), 1, want)
			require.Contains(t, f.parked()[0].Reason, want)
		})
	}
}

func TestAHandlerSeesTheStateThatItsFirstRunRead(t *testing.T) {
	f := cluster(t, nil)
	counters := f.Aggregate(bank, "")
	var seen notes[string]
	f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
		line := ""
		for _, id := range []string{"a", "b", "d", "missing", ""} {
			state, err := saga.State(ctx, run, counters, id)
			line += fmt.Sprintf("%d@%d %v; ", state.Value.Total, state.Version, err)
		}
		seen.add(line)
		return saga.Unrecoverable(errBroken)
	})
	for _, id := range []string{"a", "b", "d"} {
		f.Live()[0].Must(call(bank.Add, id, 7).ForTenant("acme"))
	}
	f.Live()[0].Must(call(bank.Add, "missing", 1))
	f.Live()[0].Must(bank.Add.To("c", rig.Step{By: 1}).ForTenant("acme"))
	parked := f.awaitParked(1)
	f.Live()[0].Must(call(bank.Add, "a", 1).ForTenant("acme"))
	f.Live()[0].Must(call(bank.Add, "missing", 1).ForTenant("acme"))
	before := len(seen.all())
	require.NoError(t, f.Live()[0].Resume(t.Context(), watcher, parked.Ref))
	f.Await("another run", func() bool { return len(seen.all()) > before })
	for _, line := range seen.all() {
		require.Equal(t, strings.Repeat("7@1 <nil>; ", 3)+
			`0@0 wow.aggregate.not-found: there is no counter "missing"; 0@0 wow.aggregate.not-found: there is no counter ""; `, line)
	}
}

func TestAStepsResultMayBeNil(t *testing.T) {
	bubble(t, nil, func(t *testing.T, f *fixture) {
		var calls notes[string]
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			result, err := saga.Step(ctx, run, "find", func(_ context.Context, key string) (*rig.Count, error) { calls.add(key); return nil, nil }) //nolint:nilnil // the result under test
			return fmt.Errorf("%v, %v", result, err)                                                                                                //nolint:errorlint // only its text matters
		})
		f.commit("c")
		pass(time.Minute)
		require.Equal(t, "<nil>, <nil>", f.awaitParked(1).Reason)
		require.Len(t, calls.all(), 1)
	})
}

func TestStepsKeepTheirResultsThroughBacklogsSweepsAndCrashes(t *testing.T) {
	bubble(t, func(c *troupe.Config) { c.Subscriptions.InFlight, c.Subscriptions.SaveInterval = 2, 20*time.Second }, func(t *testing.T, f *fixture) {
		var p provider
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			if err := p.charge(ctx, run); err != nil {
				return err
			}
			select {
			case <-time.After(7 * time.Second):
			case <-ctx.Done():
			}
			return ctx.Err()
		})
		ids := f.IDs(5, func(id string) bool { return f.Partition(id) == 0 })
		for range 20 {
			f.commit(ids...)
		}
		for range 3 {
			pass(75 * time.Second)
			f.Live()[0].Crash()
			f.start(nil)
		}
		pass(time.Hour)
		require.Len(t, p.keys.all(), 100)
		require.Greater(t, len(p.seen.all()), 100, "some ran again")
		require.Empty(t, f.Logs("parked an aggregate"))
		require.Zero(t, f.cells("journal/"))
	})
}
