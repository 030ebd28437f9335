package troupetest

import (
	"fmt"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
)

// timedAggregate tells its scenario of a decide or apply function that waits.
//
// In a bubble the clock moves only while everything is blocked, so a function that takes any time has waited.
// One that sends a command or reads a state always does, since it holds up the only owner that could answer it.
type timedAggregate struct {
	domain.Definition
	scenario *Scenario
}

func (s *Scenario) timed(aggregates []domain.Definition) (timed []domain.Definition) {
	for _, aggregate := range aggregates {
		if aggregate != nil { // the start reports a nil one
			aggregate = timedAggregate{aggregate, s}
		}
		timed = append(timed, aggregate)
	}
	return timed
}

// Model implements [domain.Definition].
func (a timedAggregate) Model() (*model.Aggregate, error) {
	declared, err := a.Definition.Model()
	timed := *declared
	timed.Deciders, timed.Appliers = map[string]*model.Decider{}, map[string]*model.Applier{}
	for name, decider := range declared.Deciders {
		wrapped := *decider
		wrapped.Decide = func(state, command any) ([]model.Event, error) {
			defer a.checkTime("deciding "+name, time.Now())
			return decider.Decide(state, command)
		}
		timed.Deciders[name] = &wrapped
	}
	for name, applier := range declared.Appliers {
		wrapped := *applier
		wrapped.Apply = func(state, event any) {
			defer a.checkTime("applying "+name, time.Now())
			applier.Apply(state, event)
		}
		timed.Appliers[name] = &wrapped
	}
	return &timed, err
}

func (a timedAggregate) checkTime(action string, began time.Time) {
	if took := time.Since(began); took > 0 {
		err := fmt.Errorf("%s: %s waited for %s; does it call the node? Emit an event, and let a saga make the call", a.Kind(), action, took)
		a.scenario.mistake.CompareAndSwap(nil, &err)
	}
}
