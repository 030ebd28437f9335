package domain

import "github.com/troupe/troupe/internal/model"

// Event is a declared event with a body of type E.
type Event[E any] struct {
	kind      Kind
	qualifier string // kind as text, made once
	name      string
}

// NewEvent declares an event of the given kind of aggregate. Its name is stored
// with each occurrence, so it must never change.
func NewEvent[E any](kind Kind, name string) Event[E] {
	return Event[E]{kind: kind, qualifier: kind.String(), name: name}
}

// Kind returns the kind of aggregate that emits the event.
func (e Event[E]) Kind() Kind { return e.kind }

// Name returns the event's stored name.
func (e Event[E]) Name() string { return e.name }

// Of returns one occurrence of the event, for a decide function to return.
func (e Event[E]) Of(body E) Events {
	return Events{{Kind: e.qualifier, Name: e.name, Value: &body}}
}

// Events is what a command made happen, in order. They are stored as one
// commit, which raises the aggregate's version by one. With no events the
// command succeeds and the version stays.
type Events []model.Event

// And returns these events followed by more.
func (e Events) And(more Events) Events { return append(e, more...) }
