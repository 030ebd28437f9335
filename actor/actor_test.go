package actor_test

import (
	"context"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/base/async"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// tally has no lock, so the race detector notices any access from outside its actor.
type tally struct {
	count int
	alarm *actor.Alarm[tally]
}

func raise(state *tally) { state.count++ }

func count(state *tally) int { return state.count }

func spawn[A any](t *testing.T, state *A) *actor.Ref[A] {
	t.Helper()
	ref := actor.Spawn(actor.NewSystem(slog.New(slog.DiscardHandler)), "test", state)
	t.Cleanup(func() {
		ref.Stop()
		<-ref.Stopped()
	})
	return ref
}

func ask[A, R any](t *testing.T, ref *actor.Ref[A], question func(*A) R) (answer R) {
	t.Helper()
	asked := false
	ref.Call(func(state *A) { answer, asked = question(state), true })
	assert.True(t, asked)
	return answer
}

// block keeps an actor busy until release is called.
func block(ref *actor.Ref[tally]) (release func()) {
	released := make(chan struct{})
	ref.Do(func(*tally) { <-released })
	return func() { close(released) }
}

// elapse moves a bubble's clock, and lets all that falls due run.
func elapse(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}

func TestEachSendersMessagesArriveInOrder(t *testing.T) {
	const senders, messages = 4, 1000
	type next [senders]int
	ref := spawn(t, new(next))
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for i := range messages {
				ref.Do(func(n *next) {
					if n[sender] == i {
						n[sender]++
					}
				})
			}
		})
	}
	sending.Wait()
	require.Equal(t, next{messages, messages, messages, messages}, ask(t, ref, func(n *next) next { return *n }))
}

func TestCallReturnsAfterAPanicAndRunsNothingOnAStoppedActor(t *testing.T) {
	var state tally
	ref := spawn(t, &state)
	ref.Call(func(state *tally) {
		raise(state)
		panic("bad call")
	})
	ref.Stop()
	ref.Call(raise) // while it stops
	ref.Call(raise)
	require.Equal(t, 1, state.count)
}

func TestStopHandlesAllThatIsQueuedHoweverLongItTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var state tally
		ref := spawn(t, &state)
		release := block(ref)
		for range 1000 {
			ref.Do(raise)
		}
		ref.Stop()
		ref.Do(raise)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		start := time.Now()

		require.ErrorIs(t, async.Await(ctx, ref.Stopped()), context.DeadlineExceeded)
		require.Equal(t, time.Hour, time.Since(start))

		release()
		<-ref.Stopped()
		require.Equal(t, 1000, state.count)
		require.NoError(t, async.Await(ctx, ref.Stopped()), "done wins over an ended context")
	})
}

func TestActorKeepsItsStateThroughAThousandPanics(t *testing.T) {
	ref := spawn(t, new(tally))
	for range 1000 {
		ref.Do(func(state *tally) {
			raise(state)
			panic("bad message")
		})
	}
	require.Equal(t, 1000, ask(t, ref, count))
}

func TestAbandonedActorCountsAsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ref, release := spawn(t, new(tally)), make(chan struct{})
		defer close(release)
		ref.Do(func(*tally) { <-release; runtime.Goexit() })
		synctest.Wait()
		ref.Abandon()
		require.True(t, isClosed(ref.Stopped()))
		ref.Call(func(*tally) { t.Error("an abandoned actor got a message") })
	})
}

func TestBatchIsOneMessageForAllThatGathers(t *testing.T) {
	ref := spawn(t, new(tally))
	var got [][]int
	batch := actor.NewBatch(ref, func(_ *tally, items []int) { got = append(got, slices.Clone(items)) })
	release := block(ref)
	batch.Add(1)
	batch.Add(2, 3)
	release()
	ask(t, ref, count)
	batch.Add(4)
	ask(t, ref, count)
	require.Equal(t, [][]int{{1, 2, 3}, {4}}, got)
}

func TestLimitBoundsAMailboxUnderHundredfoldOverload(t *testing.T) {
	const room, senders, size = 100, 4, 10
	for _, limit := range []*async.Limit{async.NewLimit(room, math.MaxInt64), async.NewLimit(math.MaxInt, room*size)} {
		ref := spawn(t, new(tally))
		release := block(ref)
		var refused atomic.Int64
		var sending sync.WaitGroup
		for range senders {
			sending.Go(func() {
				for range 100 * room / senders {
					if !limit.Acquire(size) {
						refused.Add(1)
						continue
					}
					ref.Do(func(state *tally) { raise(state); limit.Release(size) })
				}
			})
		}
		sending.Wait()
		release()
		<-limit.Close()

		require.Equal(t, room, ask(t, ref, count))
		require.EqualValues(t, 99*room, refused.Load())
	}
}
