// Package memory is a store that keeps everything in memory, for tests and for
// data that need not outlive the process. Several nodes can share one, and a node
// that is started on it again finds all that the last one has stored.
//
// It keeps the same rules as the other stores, and never gives up a record, so it
// grows for as long as it is used.
package memory

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/google/btree"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

var errClosed = fmt.Errorf("%w: closed", store.ErrUnavailable)

// Store implements [store.Store].
type Store struct {
	info store.Info
	logs []log

	life   sync.RWMutex // shared by calls, and taken by Close
	closed bool

	mu    sync.Mutex
	cells *btree.BTreeG[store.Cell]
}

// New returns an empty store with the default number of partitions.
func New() *Store {
	s, _ := NewPartitioned(store.DefaultPartitions) // the default is valid
	return s
}

// NewPartitioned returns an empty store with the given number of partitions.
func NewPartitioned(partitions int) (*Store, error) {
	info, err := store.NewInfo(partitions)
	if err != nil {
		return nil, err
	}
	return &Store{info: info, logs: make([]log, info.Partitions), cells: btree.NewG(32, byKey)}, nil
}

func byKey(a, b store.Cell) bool { return a.Key < b.Key }

// Info implements [store.Store].
func (s *Store) Info() store.Info { return s.info }

// use runs one call, unless the store is closed.
func (s *Store) use(call func()) error {
	s.life.RLock()
	defer s.life.RUnlock()
	if s.closed {
		return errClosed
	}
	call()
	return nil
}

func (s *Store) useCells(call func()) error {
	return s.use(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		call()
	})
}

// Append implements [store.Store].
func (s *Store) Append(_ context.Context, appends []store.Append) (results []store.Appended, err error) {
	if err := bounds.Appends(s.info, appends); err != nil {
		return nil, err
	}
	err = s.use(func() {
		results = make([]store.Appended, len(appends))
		for i := range appends {
			results[i] = s.logs[appends[i].Partition].append(&appends[i])
		}
	})
	return results, err
}

// Load implements [store.Store].
func (s *Store) Load(_ context.Context, queries []store.Query) (histories []store.History, err error) {
	if err := bounds.Queries(s.info, queries); err != nil {
		return nil, err
	}
	err = s.use(func() {
		histories = make([]store.History, len(queries))
		for i := range queries {
			histories[i] = s.logs[queries[i].Partition].load(&queries[i])
		}
	})
	return histories, err
}

// Tail implements [store.Store].
func (s *Store) Tail(_ context.Context, partition int, from uint64, limit int) (records []store.Record, head store.Head, err error) {
	if err := bounds.Partition(s.info, partition); err != nil {
		return nil, store.Head{}, err
	}
	err = s.use(func() { records, head = s.logs[partition].tail(from, limit) })
	return records, head, err
}

// Heads implements [store.Store].
func (s *Store) Heads(context.Context) (heads []store.Head, err error) {
	err = s.use(func() {
		heads = make([]store.Head, len(s.logs))
		for i := range heads {
			_, heads[i] = s.logs[i].tail(0, 0)
		}
	})
	return heads, err
}

// Cells implements [store.Store].
func (s *Store) Cells(_ context.Context, prefix, after string, limit int) ([]store.Cell, error) {
	page := store.CellPage{Limit: limit}
	err := s.useCells(func() {
		s.cells.AscendGreaterOrEqual(store.Cell{Key: max(prefix, after+"\x00")}, func(cell store.Cell) bool {
			wanted := !page.Full() && strings.HasPrefix(cell.Key, prefix)
			if wanted {
				page.Add(cell)
			}
			return wanted
		})
	})
	return page.Cells, err
}

// Get implements [store.Store].
func (s *Store) Get(_ context.Context, keys []string) (cells []store.Cell, err error) {
	err = s.useCells(func() {
		cells = make([]store.Cell, len(keys))
		for i, key := range keys {
			cells[i] = s.cell(key)
		}
	})
	return cells, err
}

// Swap implements [store.Store].
func (s *Store) Swap(_ context.Context, cells []store.Cell) (conflict error) {
	if err := s.useCells(func() { conflict = s.swap(cells) }); err != nil {
		return err
	}
	return conflict
}

func (s *Store) swap(cells []store.Cell) error {
	for _, cell := range cells {
		if !cell.Replaces(new(s.cell(cell.Key))) {
			return fmt.Errorf("cell %q: %w", cell.Key, store.ErrConflict)
		}
	}
	for _, cell := range cells {
		cell.Revision, cell.Was = s.cell(cell.Key).Revision+1, nil
		if cell.Value == nil {
			s.cells.Delete(cell)
		} else {
			s.cells.ReplaceOrInsert(cell)
		}
	}
	return nil
}

// Close implements [store.Store].
func (s *Store) Close() error {
	s.life.Lock()
	defer s.life.Unlock()
	s.closed = true
	return nil
}

func (s *Store) cell(key string) store.Cell {
	cell, _ := s.cells.Get(store.Cell{Key: key})
	cell.Key = key
	return cell
}
