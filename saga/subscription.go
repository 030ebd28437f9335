package saga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// subscription is what the declarations of sagas and projections share.
type subscription struct {
	context, name string
	edition
	fromStart bool
	reactions []reaction
	faults    []error
}

// edition tells apart the sets of rows that a projection has over time. It is zero for all else.
type edition struct {
	revision int // as declared, from 1
	rebuild  int // how often an operator has had that revision built anew
}

func (e edition) before(other edition) bool {
	return cmp.Or(cmp.Compare(e.revision, other.revision), cmp.Compare(e.rebuild, other.rebuild)) < 0
}

// reaction is a handler with its types erased. Its scope is a [*Run], a [*workspace] or a [*writing].
type reaction struct {
	kind   domain.Kind
	event  *model.Lineage
	handle func(ctx context.Context, scope, event any) error
}

func newSubscription(context, name string) subscription {
	s := subscription{context: context, name: name}
	s.faults = []error{domain.CheckName("context", context, timersContext), domain.CheckName("subscription", name)}
	return s
}

// String returns "context/name", followed for a projection by "@" and its edition.
func (s *subscription) String() string {
	if s.revision == 0 {
		return s.context + "/" + s.name
	}
	if s.rebuild == 0 {
		return fmt.Sprintf("%s/%s@%d", s.context, s.name, s.revision)
	}
	return fmt.Sprintf("%s/%s@%d.%d", s.context, s.name, s.revision, s.rebuild)
}

// key is the name in the keys of cells, where editions must sort.
func (s *subscription) key() string {
	if s.revision == 0 {
		return s.String()
	}
	return fmt.Sprintf("%s/%s@%09d.%06d", s.context, s.name, s.revision, s.rebuild)
}

func (s *subscription) hop() domain.Hop { return domain.Handled(s.context, s.name) }

func (s *subscription) on(r reaction, hasHandler bool) {
	switch {
	case r.event == nil || !hasHandler:
		s.faults = append(s.faults, errors.New("a handler needs a declared event and a function"))
	case s.reactionTo(r.kind, r.event.Stored) != nil:
		s.faults = append(s.faults, fmt.Errorf("the event %q has two handlers", r.event.Stored))
	default:
		s.reactions = append(s.reactions, r)
	}
}

func (s *subscription) check(catalog *partition.Catalog) []error {
	faults := slices.Clone(s.faults)
	for _, r := range s.reactions {
		faults = append(faults, r.event.Faults...)
		switch today := catalog.Event(r.kind, r.event.Stored); {
		case today == nil:
			faults = append(faults, fmt.Errorf("it handles %s.%s, which no aggregate of this service applies", r.kind, r.event.Stored))
		case !slices.Equal(today.StoredNames(), r.event.StoredNames()):
			faults = append(faults, fmt.Errorf("it handles %s.%s, but its aggregate knows that event as %q", r.kind, r.event.Stored, today.StoredNames()))
		}
	}
	return faults
}

func (s *subscription) reactionTo(kind domain.Kind, stored string) *reaction {
	for i := range s.reactions {
		if r := &s.reactions[i]; r.kind == kind && r.event.Knows(stored) {
			return r
		}
	}
	return nil
}

func (s *subscription) follows(kind domain.Kind) bool {
	return slices.ContainsFunc(s.reactions, func(r reaction) bool { return r.kind == kind })
}

// codeNewerEvent is the code of a commit with an event that this build lacks.
const codeNewerEvent = "wow.subscription.unknown-event"

// newerEvent returns the name of a commit's event that only a newer build can
// have stored. It may be a renamed or evolved one that a handler wants, so the
// commit must not be skipped.
func newerEvent(catalog *partition.Catalog, commit *store.Record) (name string, found bool) {
	for _, event := range commit.Events {
		if event.Name != partition.TimerEvent && catalog.Event(commit.Ref.Kind, event.Name) == nil {
			return event.Name, true
		}
	}
	return "", false
}

func (s *subscription) wants(catalog *partition.Catalog, record *store.Record) bool {
	if slices.ContainsFunc(record.Events, func(event store.Event) bool { return s.reactionTo(record.Ref.Kind, event.Name) != nil }) {
		return true
	}
	if !s.follows(record.Ref.Kind) {
		return false
	}
	_, newer := newerEvent(catalog, record)
	return newer
}

// react gives each a commit's events that have a handler, in order and in today's shape.
func (s *subscription) react(catalog *partition.Catalog, commit *store.Record, each func(r *reaction, index int, event any) error) error {
	if name, newer := newerEvent(catalog, commit); newer {
		return Unrecoverable(&domain.Error{Code: codeNewerEvent, Message: fmt.Sprintf("this build lacks the event %q", name)})
	}
	return partition.Guard(func() error {
		for i, stored := range commit.Events {
			r := s.reactionTo(commit.Ref.Kind, stored.Name)
			if r == nil {
				continue
			}
			event, err := r.event.Read(stored.Name, stored.Data, nil)
			if err != nil {
				return fmt.Errorf("event %q: %w", stored.Name, err)
			}
			if err := each(r, i, event); err != nil {
				return err
			}
		}
		return nil
	})
}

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
