// Package model is the runtime's view of what users declare in package domain:
// the same functions, with their type parameters erased.
package model

// Aggregate is a declared aggregate. A state is a pointer to the user's type.
type Aggregate struct {
	NewState func() any
	Deciders map[string]*Decider // by command name
	Appliers map[string]*Applier // by event name
}

// Decider decides one command.
type Decider struct {
	Codec
	Decide func(state, command any) ([]Event, error)
}

// Applier folds one event into a state.
type Applier struct {
	Codec
	Apply func(state, event any)
}

// Event is an event that a decide function emitted. Value points to its body.
type Event struct {
	Kind  string
	Name  string
	Value any
}
