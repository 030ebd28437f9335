package troupetest

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// witness is a test that keeps its failure, instead of failing.
type witness struct {
	testing.TB
	failure string
}

func (w *witness) Fatal(args ...any) { w.Fatalf("%s", fmt.Sprint(args...)) }

func (w *witness) Fatalf(format string, args ...any) {
	w.failure = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestAScenarioThatIsWrongFailsAndSaysHow(t *testing.T) {
	bank, far := rig.NewCounter("bank"), rig.NewCounter("far")
	one, two := rig.Step{By: 1}, rig.Step{By: 2}
	var during func() // is called by a decide function
	add := func(_ rig.Count, step rig.Step) (domain.Events, error) {
		if step.Text == "call" {
			during()
		}
		return bank.Added.Of(step), nil
	}
	counters := domain.NewAggregate(bank.Kind,
		domain.Handle(bank.Add, add), domain.Handle(bank.Bump, add),
		domain.Apply(bank.Added, func(count *rig.Count, step rig.Step) {
			if count.Total += step.By; step.Text == "today" {
				count.Text = time.Now().Format(time.DateOnly)
			}
		}))
	last := saga.NewProjection("bank", "last", saga.Project(bank.Added, func(rows *saga.Rows[rig.Step], step rig.Step) error {
		rows.Put("last", step)
		return nil
	}))
	relay := saga.New("bank", "relay", saga.Calls(far.Add), saga.On(bank.Added, func(_ context.Context, run *saga.Run, step rig.Step) error {
		if run.Source.ID == "relayed" {
			run.Then(far.Add.To("x y", step))
		}
		return nil
	}))
	config := troupe.Config{Aggregates: []domain.Definition{counters}, Sagas: []*saga.Saga{relay}, Projections: []saga.AnyProjection{last}}

	for want, scenario := range map[string]func(*Scenario){
		`the events of c \(-want \+got\):(?s).*-.*2.*\+.*1`: func(s *Scenario) { s.When(bank.Add.To("c", one)).Then("c", bank.Added.Of(two)) },
		`the events of c (?s).*added`:                       func(s *Scenario) { s.When(bank.Add.To("c", one)).Then("c", nil) },
		`did not succeed: wow.aggregate.not-found`:          func(s *Scenario) { s.When(bank.Bump.To("c", one)) },
		`should end with bank.counter.negative`:             func(s *Scenario) { s.When(bank.Add.To("c", one)).ThenRejected(bank.ErrNegative) },
		`the state (?s).*total`:                             func(s *Scenario) { ThenState(s.Given("c", bank.Added.Of(one)), counters, "c", rig.Count{}) },
		`the rows (?s).*last`:                               func(s *Scenario) { ThenRows(s.WhenEvents("c", bank.Added.Of(one)), last, nil) },
		`has parked .*no stub for /far/counter/x y/add`:     func(s *Scenario) { s.When(bank.Add.To("relayed", one)) },
		`should have parked c`:                              func(s *Scenario) { s.When(bank.Add.To("c", one)).ThenParked("bank/relay", "c", "") },
		`Given must come before`:                            func(s *Scenario) { s.When(bank.Add.To("c", one)).Given("c", bank.Added.Of(one)) },
		`has no aggregate far.counter`:                      func(s *Scenario) { s.Given("c", far.Added.Of(one)) },
		`counter/\(0\)/c: applying the event "added" gave different states`: func(s *Scenario) {
			s.When(bank.Add.To("c", rig.Step{Text: "today"}))
		},
		`deciding add waited for \ds; does it call the node`: func(s *Scenario) {
			during = func() { _, _ = s.Node().Send(context.Background(), bank.Add.To("other", one)) }
			s.When(bank.Add.To("c", rig.Step{Text: "call"}))
		},
		`deciding add waited for 1ms`: func(s *Scenario) {
			during = func() {
				ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
				defer cancel()
				_, _ = troupe.State(ctx, s.Node(), counters, "other")
			}
			s.When(bank.Add.To("c", rig.Step{Text: "call"}))
		},
		`the calls (?s).*-.*2.*\+.*1`: func(s *Scenario) {
			Stub(s, far.Add, nil)
			s.When(bank.Add.To("relayed", one)).ThenCalls(far.Add.To("x y", two))
		},
		`^$`: func(s *Scenario) {
			Stub(s, far.Add, nil)
			s.Given("relayed", bank.Added.Of(two)).When(bank.Add.To("relayed", one)).ThenCalls(far.Add.To("x y", one))
			ThenState(s, counters, "relayed", rig.Count{Total: 3})
		},
	} {
		t.Run(want, func(t *testing.T) { assert.Regexp(t, want, failureOf(t, config, scenario)) })
	}
}

// failureOf returns what a scenario fails with, or "" if it passes.
func failureOf(t *testing.T, config troupe.Config, scenario func(*Scenario)) (failure string) {
	synctest.Test(t, func(t *testing.T) {
		w, ended := &witness{TB: t}, make(chan struct{})
		go func() {
			defer close(ended)
			play(w, new(socketWatch), config, scenario)
		}()
		<-ended
		failure = w.failure
	})
	return failure
}

func TestAScenarioFindsMistakesWithAMap(t *testing.T) {
	type stock map[string]int
	kind := domain.Kind{Context: "shop", Name: "stock"}
	fill, filled := domain.NewCommand[rig.Step](kind, "fill", domain.MayCreate), domain.NewEvent[rig.Step](kind, "filled")
	config := troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(kind,
		domain.Handle(fill, func(s stock, step rig.Step) (domain.Events, error) {
			if step.Fault == "in decide" {
				delete(s, "tea") // which the event then covers up
			}
			return filled.Of(step), nil
		}),
		domain.Apply(filled, func(s *stock, step rig.Step) {
			before := *s
			*s = stock{"tea": 1, "jam": 2, "egg": 3}
			for name := range before {
				if step.Fault == "in apply" {
					(*s)[name]++
					break
				}
			}
		}),
	)}}

	for fault, want := range map[string]string{
		"":          `^$`,
		"in decide": `the decide function of fill changed the state`,
		"in apply":  `applying the event "filled" gave different states`,
	} {
		assert.Regexp(t, want, failureOf(t, config, func(s *Scenario) {
			s.When(fill.To("s", rig.Step{})).When(fill.To("s", rig.Step{Fault: fault}))
		}))
	}
}

func TestARepeatingTimerKeepsItsPaceAsTheClockAdvances(t *testing.T) {
	type none struct{}
	kind := domain.Kind{Context: "bank", Name: "clock"}
	wind, tick := domain.NewCommand[none](kind, "wind", domain.Creates), domain.NewTimer[none](kind, "tick")
	ticked := domain.NewEvent[none](kind, "ticked")
	next := func(int, none) (domain.Events, error) {
		return ticked.Of(none{}).And(tick.Set(time.Minute, none{})), nil
	}
	clocks := domain.NewAggregate(kind, domain.Handle(wind, next), domain.OnTimer(tick, next),
		domain.Apply(ticked, func(ticks *int, _ none) { *ticks++ }))

	Run(t, troupe.Config{Aggregates: []domain.Definition{clocks}}, func(s *Scenario) {
		ThenState(s.When(wind.To("c", none{})).Advance(time.Hour), clocks, "c", 61)
	})
}

func TestAScenarioTakesNilForEmptyButNotForAPointer(t *testing.T) {
	type edit struct {
		Tags []string
		Cash *struct{} `json:",omitempty"`
	}
	kind := domain.Kind{Context: "crm", Name: "profile"}
	change, changed := domain.NewCommand[edit](kind, "change", domain.MayCreate), domain.NewEvent[edit](kind, "changed")
	profiles := domain.NewAggregate(kind,
		domain.Handle(change, func(_, c edit) (domain.Events, error) { return changed.Of(c), nil }),
		domain.Apply(changed, func(state *edit, e edit) { *state = e }))
	failure := func(sent, want edit) string {
		return failureOf(t, troupe.Config{Aggregates: []domain.Definition{profiles}}, func(s *Scenario) {
			ThenState(s.When(change.To("p", sent)).Then("p", changed.Of(want)), profiles, "p", want)
		})
	}
	assert.Empty(t, failure(edit{}, edit{Tags: []string{}}))
	assert.Empty(t, failure(edit{Tags: []string{}}, edit{}))
	assert.Contains(t, failure(edit{}, edit{Cash: &struct{}{}}), "Cash")
}
