package aggregate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/message"
)

// Catalog is the aggregates that a service runs. It never changes.
type Catalog struct {
	types     map[domain.Kind]*Type
	contexts  map[string]bool
	hasTimers bool
}

// Type is one declared aggregate.
type Type struct {
	*model.Aggregate
	name string
	// shape tells the snapshots that the type can use.
	shape    uint64
	handlers map[string]*Handler
}

// Handler is how one command is decided. That of a read has only its type.
type Handler struct {
	Type     *Type
	Contract *domain.Contract
	decider  *model.Decider
}

// NewCatalog indexes the aggregates, and reports every mistake in their
// declarations. The catalog can be looked into even then.
func NewCatalog(definitions []domain.Definition) (*Catalog, error) {
	catalog := &Catalog{types: map[domain.Kind]*Type{}, contexts: map[string]bool{}}
	var faults []error
	for i, definition := range definitions {
		if definition == nil {
			faults = append(faults, fmt.Errorf("aggregate %d is nil", i))
			continue
		}
		declared, err := definition.Model()
		faults = append(faults, err)
		kind := definition.Kind()
		if catalog.Has(kind) {
			faults = append(faults, fmt.Errorf("aggregate %s is declared twice", kind))
		}
		catalog.types[kind], catalog.contexts[kind.Context] = newType(kind, declared, definition.Contracts()), true
		catalog.hasTimers = catalog.hasTimers || len(declared.Timers) > 0
	}
	return catalog, errors.Join(faults...)
}

func newType(kind domain.Kind, declared *model.Aggregate, contracts []*domain.Contract) *Type {
	t := &Type{Aggregate: declared, name: kind.String(), shape: max(xxh3.HashString(declared.Shape), 1)}
	t.handlers = map[string]*Handler{"": {Type: t}}
	for timer := range declared.Timers { // a firing is a command with no route
		contracts = append(slices.Clip(contracts), &domain.Contract{Kind: kind, Name: model.TimerCommand + timer, Creation: domain.CreationNone, Internal: true})
	}
	for _, contract := range contracts {
		t.handlers[contract.Name] = &Handler{t, contract, declared.Deciders[contract.Name]}
	}
	return t
}

// Serves reports whether the service has aggregates in the context.
func (c *Catalog) Serves(context string) bool { return c.contexts[context] }

// Has reports whether the service has that kind of aggregate.
func (c *Catalog) Has(kind domain.Kind) bool { return c.types[kind] != nil }

// HasTimers reports whether any aggregate has a timer.
func (c *Catalog) HasTimers() bool { return c.hasTimers }

// Event returns today's revision of the event that has had a stored name, or nil.
func (c *Catalog) Event(kind domain.Kind, stored string) *model.Lineage {
	if t := c.types[kind]; t != nil && t.Appliers[stored] != nil {
		return t.Appliers[stored].Lineage
	}
	return nil
}

// Events returns, for each kind of aggregate, all names under which its events may be stored.
func (c *Catalog) Events() map[domain.Kind][]string {
	events := map[domain.Kind][]string{}
	for kind, t := range c.types {
		events[kind] = slices.Sorted(maps.Keys(t.Appliers))
	}
	return events
}

// Contract returns the contract of a command that the service handles, or nil.
func (c *Catalog) Contract(kind domain.Kind, command string) *domain.Contract {
	if h, refusal := c.Handler(kind, command); refusal == nil {
		return h.Contract
	}
	return nil
}

// Handler returns that of a command, or of a read if the command is "".
func (c *Catalog) Handler(kind domain.Kind, command string) (*Handler, *domain.Error) {
	t := c.types[kind]
	if t == nil {
		return nil, domain.ErrUnhandled.Withf("this service has no aggregate %.200q", kind)
	}
	h := t.handlers[command]
	if h == nil {
		return nil, domain.ErrUnhandled.Withf("%s has no command %.200q", kind, command)
	}
	return h, nil
}

// Check is [message.Command.Check] for a command of this service. It returns the command's handler.
func (c *Catalog) Check(cmd *message.Command) (*Handler, *domain.Error) {
	h, refusal := c.Handler(cmd.Ref.Kind, cmd.Name)
	if refusal != nil {
		return nil, refusal
	}
	return h, cmd.Check(h.Contract)
}

// Decode returns a command's body as its decide function takes it, and the digest by which
// repeats are compared. A saga's call needs none: see [Decision.repeat]. It may run users' code.
func (h *Handler) Decode(cmd *message.Command) (body any, digest uint64, refusal *domain.Error) {
	err := panics.Catch(func() (err error) {
		if body, err = h.decider.Decode(cmd.Body, cmd.Value); err == nil && !cmd.IsCall() {
			digest = h.decider.Digest(body)
		}
		return err
	})
	switch {
	case err == nil:
		return body, digest, nil
	case panics.Caused(err):
		return nil, 0, domain.ErrFailed.Withf("decoding the body of %s panicked", cmd.Name).WithCause(err)
	default:
		return nil, 0, message.MalformedBody(err)
	}
}
