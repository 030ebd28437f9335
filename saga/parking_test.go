package saga_test

import (
	"context"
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
)

func TestACommitThatKeepsFailingParksItsAggregateAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fail     func() error
		attempts int
	}{
		"by errors":        {func() error { return errBroken }, 5},
		"by panics":        {func() error { panic(errBroken) }, 5},
		"once and for all": {func() error { return saga.Unrecoverable(errBroken) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other := totals("other")
			f := cluster(t, func(c *troupe.Config) { c.Projections = []saga.AnyProjection{other} })
			a, b := f.neighbours()
			f.handle(func(_ context.Context, run *saga.Run, _ rig.Step) error {
				if run.Source.ID == a && run.Version == 2 {
					return c.fail()
				}
				return nil
			})
			f.commit(a, a, a)
			parked := f.awaitParked(2)
			assert.Equal(t, watcher, parked.Subscription)
			assert.Equal(t, bank.Kind.Ref(a), parked.Ref)
			assert.Contains(t, parked.Reason, errBroken.Error())

			f.Nodes[1].Must(bank.Add.To(a, rig.Step{By: 1}).WaitFor(domain.Handled("bank", "other")))
			f.commit(b)
			f.awaitCheckpoint(b)
			assert.Len(t, f.attemptsAt(a), 1+c.attempts)
			assert.Equal(t, []int64{1}, f.handled(b))
			assert.EqualValues(t, 4, rowOf(t, f.Nodes[2], other, a))
			parked.Held = 3
			assert.Equal(t, []domain.Parked{parked}, f.parked())
		})
	}
}

func TestAnAggregateStaysParkedWhereverItsPartitionGoes(t *testing.T) {
	t.Parallel()
	f := cluster(t, func(c *troupe.Config) { c.Subscriptions.SlowRetry, c.Subscriptions.SlowRetries = 20*ms, 2 })
	id, order := f.Roles()
	f.failOn(id, 2, saga.Unrecoverable(errBroken))
	f.commit(id, id, id)
	f.Await("the slow retries", func() bool { p := f.parked(); return len(p) == 1 && p[0].Retries == 2 && !p[0].Resuming })
	parked, attempts := f.parked(), len(f.attemptsAt(id))

	order[0].Leave()
	f.AwaitAgreement()
	f.commit(id)
	f.awaitCheckpoint(id)
	for _, n := range f.Live() {
		n.Crash()
	}
	f.grow(3).commit(id)
	f.awaitCheckpoint(id)
	parked[0].Held = 4
	assert.Equal(t, parked, f.parked())
	assert.EqualValues(t, 2, parked[0].Version)
	assert.Len(t, f.attemptsAt(id), attempts)
}

func TestSlowRetriesDoubleTenTimesAndStartOnOneNode(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) { c.Timeouts.Poll = time.Hour }, func(t *testing.T, f *fixture) {
		f.failOn("c", 1, saga.Unrecoverable(errBroken))
		f.commit("c")
		pass(0)
		f.grow(2) // which take themselves for owners too
		pass(200 * time.Hour)

		pauses := f.pauses()
		require.Len(t, pauses, 10)
		for i, pause := range pauses {
			assert.InDelta(t, (3 * time.Minute << i).Seconds(), pause.Seconds(), 10)
		}
		parked := f.awaitParked(1)
		assert.Equal(t, 10, parked.Retries)
		assert.Zero(t, parked.NextRetry)
	})
}

func TestAResumeHandlesHeldCommitsInOrderAheadOfNewOnes(t *testing.T) {
	t.Parallel()
	for by, c := range map[string]struct {
		operators int
		slowRetry time.Duration
	}{"operators": {3, time.Hour}, "a slow retry": {0, 20 * ms}} {
		t.Run(by, func(t *testing.T) {
			t.Parallel()
			f := cluster(t, func(config *troupe.Config) {
				config.Subscriptions.SlowRetry, config.Subscriptions.SlowRetries = c.slowRetry, 100
			})
			f.failOn("c", 2, saga.Unrecoverable(errBroken))
			const held, all = 600, 700 // more than one page is held
			var want []int64
			for version := range int64(all) {
				want = append(want, version+1)
			}
			for range held {
				f.commit("c")
			}
			f.awaitParked(2)

			f.handle(nil)
			var operators sync.WaitGroup
			for _, n := range f.Nodes[:c.operators] {
				operators.Go(func() {
					if err := n.Resume(t.Context(), watcher, bank.Kind.Ref("c")); err != nil {
						assert.ErrorIs(t, err, saga.ErrNotParked)
					}
				})
			}
			for range all - held {
				f.commit("c")
			}
			operators.Wait()
			f.awaitHandled("c", all)
			f.awaitNoneParked()
			assert.Equal(t, want, f.handled("c"))
		})
	}
}

func TestAResumeThatFailsFurtherOnParksThere(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.failOn("c", 3, errBroken)
		f.commit("c", "c", "c", "c", "c", "c")
		pass(4 * time.Minute)
		require.Equal(t, 1, f.awaitParked(3).Retries)

		f.failOn("c", 5, saga.Unrecoverable(assert.AnError))
		require.NoError(t, f.Nodes[0].Resume(t.Context(), watcher, bank.Kind.Ref("c")))
		parked := f.awaitParked(5)
		assert.Equal(t, assert.AnError.Error(), parked.Reason)
		assert.Equal(t, 1, parked.Retries)

		f.handle(nil)
		require.NoError(t, f.Nodes[0].Resume(t.Context(), watcher, bank.Kind.Ref("c")))
		f.awaitNoneParked()
		assert.Equal(t, []int64{1, 2, 3, 4, 5, 6}, f.handled("c"))
	})
}

func TestASkipDropsOnlyTheCommitThatFailedAndShowsInTheHistory(t *testing.T) {
	t.Parallel()
	f := cluster(t, nil)
	ref, operator := bank.Kind.Ref("c"), f.Order("c", f.Nodes...)[2]
	require.ErrorIs(t, operator.Skip(t.Context(), watcher, ref), saga.ErrNotParked)
	require.ErrorIs(t, operator.Resume(t.Context(), watcher, ref), saga.ErrNotParked)
	require.ErrorContains(t, operator.Skip(t.Context(), "bank/nobody", ref), `no subscription "bank/nobody"`)

	f.handle(func(_ context.Context, run *saga.Run, _ rig.Step) error {
		if run.Version == 1 || run.Version == 3 {
			return saga.Unrecoverable(errBroken)
		}
		return nil
	})
	f.commit("c", "c", "c", "c", "c")
	f.awaitCheckpoint("c")
	assert.EqualValues(t, 5, f.awaitParked(1).Held)
	require.NoError(t, operator.Skip(t.Context(), watcher, ref))
	assert.EqualValues(t, 3, f.awaitParked(3).Held)
	require.NoError(t, operator.SkipAll(t.Context(), watcher, ref))
	assert.Empty(t, f.parked())

	f.commit("c")
	f.awaitHandled("c", 6)
	assert.Equal(t, []int64{2, 6}, f.handled("c"))
	history, err := operator.History(t.Context(), ref, 0, 10)
	require.NoError(t, err)
	for i, commit := range history.Commits {
		dropped := map[int]int64{0: 1, 2: 3}[i]
		if dropped == 0 {
			assert.Empty(t, commit.Skips)
			continue
		}
		require.Len(t, commit.Skips, 1)
		skip := commit.Skips[0]
		assert.WithinDuration(t, time.Now(), skip.Time, time.Minute)
		want := domain.Skip{Subscription: watcher, Code: "wow.subscription.failed", Reason: errBroken.Error(), By: "service bank", Time: skip.Time, Commits: dropped}
		assert.Equal(t, want, skip)
	}
}

func TestAnAggregateThatIsNamedTwiceIsSkippedOnce(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) { c.Timeouts.Poll = 10 * ms }, func(t *testing.T, f *fixture) {
		f.failOn("c", 1, saga.Unrecoverable(errBroken))
		f.commit("c", "c", "c")
		ref := f.awaitParked(1).Ref
		pass(2 * time.Second)
		var answered atomic.Bool
		f.Nodes[0].Store.Intercept(func(_ context.Context, method string, call func() error) error {
			err := call()
			if method == "Swap" && !answered.Swap(true) {
				time.Sleep(time.Second) // meanwhile the next commit is parked
			}
			return err
		})
		require.NoError(t, f.Nodes[0].Skip(t.Context(), watcher, ref, ref))
		pass(time.Second)
		assert.EqualValues(t, 2, f.parked()[0].Version)
	})
}

func TestASkipDuringAResumeChangesNothing(t *testing.T) {
	t.Parallel()
	f := cluster(t, nil)
	f.failOn("c", 1, saga.Unrecoverable(errBroken))
	f.commit("c", "c")
	f.awaitParked(1)
	release := f.blockOn("c")
	require.NoError(t, f.Nodes[0].Resume(t.Context(), watcher, bank.Kind.Ref("c")))
	for _, n := range f.Nodes {
		require.ErrorIs(t, n.Skip(t.Context(), watcher, bank.Kind.Ref("c")), saga.ErrResuming)
	}
	release()
	f.awaitHandled("c", 2) // which follows as a new commit, if it was not stored as held yet
	f.awaitNoneParked()
	assert.Equal(t, []int64{1, 2}, f.handled("c"))
}

func TestAWaitEndsAtAParkedHop(t *testing.T) {
	t.Parallel()
	f := cluster(t, nil)
	f.failOn("c", 1, errBroken)
	for i, n := range f.Nodes { // the first is parked while it waits, and the others are so already
		request := bank.Add.To("c", rig.Step{By: 1}).WithRequestID(n.Name).WaitFor(domain.Handled("bank", "watcher"))
		for range 2 {
			result, err := n.Send(f.Within(time.Minute), request)
			require.ErrorIs(t, err, domain.ErrParked)
			require.NotContains(t, err.Error(), errBroken.Error())
			assert.EqualValues(t, i+1, result.Version)
		}
	}
	assert.EqualValues(t, 3, f.Nodes[0].Total("c"))
}

func TestAClientIsToldOfParkingOnlyOnceAnOperatorCanSeeIt(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.failOn("c", 1, saga.Unrecoverable(errBroken))
		f.Nodes[0].Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Swap" {
				time.Sleep(100 * time.Millisecond)
			}
			return call()
		})
		_, err := f.Nodes[0].Send(t.Context(), bank.Add.To("c", rig.Step{By: 1}).WaitFor(domain.Handled("bank", "watcher")))
		require.ErrorIs(t, err, domain.ErrParked)
		assert.Len(t, f.parked(), 1)
	})
}

func TestARepeatedWaitEndsWhenTheOriginalCommitIsHandled(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		release := f.blockOn("c")
		request := bank.Add.To("c", rig.Step{By: 1}).WithRequestID("r").WaitFor(domain.Handled("bank", "watcher"))
		_, err := f.Nodes[0].Send(t.Context(), request)
		require.ErrorIs(t, err, domain.ErrWaitTimeout)

		time.AfterFunc(3*time.Second, release)
		for _, waits := range []bool{true, false} {
			began := time.Now()
			result := f.Nodes[0].Must(request)
			assert.Equal(t, domain.Handled("bank", "watcher"), result.Hop)
			assert.True(t, result.Duplicate)
			assert.Equal(t, waits, time.Since(began) >= 3*time.Second)
			assert.Equal(t, waits, time.Since(began) > 0)
		}
	})
}

func TestAWaitEndsWhenTheOwnerHandlesAStandInsCommit(t *testing.T) {
	t.Parallel()
	f := cluster(t, nil)
	id, order := f.Roles()
	// This node is cut off from the others' commands, and runs the saga nowhere.
	standIn := f.start(func(c *troupe.Config) {
		rig.Alone(c)
		c.Sagas = []*saga.Saga{saga.New("bank", "watcher", saga.On(bank.Added, func(ctx context.Context, _ *saga.Run, _ rig.Step) error {
			<-ctx.Done()
			return ctx.Err()
		}))}
	})
	result := standIn.Must(bank.Add.To(id, rig.Step{By: 1}).WaitFor(domain.Handled("bank", "watcher")))
	assert.Equal(t, domain.Handled("bank", "watcher"), result.Hop)
	assert.Equal(t, order[0].Name, f.attemptsAt(id)[0].node)
}

func TestOperatorsResumeAndSkipManyAggregatesAtOnce(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.handle(func(context.Context, *saga.Run, rig.Step) error { return saga.Unrecoverable(errBroken) })
		ids := f.IDs(40, func(id string) bool { return f.Partition(id) < 2 })
		f.commit(ids...)
		f.Await("all to be parked", func() bool { return len(f.parked()) == len(ids) })

		f.handle(nil)
		var refs [2][]domain.Ref
		for i, id := range ids {
			refs[i%2] = append(refs[i%2], bank.Kind.Ref(id))
		}
		require.NoError(t, f.Nodes[0].Skip(t.Context(), watcher, refs[0]...))
		require.NoError(t, f.Nodes[0].Resume(t.Context(), watcher, refs[1]...))
		f.awaitNoneParked()
		for i, id := range ids {
			assert.Len(t, f.handled(id), i%2, id)
		}
	})
}

func TestAResumeEndsThoughItsAggregateStaysBusy(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.failOn("c", 1, saga.Unrecoverable(errBroken))
		f.commit("c", "c")
		f.awaitParked(1)

		f.handle(func(ctx context.Context, _ *saga.Run, _ rig.Step) error {
			_, err := f.Nodes[0].Send(ctx, bank.Add.To("c", rig.Step{By: 1}))
			time.Sleep(time.Second)
			return err
		})
		require.NoError(t, f.Nodes[0].Resume(t.Context(), watcher, bank.Kind.Ref("c")))
		pass(10 * time.Second)
		assert.Empty(t, f.parked())
		f.handle(nil)
		pass(10 * time.Second)
		assert.Len(t, f.handled("c"), len(f.Log("c")))
	})
}
