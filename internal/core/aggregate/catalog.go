package aggregate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
)

// Catalog is the aggregates that a service runs. It finds each, and each command, under any name that
// it has had. Once it is bound to a store, only its binding changes.
type Catalog struct {
	types    map[domain.Kind]*Type
	contexts map[string]bool
	// dropped has the retired aggregates that the build lacks. What they have stored can still be erased.
	dropped map[domain.Kind]*Type
	binding declarations.Current
}

// NewCatalog indexes the aggregates, and reports every mistake in their declarations. The catalog can be queried
// even if there is an error.
func NewCatalog(definitions []domain.Definition) (*Catalog, error) {
	c := &Catalog{types: map[domain.Kind]*Type{}, contexts: map[string]bool{}}
	var faults []error
	for i, definition := range definitions {
		if definition == nil {
			faults = append(faults, fmt.Errorf("aggregate %d is nil", i))
			continue
		}
		declared, err := definition.Model()
		faults = append(faults, err)
		kind := definition.Kind()
		if c.Has(kind) {
			faults = append(faults, fmt.Errorf("aggregate %s is declared twice", kind))
		}
		if err == nil {
			faults = append(faults, checkUpcasts(kind, declared)...)
		}
		c.types[kind], c.contexts[kind.Context] = newType(c, kind, declared, definition.Contracts()), true
	}
	if err := errors.Join(faults...); err != nil {
		return c, err
	}
	binding, err := declarations.Alone(declarations.NewSet("troupe", definitions, nil, nil))
	if err == nil {
		c.Bind(binding, 0)
	}
	return c, err
}

func checkUpcasts(kind domain.Kind, declared *model.Aggregate) (faults []error) {
	check := func(what, name string, lineage *model.Lineage) {
		if name != lineage.Stored {
			return
		}
		for _, fault := range declarations.CheckUpcasts(lineage) {
			faults = append(faults, fmt.Errorf("aggregate %s, %s %q: %w", kind, what, lineage.Name, fault))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Appliers)) {
		check("event", name, declared.Appliers[name].Lineage)
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Timers)) {
		check("timer", name, declared.Timers[name])
	}
	return faults
}

// Bind gives the aggregates the names that a store has for them. It must come before any use of that
// store. Executable is a hash of the program, whose own snapshots are the only ones that it trusts.
func (c *Catalog) Bind(binding *declarations.Binding, executable uint64) {
	c.binding.Store(binding)
	for _, t := range slices.Collect(maps.Values(c.types)) {
		t.bind(binding, executable)
		for _, kind := range binding.Kinds(t.kind) {
			c.types[kind], c.contexts[kind.Context] = t, true
		}
	}
	c.dropped = map[domain.Kind]*Type{}
	for _, names := range binding.Dropped() {
		t := newType(c, names[0], &model.Aggregate{State: model.CodecFor[struct{}]()}, nil)
		t.bind(binding, executable)
		for _, kind := range names {
			c.dropped[kind] = t
		}
	}
}

// Binding returns the latest that the node has read.
func (c *Catalog) Binding() *declarations.Binding { return c.binding.Load() }

// Follow takes a later binding of the same build.
func (c *Catalog) Follow(binding *declarations.Binding) { c.binding.Store(binding) }

// Serves reports whether the service has aggregates in the context.
func (c *Catalog) Serves(context string) bool { return c.contexts[context] }

// Has reports whether the service has that kind of aggregate.
func (c *Catalog) Has(kind domain.Kind) bool { return c.types[kind] != nil }

// Event returns the current revision of the event that has, or once had, a stored name, or nil.
func (c *Catalog) Event(kind domain.Kind, stored string) *model.Lineage {
	switch t := c.types[kind]; {
	case t == nil:
	case t.Appliers[stored] != nil:
		return t.Appliers[stored].Lineage
	case model.IsErasureEvent(stored):
		return model.NewLineage[domain.Empty](stored)
	}
	return nil
}

// Timer is like Event, for a timer.
func (c *Catalog) Timer(kind domain.Kind, stored string) *model.Lineage {
	if t := c.types[kind]; t != nil {
		return t.Timers[stored]
	}
	return nil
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
	if t == nil && model.IsErasureCommand(command) {
		t = c.dropped[kind]
	}
	if t == nil {
		return nil, domain.ErrUnhandled.Withf("this service has no aggregate %.200q", kind)
	}
	h := t.handlers[command]
	if h == nil {
		return nil, domain.ErrUnhandled.Withf("%s has no command %.200q", kind, command)
	}
	return h, nil
}

// Check is [message.Command.Check] for a command of this service, after its access rules. It returns the command's handler.
func (c *Catalog) Check(cmd *message.Command) (*Handler, *domain.Error) {
	h, refusal := c.Handler(cmd.Ref.Kind, cmd.Name)
	if refusal == nil {
		refusal = h.authorize(cmd)
	}
	if refusal != nil {
		return nil, refusal
	}
	return h, cmd.Check(h.Contract, h.Type.stored)
}
