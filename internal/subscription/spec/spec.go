// Package spec is the runtime's view of what users declare in package saga: the
// same functions, with their type parameters erased.
package spec

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/store"
)

// TimersContext is the context of the subscription that fires timers. It is reserved.
const TimersContext = "wow"

// Subscription is what sagas and projections share.
type Subscription struct {
	Context, Name string
	// Revision is at least 1 for a projection, and otherwise 0.
	Revision  int
	FromStart bool
	// Policy has the fields that differ from the node's.
	Policy    Policy
	Reactions []Reaction
	// Faults are the mistakes in its declaration. Some may be nil.
	Faults []error
}

// Reaction is the handler of one event.
type Reaction struct {
	Kind   domain.Kind
	Event  *model.Lineage
	Handle func(ctx context.Context, d Delivery) error
	// GivesUp says that Handle includes a give-up handler.
	GivesUp bool
}

// Delivery is one event on its way to a handler.
type Delivery struct {
	Commit *store.Record
	// Index is the event's position in the commit, and Body points to the event, upcast to its current revision.
	Index int
	Body  any
	// Scope is a saga's [Handling], a projection's [Rows], or an SQL projection's transaction.
	Scope any
}

// Saga is a declared saga.
type Saga struct {
	Subscription
	Calls []*domain.Contract
}

// Projection is a declared projection.
type Projection struct {
	Subscription
	// Row is the codec of its rows, unless it writes the service's own tables. In that case Tables returns the
	// function that begins a transaction, or an error if the store has none of the right type.
	Row       model.Codec
	Published bool
	Tables    func(store.Store) (Begin, error)
	// Readers are the rules that a principal must pass. One that is confined to an owner also needs Shared or PerOwner.
	Readers          []domain.Access
	Shared, PerOwner bool
	Indexes          []*query.Index
}

// Index returns the one with a name, or nil.
func (p *Projection) Index(name string) *query.Index {
	if i := slices.IndexFunc(p.Indexes, func(x *query.Index) bool { return x.Name == name }); i >= 0 {
		return p.Indexes[i]
	}
	return nil
}

// IndexIDs lists those of its indexes, in order.
func (p *Projection) IndexIDs() (ids []string) {
	for _, x := range p.Indexes {
		ids = append(ids, x.ID())
	}
	slices.Sort(ids)
	return ids
}

// Begin is [store.Transactor.Begin], or its like for queued statements.
type Begin func(ctx context.Context, name string) (store.Transaction[any], error)

// NewSubscription begins a declaration.
func NewSubscription(context, name string) Subscription {
	return Subscription{Context: context, Name: name, Faults: []error{
		domain.CheckName("context", context, TimersContext), domain.CheckName("subscription", name),
	}}
}

// On adds a reaction. It records a fault if the user left out the event or the handler, or gave the event two handlers.
func (s *Subscription) On(r Reaction, hasHandler bool) {
	switch {
	case r.Event == nil || !hasHandler:
		s.Faults = append(s.Faults, errors.New("a handler needs a declared event and a function"))
	case s.ReactionTo(r.Kind, r.Event.Stored) != nil:
		s.Faults = append(s.Faults, fmt.Errorf("the event %q has two handlers", r.Event.Stored))
	default:
		s.Reactions = append(s.Reactions, r)
	}
}

// ReactionTo returns the reaction to an event under any of its stored names, or nil.
func (s *Subscription) ReactionTo(kind domain.Kind, stored string) *Reaction {
	for i := range s.Reactions {
		if r := &s.Reactions[i]; r.Kind == kind && r.Event.Knows(stored) {
			return r
		}
	}
	return nil
}

// NameAt returns "context/name", followed by "@" and the revision unless that is 0.
func (s *Subscription) NameAt(revision int) string {
	if revision == 0 {
		return s.Context + "/" + s.Name
	}
	return fmt.Sprintf("%s/%s@%d", s.Context, s.Name, revision)
}

// Hop is the point at which it has handled a commit.
func (s *Subscription) Hop() domain.Hop { return domain.Handled(s.Context, s.Name) }

// MayCall reports whether the saga has listed a command.
func (s *Saga) MayCall(contract *domain.Contract) bool {
	return slices.ContainsFunc(s.Calls, func(c *domain.Contract) bool { return c.Kind == contract.Kind && c.Name == contract.Name })
}
