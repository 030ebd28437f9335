package actor_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/actor"
)

func spawnAlarmed(t *testing.T, ring func(*tally)) *actor.Ref[tally] {
	t.Helper()
	ref := spawn(t, new(tally))
	ref.Do(func(state *tally) { state.alarm = actor.NewAlarm(ref, ring) })
	return ref
}

func ringIn(d time.Duration) func(*tally) {
	return func(state *tally) { state.alarm.RingBy(time.Now().Add(d)) }
}

func TestAlarmRingsOnceAtItsEarliestSetting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ref := spawnAlarmed(t, raise)
		for _, d := range []time.Duration{time.Hour, time.Minute, 2 * time.Minute} {
			ref.Do(ringIn(d))
		}
		elapse(time.Minute - 1)
		require.Zero(t, ask(t, ref, count))
		elapse(1)
		require.Equal(t, 1, ask(t, ref, count))
		elapse(2 * time.Hour)
		require.Equal(t, 1, ask(t, ref, count))
	})
}

func TestAlarmSetForTheZeroTimeRingsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ref := spawnAlarmed(t, raise)
		ref.Do(func(state *tally) { state.alarm.RingBy(time.Time{}) })
		elapse(1)
		require.Equal(t, 1, ask(t, ref, count))
	})
}

func TestAlarmIgnoresTheQueuedTickOfAStoppedSetting(t *testing.T) {
	for rings, next := range []func(*tally){func(*tally) {}, ringIn(time.Hour)} {
		synctest.Test(t, func(t *testing.T) {
			ref := spawnAlarmed(t, raise)
			ref.Do(ringIn(time.Second))
			release := block(ref)
			ref.Do(func(state *tally) { state.alarm.Stop() })
			ref.Do(next)
			elapse(time.Second)
			release()

			require.Zero(t, ask(t, ref, count))
			elapse(time.Hour)
			require.Equal(t, rings, ask(t, ref, count))
		})
	}
}

func TestAlarmsAndAsksDoNotRace(t *testing.T) {
	const rings = 200
	rung := make(chan struct{})
	ref := spawnAlarmed(t, func(state *tally) {
		if raise(state); state.count == rings {
			close(rung)
		}
	})
	var asking sync.WaitGroup
	for range 4 {
		asking.Go(func() {
			for !isClosed(rung) {
				ask(t, ref, func(state *tally) int {
					ringIn(time.Microsecond)(state)
					return state.count
				})
			}
		})
	}
	asking.Wait()
	require.GreaterOrEqual(t, ask(t, ref, count), rings)
}
