package domain

import (
	"fmt"
	"slices"

	"github.com/troupe/troupe/internal/base/model"
)

// Event is a declared event with a body of type E.
type Event[E any] struct{ stored[E] }

// stored is the part that events and timers share. Both are stored for ever, so both need a way to evolve.
type stored[T any] struct {
	kind      Kind
	qualifier string // kind as text, made once
	lineage   *model.Lineage
}

func newStored[T any](what string, kind Kind, lineage *model.Lineage) stored[T] {
	lineage.Faults = slices.Insert(lineage.Faults, 0, CheckName(what, lineage.Name))
	return stored[T]{kind, kind.String(), lineage}
}

func (s stored[T]) renamed(what, name string) stored[T] {
	return newStored[T](what, s.kind, model.Evolve(s.lineage, name, s.lineage.Revision, func(body T) T { return body }))
}

// Kind returns the kind of aggregate that the event or timer belongs to.
func (s stored[T]) Kind() Kind { return s.kind }

// Model returns the event or timer as the runtime uses it.
func (s stored[T]) Model() *model.Lineage { return s.lineage }

// NewEvent declares an event of the given kind of aggregate. Its name and body
// are stored with each occurrence, so change them only by [Rename] and [Evolve].
func NewEvent[E any](kind Kind, name string) Event[E] {
	return Event[E]{newStored[E]("event", kind, model.NewLineage[E](name))}
}

// Evolve declares the next revision of an event. The first revision is 1. Use the result in place of previous: its
// handlers also get the events that were stored in earlier revisions, converted by upcast, which must be pure.
//
// A decide function may still emit previous. A release that does so reads the new
// revision without writing it, so the next one can be rolled back to it.
func Evolve[Old, New any](previous Event[Old], revision int, upcast func(Old) New) Event[New] {
	return Event[New]{newStored[New]("event", previous.kind, model.Evolve(previous.lineage, previous.lineage.Name, revision, upcast))}
}

// Rename gives an event a new name. Use the result in place of previous. A store that
// knows the old name goes on writing that, so the builds before the rename can still read it.
func Rename[E any](previous Event[E], name string) Event[E] {
	return Event[E]{previous.renamed("event", name)}
}

// Of returns one occurrence of the event, for a decide function to return.
func (e Event[E]) Of(body E) Events {
	return Events{{Kind: e.qualifier, Type: e.lineage, Value: &body}}
}

// In returns the event's occurrences in a commit, upcast to this revision.
func (e Event[E]) In(commit Commit) (bodies []E, err error) {
	for _, event := range commit.Events {
		if commit.Ref.Kind == e.kind && e.lineage.Knows(event.Name) {
			body, err := e.lineage.Read(event.Name, event.Data, nil)
			if err != nil {
				return nil, fmt.Errorf("event %q of version %d: %w", event.Name, commit.Version, err)
			}
			bodies = append(bodies, *body.(*E))
		}
	}
	return bodies, nil
}

// Events is the ordered list of events that a command produces, including changes to timers. They are stored as one
// commit, which raises the aggregate's version by one. With no events the command succeeds and the version stays
// the same. A [Reply] in the list does not count as an event.
type Events []model.Event

// And returns these events followed by more.
func (e Events) And(more Events) Events { return slices.Concat(e, more) }
