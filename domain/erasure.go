package domain

import (
	"fmt"
	"maps"
	"slices"

	"github.com/troupe/troupe/internal/base/model"
)

// Empty is the body of [Forget] and [Delete], and of their events.
type Empty struct{}

// Forget returns the built-in command that erases an aggregate's personal values: those of all fields with
// the tag troupe:"personal" in what it has stored so far. Its state becomes what its events give without them.
//
// It is [Internal], unless the aggregate is [Aggregate.ForgettableBy] some principals.
func Forget(kind Kind) Command[Empty] {
	return NewCommand[Empty](kind, model.ForgetCommand, Internal)
}

// Delete returns the built-in command that erases all of an aggregate's events. From then on
// reads get [ErrNotFound], commands get [ErrDeleted], and its timers do not fire.
//
// It is [Internal], unless the aggregate is [Aggregate.DeletableBy] some principals.
func Delete(kind Kind) Command[Empty] {
	return NewCommand[Empty](kind, model.DeleteCommand, Internal)
}

// Forgotten returns the event of [Forget], for sagas and projections to handle. An aggregate can neither emit nor apply it.
func Forgotten(kind Kind) Event[Empty] { return erasureEvent(kind, model.ForgottenEvent) }

// Deleted returns the event of [Delete], likewise.
func Deleted(kind Kind) Event[Empty] { return erasureEvent(kind, model.DeletedEvent) }

func erasureEvent(kind Kind, name string) Event[Empty] {
	return Event[Empty]{stored[Empty]{kind, kind.String(), model.NewLineage[Empty](name)}}
}

// ForgettableBy returns the aggregate with [Forget] open to the principals that a rule admits.
func (a *Aggregate[S]) ForgettableBy(access Access) *Aggregate[S] {
	return a.opened(model.ForgetCommand, access)
}

// DeletableBy returns the aggregate with [Delete] open to the principals that a rule admits.
func (a *Aggregate[S]) DeletableBy(access Access) *Aggregate[S] {
	return a.opened(model.DeleteCommand, access)
}

// opened declares a built-in command, so that it has a route and is in the service's documents. The runtime decides it.
func (a *Aggregate[S]) opened(name string, access Access) *Aggregate[S] {
	open, command := *a, NewCommand[Empty](a.kind, name, Allow(access))
	open.contracts, open.faults = append(slices.Clip(a.contracts), command.contract), slices.Clip(a.faults)
	open.note(fmt.Sprintf("command %q", name), checkAccess(access), a.checkMember(a.kind, a.model.Deciders[name] != nil))
	open.model.Deciders = maps.Clone(a.model.Deciders)
	open.model.Deciders[name] = &model.Decider{Type: command.codec.Type}
	return &open
}
