package saga

import (
	"context"
	"errors"
	"reflect"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// SQLProjection is a declared projection that writes the service's own tables, in
// the database of its store.
type SQLProjection struct{ spec spec.Projection }

// Spec implements [AnyProjection].
func (p *SQLProjection) Spec() *spec.Projection { return &p.spec }

// SQLRule is one part of its declaration: see [Write]. T is what the store runs
// statements with. For PostgreSQL it is pgx.Tx, or *pgx.Batch to only queue them: then
// the statements of many commits go to the database in one round trip.
type SQLRule[T any] func(*SQLProjection)

// NewSQLProjection declares a projection at revision 1, which starts at the beginning of the log.
func NewSQLProjection[T any](context, name string, rules ...SQLRule[T]) *SQLProjection {
	p := &SQLProjection{newProjection(context, name)}
	p.spec.Tables = func(in store.Store) (spec.Begin, error) {
		if database, ok := in.(store.Transactor[T]); ok {
			return erased(database.Begin), nil
		}
		if database, ok := in.(store.QueueTransactor[T]); ok {
			return erased(database.BeginQueued), nil
		}
		return nil, errors.New("it writes with a " + reflect.TypeFor[T]().String() + ", and the node's store has no such transactions")
	}
	for _, rule := range rules {
		rule(p)
	}
	return p
}

// Write binds an event of one of the service's aggregates to the function that
// writes the tables. What it writes through tx is committed with the projection's
// progress, and so takes effect exactly once.
//
// The function must be quick and have no other effect. It shares the transaction with other commits, and may run
// again if the transaction is rolled back. An error or a panic undoes the commit's changes, and leads to retries
// and parking as in a saga.
func Write[T, E any](event domain.Event[E], write func(ctx context.Context, tx T, cause Cause, event E) error) SQLRule[T] {
	return func(p *SQLProjection) {
		p.spec.On(reactionTo(event, func(ctx context.Context, d spec.Delivery, body E) error {
			return write(ctx, d.Scope.(T), causeOf(d), body)
		}), write != nil)
	}
}

// WithRevision returns the projection at a higher revision, which processes the whole log again. So its handlers
// must write to new or emptied tables. The old revision is stopped once the new one has caught up.
func (p *SQLProjection) WithRevision(revision int) *SQLProjection {
	return &SQLProjection{revised(p.spec, revision)}
}

// WithPolicy returns the projection with its own retries and timeout. A zero field has the node's value.
func (p *SQLProjection) WithPolicy(policy Policy) *SQLProjection {
	own := *p
	own.spec.Subscription = withPolicy(p.spec.Subscription, policy)
	return &own
}

// erased and anyTransaction erase T for the runtime.
func erased[T any](begin func(context.Context, string) (store.Transaction[T], error)) spec.Begin {
	return func(ctx context.Context, name string) (store.Transaction[any], error) {
		tx, err := begin(ctx, name)
		return anyTransaction[T]{tx}, err
	}
}

type anyTransaction[T any] struct{ store.Transaction[T] }

func (t anyTransaction[T]) Try(statements func(any) error) error {
	return t.Transaction.Try(func(tx T) error { return statements(tx) })
}
