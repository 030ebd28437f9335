// Package saga reacts to a service's commits by calling commands, in its own
// context or in others.
//
// A saga rides on a subscription, which hands it each commit at least once: in
// order for each aggregate, and concurrently across aggregates. Every call has
// a request id that derives from the commit, so a handling that runs again gets
// the first outcomes, and each call takes effect once. A handling that keeps
// failing parks its aggregate, durably, and holds up no other.
package saga

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// Saga is a declared saga.
type Saga struct {
	context, name string
	reactions     []reaction
	calls         []*domain.Contract
	fromStart     bool
	faults        []error
}

// reaction is a handler with its event's type erased.
type reaction struct {
	kind   domain.Kind
	event  string
	handle func(ctx context.Context, run *Run, data []byte) error
}

// Rule is one part of a saga's declaration.
type Rule func(*Saga)

// New declares a saga. Its name is stored with its progress and goes into the
// request ids of its calls, so a renamed saga is a new one. A new saga starts
// at the end of the log, unless it is declared [FromStart].
func New(context, name string, rules ...Rule) *Saga {
	s := &Saga{context: context, name: name}
	s.faults = []error{domain.CheckName("context", context), domain.CheckName("saga", name)}
	for _, rule := range rules {
		rule(s)
	}
	return s
}

// On binds an event of one of the service's aggregates to a handler.
//
// A handler may block, and should return when ctx ends. It can run more than
// once for an event, even on two nodes at a time, so it must make the same
// calls whenever it gets the same outcomes. If it returns an error or panics it
// is tried again, and in the end its aggregate is parked; at once if the error
// is [Unrecoverable], or a rejection that it did not deal with.
func On[E any](event domain.Event[E], handle func(ctx context.Context, run *Run, event E) error) Rule {
	return func(s *Saga) {
		codec := model.CodecFor[E]()
		s.faults = append(s.faults, strictjson.CheckType(codec.Type))
		if handle == nil || s.reactionTo(event.Kind(), event.Name()) != nil {
			s.faults = append(s.faults, fmt.Errorf("the event %q needs exactly one handler", event.Name()))
		}
		s.reactions = append(s.reactions, reaction{event.Kind(), event.Name(), func(ctx context.Context, run *Run, data []byte) error {
			body, err := codec.Decode(data, nil)
			if err != nil {
				return fmt.Errorf("event %q: %w", event.Name(), err)
			}
			return handle(ctx, run, *body.(*E))
		}})
	}
}

// Callable is a [domain.Command] with any body.
type Callable interface {
	Contract() *domain.Contract
}

// Calls lists the commands that a saga may call, so that a node can check at
// start that it can reach them all.
func Calls(commands ...Callable) Rule {
	return func(s *Saga) {
		for _, command := range commands {
			if command == nil || command.Contract() == nil {
				s.faults = append(s.faults, errors.New("it calls a command that was not declared"))
				continue
			}
			s.calls = append(s.calls, command.Contract())
		}
	}
}

// FromStart makes a new saga handle the commits that are already in the log.
func FromStart(s *Saga) { s.fromStart = true }

// Unrecoverable marks a handler's error as one that another attempt cannot
// mend, so that the aggregate is parked at once.
func Unrecoverable(err error) error {
	if err == nil {
		return nil
	}
	return unrecoverableError{err}
}

type unrecoverableError struct{ error }

func (e unrecoverableError) Unwrap() error { return e.error }

// Check reports every mistake in the sagas of a service with the given
// aggregates, which reaches the other contexts that reaches says.
func Check(sagas []*Saga, catalog *partition.Catalog, reaches func(context string) bool) (faults []error) {
	seen := map[domain.Hop]bool{}
	for i, s := range sagas {
		if s == nil {
			faults = append(faults, fmt.Errorf("saga %d is nil", i))
			continue
		}
		own := s.check(catalog, reaches)
		if seen[s.hop()] {
			own = append(own, errors.New("it is declared twice"))
		}
		seen[s.hop()] = true
		for _, fault := range own {
			if fault != nil {
				faults = append(faults, fmt.Errorf("saga %s: %w", s, fault))
			}
		}
	}
	return faults
}

func (s *Saga) check(catalog *partition.Catalog, reaches func(context string) bool) []error {
	faults := slices.Clone(s.faults)
	for _, r := range s.reactions {
		if !catalog.Emits(r.kind, r.event) {
			faults = append(faults, fmt.Errorf("it handles %s.%s, which no aggregate of this service applies", r.kind, r.event))
		}
	}
	for _, contract := range s.calls {
		switch context := contract.Kind.Context; {
		case !catalog.Serves(context) && !reaches(context):
			faults = append(faults, fmt.Errorf("it calls %s, but no URL is known for the context %q", contract, context))
		case catalog.Serves(context) && catalog.Contract(contract.Kind, contract.Name) == nil:
			faults = append(faults, fmt.Errorf("it calls %s, which no aggregate of this service handles", contract))
		}
	}
	return faults
}

// String returns "context/name".
func (s *Saga) String() string { return s.context + "/" + s.name }

func (s *Saga) hop() domain.Hop { return domain.Handled(s.context, s.name) }

func (s *Saga) reactionTo(kind domain.Kind, event string) *reaction {
	for i, r := range s.reactions {
		if r.event == event && r.kind == kind {
			return &s.reactions[i]
		}
	}
	return nil
}

func (s *Saga) follows(kind domain.Kind) bool {
	return slices.ContainsFunc(s.reactions, func(r reaction) bool { return r.kind == kind })
}

func (s *Saga) wants(record *store.Record) bool {
	return slices.ContainsFunc(record.Events, func(event store.Event) bool {
		return s.reactionTo(record.Ref.Kind, event.Name) != nil
	})
}

func (s *Saga) mayCall(contract *domain.Contract) bool {
	return slices.ContainsFunc(s.calls, func(c *domain.Contract) bool { return c.Kind == contract.Kind && c.Name == contract.Name })
}
