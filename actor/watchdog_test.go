package actor_test

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/actor"
)

// calling is work that makes one call after another, and counts those that it gets past.
func calling(passed *int, calls map[string]func(), names ...string) func(*actor.Watch[string]) {
	return func(watch *actor.Watch[string]) {
		for _, name := range names {
			if watch.Enter(name) != nil {
				return
			}
			calls[name]()
			watch.Leave()
			*passed++
		}
	}
}

func TestWatchdogTimesEachCallAndNotTheWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		passed := 0
		_, why := actor.NewWatchdog[string](5 * time.Second).Run(calling(&passed, map[string]func(){"slow": func() { time.Sleep(4 * time.Second) }}, "slow", "slow", "slow"))
		require.NoError(t, why)
		assert.Equal(t, 3, passed)
	})
}

func TestCallThatIsLeftBehindGoesNoFurtherAndIsRefusedUntilItEnds(t *testing.T) {
	for name, end := range map[string]func(){"by returning": func() {}, "with its goroutine": runtime.Goexit} {
		synctest.Test(t, func(t *testing.T) {
			dog, release, passed, began := actor.NewWatchdog[string](5*time.Second), make(chan struct{}), 0, time.Now()
			calls := map[string]func(){"quick": func() {}, "stuck": func() { <-release; end() }}
			culprit, why := dog.Run(calling(&passed, calls, "quick", "stuck", "quick"))
			require.ErrorIs(t, why, actor.ErrOverdue)
			assert.Equal(t, "stuck", culprit)
			assert.Equal(t, 6*time.Second, time.Since(began))

			mayEnter := func(call string) (may bool) {
				_, _ = dog.Run(func(watch *actor.Watch[string]) {
					if may = watch.Enter(call) == nil; may {
						watch.Leave()
					}
				})
				return may
			}
			assert.False(t, mayEnter("stuck"), name)
			assert.True(t, mayEnter("quick"), name)
			close(release)
			synctest.Wait()
			assert.True(t, mayEnter("stuck"), name)
			assert.Equal(t, 1, passed, name)
		})
	}
}

func TestCallThatEndsItsGoroutineIsNamedAtOnce(t *testing.T) {
	culprit, why := actor.NewWatchdog[string](time.Hour).Run(calling(new(int), map[string]func(){"exit": runtime.Goexit}, "exit"))
	require.ErrorIs(t, why, actor.ErrExited)
	assert.Equal(t, "exit", culprit)
}
