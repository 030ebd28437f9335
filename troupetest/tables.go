package troupetest

import (
	"context"
	"fmt"
	"sync"

	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// WriteTables runs the functions of an SQL projection with tx, for all the events that it has got since the last
// such call, in order. The test then checks what they wrote. Tx is what they take: a transaction in a database of
// the test's own, or a batch to look into. Without this call a scenario runs none of an SQL projection's functions.
func WriteTables[T any](s *Scenario, projection *saga.SQLProjection, tx T) {
	s.t.Helper()
	s.endStep()
	name := projection.Spec().NameAt(projection.Spec().Revision)
	if !s.hasProjection(projection) {
		s.t.Fatalf("the config has no projection %s", name)
	}
	for _, w := range s.tables.take(name) {
		s.sockets.noteProgress()
		w.delivery.Scope = tx
		if err := panics.Catch(func() error { return w.reaction.Handle(s.t.Context(), w.delivery) }); err != nil {
			s.t.Fatal(fmt.Errorf("%s has failed at version %d of %s: %w", name, w.delivery.Commit.Version, w.delivery.Commit.Ref, err))
		}
	}
}

func (s *Scenario) hasProjection(projection saga.AnyProjection) bool {
	for _, p := range s.config.Projections {
		if p.Spec().Hop() == projection.Spec().Hop() && p.Spec().Revision == projection.Spec().Revision {
			return true
		}
	}
	return false
}

// tables stands in for a database. It keeps the events of SQL projections, by projection.
type tables struct {
	mu        sync.Mutex
	unwritten map[string][]write
}

type write struct {
	projection string
	reaction   spec.Reaction
	delivery   spec.Delivery
}

func (t *tables) take(projection string) []write {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.unwritten, projection)
	return t.unwritten[projection]
}

func (t *tables) transactions(in store.Store) (spec.Begin, error) {
	return func(context.Context, string) (store.Transaction[any], error) {
		return &transaction{tables: t, store: in}, nil
	}, nil
}

// transaction is a [store.Transaction] that keeps its events if the projection's progress is stored.
type transaction struct {
	tables *tables
	store  store.Store
	writes []write
}

func (t *transaction) keep(projection string, reaction spec.Reaction, d spec.Delivery) {
	t.writes = append(t.writes, write{projection, reaction, d})
}

func (t *transaction) Try(statements func(any) error) error { return statements(t) }
func (*transaction) Flush(context.Context) error            { return nil }
func (*transaction) Rollback()                              {}

func (t *transaction) Commit(ctx context.Context, swap store.Swap) error {
	if err := store.SwapOne(ctx, t.store, swap); err != nil {
		return err
	}
	t.tables.mu.Lock()
	defer t.tables.mu.Unlock()
	for _, w := range t.writes {
		t.tables.unwritten[w.projection] = append(t.tables.unwritten[w.projection], w)
	}
	return nil
}
