package saga_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

// In a newer build, the counter's event has changed its shape twice, and its name in between.
type (
	inText struct {
		Amount string `json:"amount"`
	}
	inCents struct {
		Cents int64 `json:"cents"`
	}
)

var (
	addedInText = domain.Evolve(bank.Added, 2, func(old rig.Step) inText { return inText{strconv.FormatInt(old.By, 10)} })
	credited    = domain.Evolve(domain.Rename(addedInText, "credited"), 3, func(old inText) inCents {
		amount, _ := strconv.ParseInt(old.Amount, 10, 64)
		return inCents{100 * amount}
	})
	newerCounters = domain.NewAggregate(bank.Kind,
		domain.Handle(bank.Add, func(_ int64, step rig.Step) (domain.Events, error) { return credited.Of(inCents{step.By}), nil }),
		domain.Apply(credited, func(cents *int64, e inCents) { *cents += e.Cents }))
	newerTotals = saga.NewProjection("bank", "totals", saga.Project(credited, func(rows *saga.Rows[int64], e inCents) error {
		rows.Update("*", func(cents *int64) { *cents += e.Cents })
		return nil
	}))
)

func newerBuild(seen chan<- int64) func(*troupe.Config) {
	return func(c *troupe.Config) {
		c.Aggregates, c.Projections = []domain.Definition{newerCounters}, []saga.AnyProjection{newerTotals}
		c.Sagas = []*saga.Saga{saga.New("bank", "watcher", saga.On(credited, func(_ context.Context, _ *saga.Run, e inCents) error {
			seen <- e.Cents
			return nil
		}))}
	}
}

func TestStoredEventsReachEveryHandlerInTodaysShape(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) { c.SnapshotInterval = 1 }, func(t *testing.T, f *fixture) {
		f.failOn("c", 1, saga.Unrecoverable(errBroken))
		f.commit("c", "c")
		f.awaitParked(1)
		f.Nodes[0].Leave()

		seen := make(chan int64, 3)
		n := f.start(newerBuild(seen))
		n.Must(bank.Add.To("c", rig.Step{By: 5}))
		require.NoError(t, n.Resume(t.Context(), watcher, bank.Kind.Ref("c")))
		assert.Equal(t, []int64{100, 100, 5}, []int64{<-seen, <-seen, <-seen}, "parked commits")

		state, err := troupe.State(t.Context(), n.Node, newerCounters, "c")
		require.NoError(t, err)
		assert.EqualValues(t, 205, state.Value, "a load")
		pass(0)
		assert.EqualValues(t, 205, rowOf(t, n, newerTotals, "*"), "a projection")

		history, err := n.History(t.Context(), bank.Kind.Ref("c"), 0, 10)
		require.NoError(t, err)
		assert.Equal(t, []string{"added", "credited@3"}, []string{history.Commits[0].Events[0].Name, history.Commits[2].Events[0].Name})
		first, err := credited.In(history.Commits[0])
		require.NoError(t, err)
		assert.Equal(t, []inCents{{100}}, first, "the history")
	})
}

func TestAPendingTimerFiresInTodaysShape(t *testing.T) {
	t.Parallel()
	type first struct {
		Number int `json:"number"`
	}
	older := domain.NewTimer[first](clock, "alarm")
	newer := domain.EvolveTimer(older, 2, func(old first) ring { return ring{Label: strconv.Itoa(old.Number)} })
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.Nodes[0].Leave()
		n := f.start(func(c *troupe.Config) {
			c.Aggregates = append(c.Aggregates, domain.NewAggregate(clock,
				domain.Handle(setAlarm, func(_ int, c alarmSetting) (domain.Events, error) { return older.For(c.Key).Set(c.In, first{7}), nil }),
				domain.OnTimer(older, func(int, first) (domain.Events, error) { return nil, errBroken })))
		})
		n.Must(setAlarm.To("c", alarmSetting{In: time.Minute}))
		n.Must(setAlarm.To("c", alarmSetting{In: time.Minute, Key: "cancelled"}))
		n.Leave()

		n = f.start(func(c *troupe.Config) { c.Aggregates = append(c.Aggregates, alarms(newer, nil)) })
		n.Must(setAlarm.To("c", alarmSetting{Key: "cancelled", Cancel: true}))
		pass(2 * time.Minute)
		assert.Equal(t, map[string]int{"7": 1}, f.rings("c"))
	})
}

func TestAnOlderNodeSkipsNoEventOfANewerBuild(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.Nodes[0].Leave()
		n := f.start(func(c *troupe.Config) { newerBuild(nil)(c); c.Sagas = nil })
		n.Must(bank.Add.To("c", rig.Step{By: 5}))
		n.Leave()

		n = f.start(nil)
		assert.Contains(t, f.awaitParked(1).Reason, `this build lacks the event "credited@3"`)
		_, err := n.Send(t.Context(), bank.Add.To("c", rig.Step{By: 1}))
		require.ErrorIs(t, err, domain.ErrFailed)
		n.Leave()

		seen := make(chan int64, 1)
		f.start(newerBuild(seen))
		f.awaitNoneParked() // by itself
		assert.EqualValues(t, 5, <-seen)
	})
}

func TestAMistakeInTheDeclarationsStopsTheStartAndNamesTheCulprit(t *testing.T) {
	t.Parallel()
	same := func(step rig.Step) rig.Step { return step }
	ignore := func(context.Context, *saga.Run, rig.Step) error { return nil }
	gappy := domain.NewEvent[rig.Step](clock, "gappy")
	_, err := troupe.Start(t.Context(), troupe.Config{
		Aggregates: []domain.Definition{newerCounters, domain.NewAggregate(clock,
			domain.Apply(domain.Evolve(gappy, 3, same), func(*int, rig.Step) {}),
			domain.Apply(domain.Rename(domain.Rename(rang, "chimed"), "rang"), func(*int, ring) {}),
			domain.Apply(domain.NewEvent[int](clock, "chimed"), func(*int, int) {}),
			domain.OnTimer(domain.NewTimer[int](clock, "bare"), func(int, int) (domain.Events, error) { return nil, nil }))},
		Sagas: []*saga.Saga{
			saga.New("bank", "stale", saga.On(bank.Added, ignore), saga.On(bank.Added, ignore)),
			saga.New("bank", "totals", saga.On(warehouse.Added, ignore), saga.Calls(bank.Open)),
		},
		Projections: []saga.AnyProjection{newerTotals, saga.NewProjection[chan int]("wow", "Odd").WithRevision(0), nil},
	})
	for _, culprit := range []string{
		`event "gappy": there is a gap in its upcasters: revision 3 follows 1`,
		`event "rang": it has had the name and revision rang before`,
		`event "chimed": is bound twice`,
		`timer "bare": a body is a JSON object`,
		`saga bank/stale: the event "added" has two handlers`,
		`saga bank/stale: it handles bank.counter.added, but its aggregate knows that event as`,
		`saga bank/totals: it handles warehouse.counter.added, which no aggregate`,
		`saga bank/totals: it calls bank.counter.open, which no aggregate`,
		`projection bank/totals@1: its name is declared twice`,
		`"Odd" is not kebab-case`, `"wow" is reserved`, "JSON cannot bring back", "a revision is from 1", "projection 2 is nil",
	} {
		assert.ErrorContains(t, err, culprit)
	}
}
