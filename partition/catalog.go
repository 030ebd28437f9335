package partition

import (
	"errors"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
)

// Catalog is the aggregates that a service runs. It never changes.
type Catalog struct {
	kinds    map[domain.Kind]*kind
	contexts map[string]bool
}

// kind is one declared aggregate, indexed.
type kind struct {
	*model.Aggregate
	name     string
	handlers map[string]*handler
}

// handler is how one command is decided. That of a read has only its kind.
type handler struct {
	kind     *kind
	contract *domain.Contract
	*model.Decider
}

// NewCatalog indexes the aggregates, and reports every mistake in their
// declarations. The catalog can be looked into even then.
func NewCatalog(definitions []domain.Definition) (*Catalog, error) {
	catalog := &Catalog{kinds: map[domain.Kind]*kind{}, contexts: map[string]bool{}}
	var faults []error
	for i, definition := range definitions {
		if definition == nil {
			faults = append(faults, fmt.Errorf("aggregate %d is nil", i))
			continue
		}
		aggregate, err := definition.Model()
		faults = append(faults, err)
		name := definition.Kind()
		if catalog.kinds[name] != nil {
			faults = append(faults, fmt.Errorf("aggregate %s is declared twice", name))
		}
		k := &kind{Aggregate: aggregate, name: name.String()}
		k.handlers = map[string]*handler{"": {kind: k}}
		for _, contract := range definition.Contracts() {
			k.handlers[contract.Name] = &handler{k, contract, aggregate.Deciders[contract.Name]}
		}
		catalog.kinds[name], catalog.contexts[name.Context] = k, true
	}
	return catalog, errors.Join(faults...)
}

// Serves reports whether the service has aggregates in the context.
func (c *Catalog) Serves(context string) bool { return c.contexts[context] }

// Has reports whether the service has that kind of aggregate.
func (c *Catalog) Has(kind domain.Kind) bool { return c.kinds[kind] != nil }

// Emits reports whether that kind of aggregate has an event of that name.
func (c *Catalog) Emits(kind domain.Kind, event string) bool {
	return c.Has(kind) && c.kinds[kind].Appliers[event] != nil
}

// Contract returns the contract of a command that the service handles, or nil.
func (c *Catalog) Contract(kind domain.Kind, command string) *domain.Contract {
	if h, err := c.handler(kind, command); err == nil {
		return h.contract
	}
	return nil
}

func (c *Catalog) handler(name domain.Kind, command string) (*handler, *domain.Error) {
	k := c.kinds[name]
	if k == nil {
		return nil, domain.ErrUnhandled.Withf("this service has no aggregate %.200q", name)
	}
	h := k.handlers[command]
	if h == nil {
		return nil, domain.ErrUnhandled.Withf("%s has no command %.200q", name, command)
	}
	return h, nil
}
