package domain

import (
	"maps"
	"time"

	"github.com/troupe/troupe/internal/base/model"
)

// Decision is the context in which a command is decided: see [HandleWith].
type Decision struct {
	Ref Ref
	// Version is the aggregate's before this command. It is 0 if the aggregate does not exist yet.
	Version int64
	// Time is the one that the commit gets: UTC, in whole milliseconds.
	Time time.Time
	// Due is when a timer's firing was due, in UTC. After an outage that is long before Time. It is zero for a command.
	Due time.Time
	// Sender has the tenant, owner and space that the command is for. The service's own code has only a
	// tenant. A saga's call or a timer has the operator who began the chain, and no roles.
	// Its roles and facts must not be changed.
	Sender Principal
}

// HandleWith is [Handle] for a function that needs the decision's context. Apply functions
// do not get that, so put what the state needs of it into an event.
func HandleWith[S, C any](command Command[C], decide func(d Decision, state S, command C) (Events, error)) Rule[S] {
	return withDecision(decide, func(plain func(S, C) (Events, error)) Rule[S] { return Handle(command, plain) })
}

// OnTimerWith is [OnTimer] for a function that needs the decision's context.
func OnTimerWith[S, T any](timer Timer[T], decide func(d Decision, state S, body T) (Events, error)) Rule[S] {
	return withDecision(decide, func(plain func(S, T) (Events, error)) Rule[S] { return OnTimer(timer, plain) })
}

// withDecision lets bind check and register a plain function, and puts decide in its place.
func withDecision[S, C any](decide func(Decision, S, C) (Events, error), bind func(func(S, C) (Events, error)) Rule[S]) Rule[S] {
	if decide == nil {
		return bind(nil) // which reports the mistake
	}
	return func(a *Aggregate[S]) {
		before := maps.Clone(a.model.Deciders)
		bind(func(S, C) (Events, error) { return nil, nil })(a)
		for name, decider := range a.model.Deciders {
			if decider != before[name] {
				decider.TakesDecision = true
				decider.Decide = func(state, command any) ([]model.Event, error) {
					in := command.(*model.WithDecision[Decision])
					return decide(in.Decision, *state.(*S), *in.Body.(*C))
				}
			}
		}
	}
}
