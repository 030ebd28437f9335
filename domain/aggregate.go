package domain

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// Aggregate is a declared aggregate with a state of type S. A new aggregate
// starts from the zero S.
type Aggregate[S any] struct {
	kind      Kind
	contracts []*Contract
	model     model.Aggregate
	faults    []error
}

// Definition is an [Aggregate] of any state type.
type Definition interface {
	Kind() Kind
	// Contracts lists the commands that the aggregate handles.
	Contracts() []*Contract
	// Model returns the aggregate as the runtime uses it. The error lists all faults in its declaration.
	Model() (*model.Aggregate, error)
}

// Rule is one part of an aggregate's behaviour: see [Handle], [Apply] and [OnTimer].
type Rule[S any] func(*Aggregate[S])

// NewAggregate declares an aggregate from its rules. Mistakes in the
// declaration are reported, all at once, when a node starts with it.
func NewAggregate[S any](kind Kind, rules ...Rule[S]) *Aggregate[S] {
	a := &Aggregate[S]{kind: kind, model: model.Aggregate{
		State:    model.CodecFor[S](),
		Deciders: map[string]*model.Decider{},
		Appliers: map[string]*model.Applier{},
		Timers:   map[string]*model.Lineage{},
	}}
	a.note("its name", kind.check())
	a.note("its state", strictjson.CheckType(reflect.TypeFor[S]()))
	for _, rule := range rules {
		rule(a)
	}
	return a
}

// Handle binds a command to the function that decides it.
//
// The function returns the resulting events, or a rejection (see [NewRejection]). Any other error, or a panic,
// fails the command and stores nothing.
//
// Decide must be pure and quick: it runs on the actor of the aggregate's
// partition, and runs again if another node wrote to the aggregate meanwhile.
// Its command fails if it changes what the state points to, or has not returned
// after five seconds. It must not call a node; package troupetest finds that.
func Handle[S, C any](command Command[C], decide func(state S, command C) (Events, error)) Rule[S] {
	return func(a *Aggregate[S]) {
		contract := command.contract
		if contract == nil || decide == nil {
			a.note("Handle", errors.New("needs a declared command and a function"))
			return
		}
		codec := command.codec
		a.note(fmt.Sprintf("command %q", contract.Name), contract.Check(), checkBody(codec.Type),
			a.checkMember(contract.Kind, a.model.Deciders[contract.Name] != nil))
		a.contracts = append(a.contracts, contract)
		a.model.Deciders[contract.Name] = newDecider(decide, codec.Decode)
		a.note(fmt.Sprintf("command %q", contract.Name), addValidation(a.model.Deciders[contract.Name], codec)...)
	}
}

// OnTimer binds a timer to the function that decides what happens when it fires. The firing is a command like any
// other (see [Handle]), except that only the timer can send it. A rejection also uses up the timer's setting,
// whereas a failure is retried.
func OnTimer[S, T any](timer Timer[T], decide func(state S, body T) (Events, error)) Rule[S] {
	return func(a *Aggregate[S]) {
		lineage := timer.lineage
		if lineage == nil || decide == nil {
			a.note("OnTimer", errors.New("needs a declared timer and a function"))
			return
		}
		part := fmt.Sprintf("timer %q", lineage.Name)
		a.note(part, lineage.Faults...)
		a.note(part, checkObject(lineage.Type))
		for _, name := range lineage.StoredNames() {
			a.note(part, a.checkMember(timer.kind, a.model.Timers[name] != nil))
			a.model.Timers[name] = lineage
			a.model.Deciders[model.TimerCommand+name] = newDecider(decide, func(data []byte, _ any) (any, error) { return lineage.Read(name, data, nil) })
		}
	}
}

func newDecider[S, C any](decide func(S, C) (Events, error), decode func([]byte, any) (any, error)) *model.Decider {
	return &model.Decider{
		Type: reflect.TypeFor[C](), Decode: decode, Digest: strictjson.DigesterFor(reflect.TypeFor[C]()),
		Decide: func(state, body any) ([]model.Event, error) { return decide(*state.(*S), *body.(*C)) },
	}
}

// Apply binds an event to the function that folds it into the state.
//
// It runs when the event is decided, and whenever the aggregate is loaded. It runs twice
// each time for a state with a map, slice or pointer, unless the node's state check is off.
// So it must depend on nothing but its arguments, and change nothing but the state. The
// state may keep what the event points to.
func Apply[S, E any](event Event[E], apply func(state *S, event E)) Rule[S] {
	return func(a *Aggregate[S]) {
		if event.lineage == nil || apply == nil {
			a.note("Apply", errors.New("needs a declared event and a function"))
			return
		}
		if model.IsErasureEvent(event.lineage.Name) {
			a.note("Apply", fmt.Errorf("%s is for sagas and projections; the aggregate's state follows from its masked events", event.lineage.Name))
			return
		}
		a.note(fmt.Sprintf("event %q", event.lineage.Name), event.lineage.Faults...)
		applier := &model.Applier{Lineage: event.lineage, Apply: func(state, body any) { apply(state.(*S), *body.(*E)) }}
		for _, name := range event.lineage.StoredNames() {
			a.note(fmt.Sprintf("event %q", name), a.checkMember(event.kind, a.model.Appliers[name] != nil))
			a.model.Appliers[name] = applier
		}
	}
}

// WithRevision lets the aggregate's snapshots outlast a deploy. Without it, each new executable
// replays an aggregate's whole history once.
//
// Raise the revision whenever stored events come to give another state: after a change to an apply
// function, an upcaster, or a constant that the state holds. A change to the type of the state or of
// an event drops the snapshots by itself.
func (a *Aggregate[S]) WithRevision(revision int) *Aggregate[S] {
	revised := *a
	revised.model.Revision = &revision
	return &revised
}

// Kind returns the aggregate's kind.
func (a *Aggregate[S]) Kind() Kind { return a.kind }

// Contracts implements [Definition].
func (a *Aggregate[S]) Contracts() []*Contract { return a.contracts }

// Model implements [Definition].
func (a *Aggregate[S]) Model() (*model.Aggregate, error) { return &a.model, errors.Join(a.faults...) }

func (a *Aggregate[S]) note(part string, faults ...error) {
	for _, fault := range faults {
		if fault != nil {
			a.faults = append(a.faults, fmt.Errorf("aggregate %s, %s: %w", a.kind, part, fault))
		}
	}
}

func (a *Aggregate[S]) checkMember(kind Kind, taken bool) error {
	if kind != a.kind {
		return fmt.Errorf("was declared for %s", kind)
	}
	if taken {
		return errors.New("is bound twice")
	}
	return nil
}

func checkBody(t reflect.Type) error { return errors.Join(checkObject(t), strictjson.CheckType(t)) }

func checkObject(t reflect.Type) error {
	if t.Kind() != reflect.Struct && t.Kind() != reflect.Map {
		return fmt.Errorf("a body is a JSON object, so %s must be a struct or a map", t)
	}
	return nil
}
