package saga

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	// batchTime is how long a transaction goes on taking further commits.
	batchTime = 250 * time.Millisecond
	// statementsTimeout bounds the handlers of one commit.
	statementsTimeout = 10 * time.Second
)

// SQLProjection is a declared projection that writes the service's own tables, in
// the database of its store.
type SQLProjection struct{ projection }

// SQLRule is one part of its declaration: see [Write]. T is the store's kind of
// transaction, which for PostgreSQL is pgx.Tx.
type SQLRule[T any] func(*SQLProjection)

// Source is the commit that an event is from.
type Source struct {
	Ref     domain.Ref
	Version int64
	Time    time.Time
}

// NewSQLProjection declares a projection at revision 1, which starts at the beginning of the log.
func NewSQLProjection[T any](context, name string, rules ...SQLRule[T]) *SQLProjection {
	p := &SQLProjection{newProjection(context, name)}
	p.drafter = func(pr *projector) (drafter, error) {
		if database, ok := pr.engine.config.Store.(store.Transactor[T]); ok {
			return (&tables[T]{pr, database}).draft, nil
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
// It must be quick and have no other effect. It shares the transaction with other
// commits, and may run again when that is rolled back. An error or a panic undoes
// the commit's changes, and is retried and parked like a saga's.
func Write[T, E any](event domain.Event[E], write func(ctx context.Context, tx T, from Source, event E) error) SQLRule[T] {
	return func(p *SQLProjection) {
		p.on(reaction{event.Kind(), event.Model(), func(ctx context.Context, scope, body any) error {
			w := scope.(*writing[T])
			return write(ctx, w.tx, w.from, *body.(*E))
		}}, write != nil)
	}
}

type writing[T any] struct {
	tx   T
	from Source
}

// WithRevision returns the projection at a higher revision, which is given the
// whole log again. So its handlers must write other tables, or ones that were
// emptied. The old revision is stopped once the new one has caught up.
func (p *SQLProjection) WithRevision(revision int) *SQLProjection {
	return &SQLProjection{p.at(revision)}
}

// tables applies the batches of a [SQLProjection].
type tables[T any] struct {
	*projector
	database store.Transactor[T]
}

// draft starts over, without that commit, whenever one fails. Savepoints would
// cost every commit a round trip, and would not survive a handler's timeout.
func (t *tables[T]) draft(ctx context.Context, batch []*work, whole bool) (draft, error) {
	// Or the same partitions would always come first, while time lasts.
	rand.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] }) //nolint:gosec // fairness
	for _, w := range batch {
		w.applied, w.failed = 0, nil
	}
	var began time.Time
	for {
		tx, err := t.database.Begin(ctx, t.key())
		if err != nil {
			return nil, err
		}
		if began.IsZero() {
			began = time.Now()
		}
		clean, err := t.applyAll(ctx, tx, batch, func() bool { return whole || time.Since(began) < batchTime })
		if clean {
			return tx, nil
		}
		if tx.Rollback(); err != nil {
			return nil, err
		}
	}
}

// applyAll stops at the first failure. It applies what an earlier run had, and more while there is time.
func (t *tables[T]) applyAll(ctx context.Context, tx store.Transaction[T], batch []*work, hasTime func() bool) (clean bool, _ error) {
	for _, w := range batch {
		for i := 0; i < w.applied || i < len(w.commits) && w.failed == nil && hasTime(); i++ {
			failed, err := tx.Try(func(tx T) error { return t.apply(ctx, tx, w.commits[i]) })
			if err = errors.Join(err, ctx.Err()); err != nil {
				return false, err
			}
			if failed != nil {
				w.applied, w.failed = i, classify(failed)
				return false, nil
			}
			w.applied = max(w.applied, i+1)
		}
	}
	return true, nil
}

func (t *tables[T]) apply(ctx context.Context, tx T, commit *store.Record) error {
	ctx, cancel := context.WithTimeout(ctx, statementsTimeout)
	defer cancel()
	scope := &writing[T]{tx, Source{commit.Ref, commit.Version, time.UnixMilli(commit.Time).UTC()}}
	return t.react(t.engine.config.Catalog, commit, func(r *reaction, _ int, event any) error { return r.handle(ctx, scope, event) })
}
