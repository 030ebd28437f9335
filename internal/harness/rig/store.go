package rig

import (
	"context"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Store wraps a store, so that a test can delay or fail calls to it.
type Store struct {
	store.Store
	rig *Rig

	mu   sync.Mutex
	hook Hook
}

// Hook stands around each call to a [Store], by the method's name. Call makes the real one.
type Hook func(ctx context.Context, method string, call func() error) error

// Wrap returns a view of inner with no hook.
func (r *Rig) Wrap(inner store.Store) *Store { return &Store{Store: inner, rig: r} }

// Intercept replaces the hook, which may be nil.
func (s *Store) Intercept(hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

func (s *Store) through(ctx context.Context, method string, call func() error) error {
	s.mu.Lock()
	hook := s.hook
	s.mu.Unlock()
	if method == "Append" || method == "Swap" || method == "Erase" {
		defer s.rig.Change(nil)
	}
	if hook == nil {
		return call()
	}
	return hook(ctx, method, call)
}

// Append implements [store.Store].
func (s *Store) Append(ctx context.Context, appends []store.Append) (results []store.Appended, err error) {
	err = s.through(ctx, "Append", func() (err error) { results, err = s.Store.Append(ctx, appends); return err })
	return results, err
}

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, queries []store.Query) (histories []store.History, err error) {
	err = s.through(ctx, "Load", func() (err error) { histories, err = s.Store.Load(ctx, queries); return err })
	return histories, err
}

// Tails implements [store.Store].
func (s *Store) Tails(ctx context.Context, spans []store.Span) (tails []store.Tail, err error) {
	err = s.through(ctx, "Tails", func() (err error) { tails, err = s.Store.Tails(ctx, spans); return err })
	return tails, err
}

// Heads implements [store.Store].
func (s *Store) Heads(ctx context.Context) (heads []store.Head, err error) {
	err = s.through(ctx, "Heads", func() (err error) { heads, err = s.Store.Heads(ctx); return err })
	return heads, err
}

// Cells implements [store.Store].
func (s *Store) Cells(ctx context.Context, ranges []store.Range) (cells [][]store.Cell, err error) {
	err = s.through(ctx, "Cells", func() (err error) { cells, err = s.Store.Cells(ctx, ranges); return err })
	return cells, err
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys []string) (cells []store.Cell, err error) {
	err = s.through(ctx, "Get", func() (err error) { cells, err = s.Store.Get(ctx, keys); return err })
	return cells, err
}

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, swaps []store.Swap) (refusals []error, err error) {
	err = s.through(ctx, "Swap", func() (err error) { refusals, err = s.Store.Swap(ctx, swaps); return err })
	return refusals, err
}

// Erase implements [store.Store].
func (s *Store) Erase(ctx context.Context, erasures []store.Erasure) (refusals []error, err error) {
	err = s.through(ctx, "Erase", func() (err error) { refusals, err = s.Store.Erase(ctx, erasures); return err })
	return refusals, err
}

// Purge implements [store.Store].
func (s *Store) Purge(ctx context.Context) error {
	return s.through(ctx, "Purge", func() error { return s.Store.Purge(ctx) })
}

// Records returns all that a store's log holds of an aggregate.
func (r *Rig) Records(in store.Store, ref domain.Ref) (records []store.Record) {
	r.T.Helper()
	query := store.Query{Partition: store.PartitionOf(ref, in.Info().Partitions), Ref: ref, Limit: 4096}
	for record, err := range store.Records(context.Background(), in, query) {
		if err != nil {
			r.T.Fatal(err)
		}
		records = append(records, *record)
	}
	return records
}

// Stored counts the records in all of a store's logs.
func (r *Rig) Stored(in store.Store) (count int) {
	r.T.Helper()
	heads, err := in.Heads(context.Background())
	if err != nil {
		r.T.Fatal(err)
	}
	for _, head := range heads {
		count += int(head.Position)
	}
	return count
}
