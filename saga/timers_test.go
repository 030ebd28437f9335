package saga_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// alarmSetting sets an alarm, or with Cancel cancels it. With Count it sets that
// many, under keys of their own.
type alarmSetting struct {
	In     time.Duration `json:"in"`
	At     time.Time     `json:"at"`
	Key    string        `json:"key"`
	Count  int           `json:"count"`
	Cancel bool          `json:"cancel"`
	Ring   ring          `json:"ring"`
}

// ring is the body of an alarm. It says how often to ring again, a minute apart.
type ring struct {
	Label string `json:"label"`
	Again int    `json:"again"`
}

var (
	clock    = domain.Kind{Context: "bank", Name: "clock"}
	setAlarm = domain.NewCommand[alarmSetting](clock, "set", domain.MayCreate)
	alarm    = domain.NewTimer[ring](clock, "alarm")
	rang     = domain.NewEvent[ring](clock, "rang")
	errMuted = domain.NewRejection(clock, "muted")
)

// alarms counts its rings by label. Before, if not nil, may fail or reject one.
func alarms(timer domain.Timer[ring], before func(ring) error) *domain.Aggregate[map[string]int] {
	return domain.NewAggregate(clock,
		domain.Handle(setAlarm, func(_ map[string]int, c alarmSetting) (events domain.Events, _ error) {
			for i := range c.Count {
				events = append(events, timer.For(fmt.Sprint(i)).SetAt(c.At, c.Ring)...)
			}
			switch {
			case c.Count > 0:
				return events, nil
			case c.Cancel:
				return timer.For(c.Key).Cancel(), nil
			}
			return timer.For(c.Key).Set(time.Hour, ring{Label: "replaced at once"}).And(timer.For(c.Key).Set(c.In, c.Ring)), nil
		}),
		domain.OnTimer(timer, func(_ map[string]int, r ring) (domain.Events, error) {
			if before != nil {
				if err := before(r); err != nil {
					return nil, err
				}
			}
			if r.Again > 0 {
				return rang.Of(r).And(timer.Set(time.Minute, ring{r.Label, r.Again - 1})), nil
			}
			return rang.Of(r), nil
		}),
		domain.Apply(rang, func(rings *map[string]int, r ring) {
			if *rings == nil {
				*rings = map[string]int{}
			}
			(*rings)[r.Label]++
		}),
	)
}

func withAlarms(before func(ring) error) func(*troupe.Config) {
	return func(c *troupe.Config) { c.Aggregates = append(c.Aggregates, alarms(alarm, before)) }
}

func (f *fixture) rings(id string) map[string]int {
	f.T.Helper()
	state, err := troupe.State(f.T.Context(), f.Live()[0].Node, alarms(alarm, nil), id)
	require.NoError(f.T, err)
	return state.Value
}

func TestOnlyTheLiveSettingOfATimerFiresAndNeverEarly(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) { withAlarms(nil)(c); c.SnapshotInterval = 2 }, func(t *testing.T, f *fixture) {
		for _, setting := range []alarmSetting{
			{In: 10 * ms, Key: "soon", Ring: ring{Label: "soon"}},
			{In: time.Minute, Ring: ring{Label: "replaced"}},
			{In: time.Minute, Key: "a", Ring: ring{Label: "kept"}},
			{In: time.Minute, Key: "b", Ring: ring{Label: "cancelled"}},
			{In: 2 * time.Minute, Ring: ring{Label: "replacement"}},
		} {
			f.Nodes[0].Must(setAlarm.To("c", setting))
		}
		pass(9 * ms)
		assert.Empty(t, f.rings("c"))
		pass(2 * ms)
		assert.Equal(t, map[string]int{"soon": 1}, f.rings("c"))

		pass(5 * time.Second)
		version := f.Nodes[0].Must(setAlarm.To("c", alarmSetting{Key: "b", Cancel: true})).Version
		assert.Equal(t, version, f.Nodes[0].Must(setAlarm.To("c", alarmSetting{Key: "b", Cancel: true})).Version)
		f.Nodes[0].Crash()
		f.start(nil)
		pass(time.Minute)
		assert.Equal(t, map[string]int{"soon": 1, "kept": 1}, f.rings("c"))
		pass(2 * time.Hour)
		assert.Equal(t, map[string]int{"soon": 1, "kept": 1, "replacement": 1}, f.rings("c"))
		assert.Zero(t, f.cells("timer/"))

		_, err := f.Live()[0].Send(t.Context(), setAlarm.To("c", alarmSetting{Key: "a/b"}))
		require.ErrorContains(t, err, "a key of the timer alarm")
	})
}

func TestATimerStartsANewCountAndKeepsItsChain(t *testing.T) {
	t.Parallel()
	bubble(t, withAlarms(nil), func(t *testing.T, f *fixture) {
		first := f.Nodes[0].Must(setAlarm.To("c", alarmSetting{In: time.Minute, Ring: ring{"tick", 99}}))
		pass(2 * time.Hour)
		assert.Equal(t, map[string]int{"tick": 100}, f.rings("c"))

		history, err := f.Nodes[0].History(t.Context(), clock.Ref("c"), 0, 1000)
		require.NoError(t, err)
		last := history.Commits[100]
		assert.Equal(t, domain.Origin{CorrelationID: first.CommandID, CausationID: "bank.clock/(0)/c@100"}, last.Origin)
		assert.Equal(t, "wow:timer/100/alarm", last.RequestID)
	})
}

func TestARejectionUsesATimerUpAndAFailureParksIt(t *testing.T) {
	t.Parallel()
	var fixed atomic.Bool
	before := func(r ring) error {
		switch {
		case r.Label == "muted":
			return errMuted
		case r.Label == "broken" && !fixed.Load():
			return errBroken
		}
		return nil
	}
	bubble(t, withAlarms(before), func(t *testing.T, f *fixture) {
		n := f.Nodes[0]
		n.Must(setAlarm.To("m", alarmSetting{In: time.Second, Ring: ring{Label: "muted"}}))
		for _, setting := range []alarmSetting{
			{In: 20 * time.Second, Key: "1", Ring: ring{Label: "held"}},
			{In: time.Hour, Key: "2", Ring: ring{Label: "later"}},
			{In: time.Second, Key: "3", Ring: ring{Label: "broken"}},
		} {
			n.Must(setAlarm.To("c", setting))
		}
		pass(time.Minute)
		assert.Len(t, f.Records(f.Store, clock.Ref("m")), 2)
		assert.EqualValues(t, 1, n.Must(setAlarm.To("m", alarmSetting{Cancel: true})).Version, "nothing is left to cancel")

		parked := f.awaitParked(3)
		assert.Equal(t, "wow/timers", parked.Subscription)
		assert.Empty(t, f.rings("c"))
		fixed.Store(true)
		require.NoError(t, n.Resume(t.Context(), parked.Subscription, parked.Ref))
		f.awaitNoneParked()
		assert.Equal(t, map[string]int{"broken": 1, "held": 1}, f.rings("c"))
		pass(time.Hour)
		assert.Equal(t, map[string]int{"broken": 1, "held": 1, "later": 1}, f.rings("c"))
	})
}

// inParallel calls f for each number below count.
func inParallel(count int, f func(i int)) {
	var workers sync.WaitGroup
	for worker := range 32 {
		workers.Go(func() {
			for i := worker; i < count; i += 32 {
				f(i)
			}
		})
	}
	workers.Wait()
}

func TestEachLiveTimerActsOnceThoughItsOwnerIsKilledAsTheyFallDue(t *testing.T) {
	t.Parallel()
	var fired atomic.Int64
	var killed chan struct{}
	bubble(t, withAlarms(func(ring) error {
		if fired.Add(1) > 200 {
			<-killed
		}
		return nil
	}), func(t *testing.T, f *fixture) {
		const timers = 1000
		killed = make(chan struct{})
		n := f.Nodes[0]
		inParallel(timers, func(i int) {
			n.Must(setAlarm.To(fmt.Sprint(i), alarmSetting{In: time.Minute + time.Duration(i%10)*ms}))
		})
		pass(time.Minute - ms) // so late that the cancellations are not in the timers' cells yet
		inParallel(timers/2, func(i int) { n.Must(setAlarm.To(fmt.Sprint(2*i), alarmSetting{Cancel: true})) })
		pass(20 * ms)
		n.Crash()
		require.InDelta(t, 250, fired.Load(), 50)
		close(killed)

		f.grow(2) // rivals, for good measure
		pass(10 * time.Minute)
		for i := range timers {
			require.Len(t, f.rings(fmt.Sprint(i)), i%2, i)
			require.Len(t, f.Records(f.Store, clock.Ref(fmt.Sprint(i))), 2, i)
		}
		assert.Zero(t, f.cells("timer/"))
	})
}

func TestCommandsAreServedDuringABacklogOfOverdueTimers(t *testing.T) {
	t.Parallel()
	const aggregates, each = 1000, 100
	var fired atomic.Int64
	f := newFixture(t, func(c *troupe.Config) {
		c.Sagas = nil
		withAlarms(func(ring) error {
			fired.Add(1)
			return nil
		})(c)
	})
	// This node stores the timers, and cannot open the index that would fire them.
	var started atomic.Bool
	n := f.start(func(c *troupe.Config) {
		c.Store.(*rig.Store).Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Cells" && started.Load() {
				return errBroken
			}
			return call()
		})
	})
	started.Store(true)
	inParallel(aggregates, func(i int) { n.Must(setAlarm.To(fmt.Sprint(i), alarmSetting{At: time.Unix(1, 0), Count: each})) })
	n.Crash()

	n = f.start(nil)
	f.Await("the backlog to start firing", func() bool { return fired.Load() > 1000 })
	for i := range 100 {
		n.Must(bank.Add.To(fmt.Sprint("c", i), rig.Step{By: 1}))
	}
	assert.Less(t, fired.Load(), int64(aggregates*each), "a hundred commands in a row got through before the backlog did")
}

func TestHeldTimersAreResumedInTheOrderOfTheirTimesAndSkippedOneByOneOrAll(t *testing.T) {
	t.Parallel()
	var fixed atomic.Bool
	bubble(t, withAlarms(func(ring) error {
		if !fixed.Load() {
			return saga.Unrecoverable(errBroken)
		}
		return nil
	}), func(t *testing.T, f *fixture) {
		n := f.Nodes[0]
		for _, id := range []string{"resumed", "skipped", "all skipped"} {
			for _, in := range []time.Duration{30 * time.Second, time.Hour, 10 * time.Second, 20 * time.Second} {
				n.Must(setAlarm.To(id, alarmSetting{In: in, Key: in.String(), Ring: ring{Label: in.String()}}))
			}
		}
		pass(time.Minute)
		fixed.Store(true)
		require.NoError(t, n.Skip(t.Context(), "wow/timers", clock.Ref("skipped")))
		require.NoError(t, n.SkipAll(t.Context(), "wow/timers", clock.Ref("all skipped")))
		require.NoError(t, n.Resume(t.Context(), "wow/timers", clock.Ref("resumed")))
		pass(2 * time.Hour)

		var fired []string
		for _, record := range f.Records(f.Store, clock.Ref("resumed"))[4:] {
			fired = append(fired, record.RequestID)
		}
		assert.Equal(t, []string{"wow:timer/3/alarm/10s", "wow:timer/4/alarm/20s", "wow:timer/1/alarm/30s", "wow:timer/2/alarm/1h0m0s"}, fired)
		assert.Equal(t, map[string]int{"20s": 1, "30s": 1, "1h0m0s": 1}, f.rings("skipped"))
		assert.Equal(t, map[string]int{"1h0m0s": 1}, f.rings("all skipped"))

		history, err := n.History(t.Context(), clock.Ref("skipped"), 0, 10)
		require.NoError(t, err)
		require.Len(t, history.Commits[2].Skips, 1)
		assert.Equal(t, "alarm/10s", history.Commits[2].Skips[0].Timer)
	})
}

func TestALostSettingDoesNotFireTheOneThatTakesItsVersion(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		database := lossy.New(store.DefaultPartitions)
		f := newFixture(t, func(c *troupe.Config) { rig.Portless(c); withAlarms(nil)(c) })
		f.Store = database
		n, arrive := f.start(nil), make(chan struct{})
		replicated := database.Writes()
		n.Must(setAlarm.To("c", alarmSetting{In: 10 * ms, Ring: ring{Label: "lost"}}))
		n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Append" {
				<-arrive
			}
			return call()
		})
		pass(20 * ms) // the firing is on its way to the store

		database.LoseAfter(replicated)
		f.start(nil).Must(setAlarm.To("c", alarmSetting{In: 10 * time.Second, Ring: ring{Label: "kept"}}))
		close(arrive)

		pass(9 * time.Second)
		assert.Empty(t, f.rings("c"))
		pass(2 * time.Second)
		assert.Equal(t, map[string]int{"kept": 1}, f.rings("c"))
	})
}
