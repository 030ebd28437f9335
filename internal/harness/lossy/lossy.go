// Package lossy is a store in memory that can lose its latest writes, as a database
// does that fails over to an asynchronous standby.
package lossy

import (
	"context"
	"slices"
	"sync"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

// Store implements [store.Store]. It keeps every write, and builds itself anew from the first of them.
type Store struct {
	info store.Info

	mu      sync.Mutex
	current *memory.Store
	writes  []func(context.Context, store.Store) error
}

// New returns an empty store.
func New(partitions int) *Store {
	s := &Store{current: empty(partitions)}
	s.info = s.current.Info()
	return s
}

func empty(partitions int) *memory.Store {
	made, err := memory.NewPartitioned(partitions)
	if err != nil {
		panic(err)
	}
	return made
}

// Writes counts the calls so far that have changed the store.
func (s *Store) Writes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.writes)
}

// LoseAfter undoes all but the first writes.
func (s *Store) LoseAfter(writes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current, s.writes = empty(s.info.Partitions), s.writes[:writes]
	for _, write := range s.writes {
		if err := write(context.Background(), s.current); err != nil {
			panic(err)
		}
	}
}

func (s *Store) now() *memory.Store {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Append implements [store.Store].
func (s *Store) Append(ctx context.Context, appends []store.Append) ([]store.Appended, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, _ := s.current.Heads(ctx) // if it fails, so does the append
	results, err := s.current.Append(ctx, appends)
	var copies []store.Append
	for i, result := range results {
		if a := &appends[i]; result.Err == nil && len(a.Records) > 0 {
			copies = append(copies, store.Append{Partition: a.Partition, Base: before[a.Partition], Records: asStored(a, result), Copy: true})
		}
	}
	if len(copies) > 0 {
		s.writes = append(s.writes, func(ctx context.Context, to store.Store) error {
			_, err := to.Append(ctx, copies)
			return err
		})
	}
	return results, err
}

func asStored(a *store.Append, result store.Appended) []store.Record {
	records := slices.Clone(a.Records)
	for i := 0; i < len(records) && !a.Copy; i++ {
		records[i].Head = store.Head{Position: result.Head.Position - uint64(len(records)-1-i), Token: a.Token}
		records[i].Number = result.Number
	}
	return records
}

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, swaps []store.Swap) ([]error, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	refusals, err := s.current.Swap(ctx, swaps)
	var stored []store.Swap
	for i, refusal := range refusals {
		if refusal == nil && len(swaps[i].Cells) > 0 {
			stored = append(stored, store.Swap{Cells: slices.Clone(swaps[i].Cells)})
		}
	}
	if len(stored) > 0 {
		s.writes = append(s.writes, func(ctx context.Context, to store.Store) error {
			_, err := to.Swap(ctx, stored)
			return err
		})
	}
	return refusals, err
}

// Erase implements [store.Store].
func (s *Store) Erase(ctx context.Context, erasures []store.Erasure) ([]error, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	refusals, err := s.current.Erase(ctx, erasures)
	var stored []store.Erasure
	for i, refusal := range refusals {
		if e := erasures[i]; refusal == nil {
			e.Records = slices.Clone(e.Records)
			stored = append(stored, e)
		}
	}
	if len(stored) > 0 {
		s.writes = append(s.writes, func(ctx context.Context, to store.Store) error {
			_, err := to.Erase(ctx, stored)
			return err
		})
	}
	return refusals, err
}

// Purge implements [store.Store].
func (s *Store) Purge(ctx context.Context) error { return s.now().Purge(ctx) }

// Info implements [store.Store].
func (s *Store) Info() store.Info { return s.info }

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, queries []store.Query) ([]store.History, error) {
	return s.now().Load(ctx, queries)
}

// Tails implements [store.Store].
func (s *Store) Tails(ctx context.Context, spans []store.Span) ([]store.Tail, error) {
	return s.now().Tails(ctx, spans)
}

// Heads implements [store.Store].
func (s *Store) Heads(ctx context.Context) ([]store.Head, error) { return s.now().Heads(ctx) }

// Cells implements [store.Store].
func (s *Store) Cells(ctx context.Context, ranges []store.Range) ([][]store.Cell, error) {
	return s.now().Cells(ctx, ranges)
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	return s.now().Get(ctx, keys)
}

// Close implements [store.Store].
func (s *Store) Close() error { return s.now().Close() }
