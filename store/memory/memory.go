// Package memory is a store that keeps everything in memory, for tests and for data that need not outlive the
// process. Several nodes can share one, and a node that restarts on it finds everything that was stored before.
//
// It follows the same rules as the other stores. It never discards a record, so it grows for as long as it is used.
package memory

import (
	"cmp"
	"context"
	"fmt"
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

	closing sync.RWMutex // calls share it, and Close takes it
	closed  bool

	// appending is held through a call to Append, so whoever holds it sees all heads as of one moment.
	appending sync.Mutex
	number    uint64 // the highest order number so far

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

// whileOpen runs a call, unless the store is closed.
func (s *Store) whileOpen(call func()) error {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed {
		return errClosed
	}
	call()
	return nil
}

func (s *Store) withCells(call func()) error {
	return s.whileOpen(func() {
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
	err = s.whileOpen(func() {
		s.appending.Lock()
		defer s.appending.Unlock()
		results = make([]store.Appended, len(appends))
		if store.IsAtomic(appends) && s.refuseAll(appends, results) {
			return
		}
		next := s.number + 1
		for i := range appends {
			l := &s.logs[appends[i].Partition]
			results[i] = l.append(&appends[i], next)
			s.number = max(s.number, l.number)
		}
	})
	return results, err
}

// refuseAll fails every append if one of them conflicts.
func (s *Store) refuseAll(appends []store.Append, results []store.Appended) bool {
	for i := range appends {
		l := &s.logs[appends[i].Partition]
		l.mu.Lock()
		if l.conflicts(&appends[i]) {
			results[i].Err = store.ErrConflict
		}
		l.mu.Unlock()
	}
	return store.FailTogether(appends, results)
}

// Load implements [store.Store].
func (s *Store) Load(_ context.Context, queries []store.Query) (histories []store.History, err error) {
	if err := bounds.Queries(s.info, queries); err != nil {
		return nil, err
	}
	err = s.whileOpen(func() {
		histories = make([]store.History, len(queries))
		for i := range queries {
			histories[i] = s.logs[queries[i].Partition].load(&queries[i])
		}
	})
	return histories, err
}

// Tails implements [store.Store].
func (s *Store) Tails(_ context.Context, spans []store.Span) (tails []store.Tail, err error) {
	if err := bounds.Spans(s.info, spans); err != nil {
		return nil, err
	}
	err = s.whileOpen(func() {
		heads := s.heads()
		tails = make([]store.Tail, len(spans))
		for i, span := range spans {
			tails[i] = s.logs[span.Partition].tail(span, heads[span.Partition])
		}
	})
	return tails, err
}

// Heads implements [store.Store].
func (s *Store) Heads(context.Context) (heads []store.Head, err error) {
	err = s.whileOpen(func() { heads = s.heads() })
	return heads, err
}

func (s *Store) heads() []store.Head {
	s.appending.Lock()
	defer s.appending.Unlock()
	heads := make([]store.Head, len(s.logs))
	for i := range heads {
		heads[i] = s.logs[i].head
	}
	return heads
}

// Cells implements [store.Store].
func (s *Store) Cells(_ context.Context, ranges []store.Range) ([][]store.Cell, error) {
	// Reading a clone, which is copy-on-write, holds up no swap.
	var cells *btree.BTreeG[store.Cell]
	if err := s.withCells(func() { cells = s.cells.Clone() }); err != nil {
		return nil, err
	}
	lists := make([][]store.Cell, len(ranges))
	for i, r := range ranges {
		lists[i] = list(cells, r)
	}
	return lists, nil
}

func list(cells *btree.BTreeG[store.Cell], r store.Range) []store.Cell {
	page := store.CellPage{Limit: r.Limit}
	first, end := max(r.Prefix, r.After+"\x00"), cmp.Or(r.End(), "\xff") // UTF-8 has no byte 0xff
	visit := func(cell store.Cell) bool {
		wanted := !page.Full() && cell.Key >= first
		if wanted && cell.Key != end {
			page.Add(cell)
		}
		return wanted
	}
	if r.Descending {
		cells.DescendLessOrEqual(store.Cell{Key: end}, visit)
	} else {
		cells.AscendRange(store.Cell{Key: first}, store.Cell{Key: end}, visit)
	}
	return page.Cells
}

// Get implements [store.Store].
func (s *Store) Get(_ context.Context, keys []string) (cells []store.Cell, err error) {
	err = s.withCells(func() {
		cells = make([]store.Cell, len(keys))
		for i, key := range keys {
			cells[i] = s.cell(key)
		}
	})
	return cells, err
}

// Swap implements [store.Store].
func (s *Store) Swap(_ context.Context, swaps []store.Swap) (refusals []error, err error) {
	if err := bounds.Swaps(s.info, swaps); err != nil {
		return nil, err
	}
	err = s.withCells(func() {
		refusals = make([]error, len(swaps))
		for i := range swaps {
			if refusals[i] = swaps[i].Check(s.inLog, s.cell); refusals[i] == nil {
				s.put(swaps[i].Cells)
			}
		}
	})
	return refusals, err
}

func (s *Store) inLog(mark store.Mark) bool { return s.logs[mark.Partition].contains(mark.Head) }

func (s *Store) put(cells []store.Cell) {
	for _, cell := range cells {
		cell.Revision, cell.Was = s.cell(cell.Key).Revision+1, nil
		if cell.Value == nil {
			s.cells.Delete(cell)
		} else {
			s.cells.ReplaceOrInsert(cell)
		}
	}
}

// Close implements [store.Store].
func (s *Store) Close() error {
	s.closing.Lock()
	defer s.closing.Unlock()
	s.closed = true
	return nil
}

func (s *Store) cell(key string) store.Cell {
	cell, _ := s.cells.Get(store.Cell{Key: key})
	cell.Key = key
	return cell
}
