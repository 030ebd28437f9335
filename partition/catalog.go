package partition

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
)

// Catalog is the aggregates that a service runs. It never changes.
type Catalog struct {
	kinds     map[domain.Kind]*kind
	contexts  map[string]bool
	hasTimers bool
}

// loggedInFull is how many failures of a sort are logged before that is paced.
const loggedInFull = 20

// kind is one declared aggregate, indexed.
type kind struct {
	*model.Aggregate
	name  string
	shape uint64
	// These pace the log, which a client that keeps retrying could otherwise flood.
	noSnapshot, failed, mistaken, unloadable rate.Sometimes
	handlers                                 map[string]*handler
	emitted                                  map[string]*emitted // by today's stored name
	onTrial                                  *actor.Limit
}

// emitted is an event that decide functions may emit.
type emitted struct {
	*model.Applier
	nextTrial atomic.Int64 // in Unix milliseconds
}

// handler is how one command is decided. That of a read has only its kind.
type handler struct {
	kind     *kind
	contract *domain.Contract
	*model.Decider
	vigil *vigil
}

func (k *kind) handle(contract *domain.Contract) {
	k.handlers[contract.Name] = &handler{kind: k, contract: contract, Decider: k.Deciders[contract.Name], vigil: newVigil()}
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
		catalog.kinds[name], catalog.contexts[name.Context] = newKind(name, aggregate, definition.Contracts()), true
		catalog.hasTimers = catalog.hasTimers || len(aggregate.Timers) > 0
	}
	return catalog, errors.Join(faults...)
}

func newKind(name domain.Kind, aggregate *model.Aggregate, contracts []*domain.Contract) *kind {
	k := &kind{Aggregate: aggregate, name: name.String(), shape: max(xxh3.HashString(aggregate.Shape), 1)}
	k.noSnapshot.Interval = time.Hour
	for _, pace := range []*rate.Sometimes{&k.failed, &k.mistaken, &k.unloadable} {
		pace.First, pace.Interval = loggedInFull, time.Second
	}
	k.handlers = map[string]*handler{"": {kind: k, vigil: newVigil()}}
	for _, contract := range contracts {
		k.handle(contract)
	}
	for timer := range aggregate.Timers {
		k.handle(&domain.Contract{Kind: name, Name: model.TimerCommand + timer, Creation: domain.CreationNone, Internal: true}) // with no route
	}
	k.emitted, k.onTrial = map[string]*emitted{}, actor.NewLimit(len(aggregate.Appliers), 0)
	for _, applier := range aggregate.Appliers {
		k.emitted[applier.Stored] = &emitted{Applier: applier}
	}
	return k
}

// Serves reports whether the service has aggregates in the context.
func (c *Catalog) Serves(context string) bool { return c.contexts[context] }

// Has reports whether the service has that kind of aggregate.
func (c *Catalog) Has(kind domain.Kind) bool { return c.kinds[kind] != nil }

// HasTimers reports whether any aggregate has a timer.
func (c *Catalog) HasTimers() bool { return c.hasTimers }

// Event returns today's revision of the event that has had a stored name, or nil.
func (c *Catalog) Event(kind domain.Kind, stored string) *model.Lineage {
	if k := c.kinds[kind]; k != nil && k.Appliers[stored] != nil {
		return k.Appliers[stored].Lineage
	}
	return nil
}

// Events returns, for each kind of aggregate, all names under which its events may be stored.
func (c *Catalog) Events() map[domain.Kind][]string {
	events := map[domain.Kind][]string{}
	for name, k := range c.kinds {
		events[name] = slices.Collect(maps.Keys(k.Appliers))
	}
	return events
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
