package pebble

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// cellKey returns the Pebble key that holds a cell's revision and value.
func cellKey(key string) []byte { return append([]byte{'c'}, key...) }

// The keys of all cells lie between these, since UTF-8 has no byte 0xff.
var cellsStart, cellsEnd = cellKey(""), cellKey("\xff")

// Cells implements [store.Store].
func (s *Store) Cells(_ context.Context, ranges []store.Range) ([][]store.Cell, error) {
	return readEach(s, ranges, listCells)
}

// Get implements [store.Store].
func (s *Store) Get(_ context.Context, keys []string) ([]store.Cell, error) {
	return readEach(s, keys, func(iter *pebble.Iterator, key string) (store.Cell, error) {
		cell, err := seekCell(iter, key)
		cell.Value = bytes.Clone(cell.Value)
		return cell, err
	})
}

// readEach answers requests for cells as of one moment, and returns once all that it may have seen is synced.
func readEach[Request, Result any](s *Store, requests []Request, read func(*pebble.Iterator, Request) (Result, error)) ([]Result, error) {
	return whileOpen(s, func() ([]Result, error) {
		results := make([]Result, len(requests))
		var lastSwap *chan struct{}
		err := s.iterate(func(iter *pebble.Iterator) (err error) {
			lastSwap = s.lastSwap.Load()
			for i := 0; i < len(requests) && err == nil; i++ {
				results[i], err = read(iter, requests[i])
			}
			return err
		})
		return results, cmp.Or(s.awaitSwap(lastSwap), err)
	})
}

// awaitSwap waits for a channel from s.lastSwap, and returns nil if that swap is durable.
func (s *Store) awaitSwap(synced *chan struct{}) error {
	if synced != nil {
		<-*synced
	}
	return s.failure.Err()
}

func listCells(iter *pebble.Iterator, r store.Range) ([]store.Cell, error) {
	first, end := max(r.Prefix, r.After+"\x00"), cmp.Or(r.End(), "\xff") // UTF-8 has no byte 0xff
	if first >= end {
		return nil, nil
	}
	iter.SetBounds(cellKey(first), cellKey(end))
	start, step := iter.First, iter.Next
	if r.Descending {
		start, step = iter.Last, iter.Prev
	}
	page := store.CellPage{Limit: r.Limit}
	for ok := start(); ok && !page.Full(); ok = step() {
		cell, err := decodeCell(iter, string(iter.Key()[1:]))
		if err != nil {
			return nil, err
		}
		cell.Value = bytes.Clone(cell.Value)
		page.Add(cell)
	}
	return page.Cells, iter.Error()
}

func seekCell(iter *pebble.Iterator, key string) (store.Cell, error) {
	if !iter.SeekPrefixGE(cellKey(key)) {
		return store.Cell{Key: key}, iter.Error()
	}
	return decodeCell(iter, key)
}

// decodeCell returns the cell that the iterator is on. Its value is valid until the iterator moves.
func decodeCell(iter *pebble.Iterator, key string) (store.Cell, error) {
	value := codec.Decoder{Data: iter.Value()}
	revision := value.Uvarint()
	return store.Cell{Key: key, Value: value.Data, Revision: revision}, cmp.Or(iter.Error(), value.Err)
}

// Swap implements [store.Store].
func (s *Store) Swap(_ context.Context, swaps []store.Swap) ([]error, error) {
	if err := bounds.Swaps(s.info, swaps); err != nil {
		return nil, err
	}
	return whileOpen(s, func() ([]error, error) { return s.swap(swaps) })
}

func (s *Store) swap(swaps []store.Swap) ([]error, error) {
	inLog, err := s.journal.FindMarks(s.db, swaps) // logs only grow, so this needs no lock
	if err != nil {
		return nil, err
	}
	cells := newCellSet(swaps)
	s.swapping.Lock()
	unlock := sync.OnceFunc(s.swapping.Unlock)
	defer unlock()
	if err := s.iterate(cells.load); err != nil {
		return nil, err
	}
	refusals := make([]error, len(swaps))
	for i := range swaps {
		if refusals[i] = swaps[i].Check(func(mark store.Mark) bool { return inLog[mark] }, cells.get); refusals[i] == nil {
			cells.put(swaps[i].Cells)
		}
	}
	batch := s.db.NewBatch()
	defer batch.Close()
	if cells.addChanges(batch); batch.Empty() {
		lastSwap := s.lastSwap.Load()
		unlock()
		return refusals, s.awaitSwap(lastSwap)
	}
	synced := make(chan struct{})
	defer close(synced)
	s.lastSwap.Store(&synced) // before a reader can see the batch
	// A panic must fail the store before closing synced wakes the readers.
	return refusals, s.catchPanic(func() error {
		err := s.db.ApplyNoSyncWait(batch, pebble.Sync)
		unlock()
		return s.failure.AwaitSync(batch, err)
	})
}

// cellSet is a working copy of the cells that the swaps of one call name.
type cellSet struct {
	keys  []string // sorted, since Pebble reads and writes fastest in key order
	byKey map[string]*stagedCell
}

type stagedCell struct {
	store.Cell
	compared bool // a swap checks the value, so it must be loaded
	changed  bool
}

func newCellSet(swaps []store.Swap) *cellSet {
	set := &cellSet{byKey: map[string]*stagedCell{}}
	for i := range swaps {
		for _, cells := range [...][]store.Cell{swaps[i].Cells, swaps[i].Unchanged} {
			for _, cell := range cells {
				staged := set.byKey[cell.Key]
				if staged == nil {
					staged = new(stagedCell)
					set.keys, set.byKey[cell.Key] = append(set.keys, cell.Key), staged
				}
				staged.compared = staged.compared || cell.Was != nil
			}
		}
	}
	slices.Sort(set.keys)
	return set
}

func (set *cellSet) load(iter *pebble.Iterator) error {
	for _, key := range set.keys {
		stored, err := seekCell(iter, key)
		if err != nil {
			return fmt.Errorf("cell %q: %w", key, err)
		}
		staged := set.byKey[key]
		if staged.Revision = stored.Revision; staged.compared {
			staged.Value = bytes.Clone(stored.Value)
		}
	}
	return nil
}

func (set *cellSet) get(key string) store.Cell { return set.byKey[key].Cell }

func (set *cellSet) put(cells []store.Cell) {
	for _, cell := range cells {
		switch staged := set.byKey[cell.Key]; {
		case cell.Value != nil:
			staged.Value, staged.Revision, staged.changed = cell.Value, staged.Revision+1, true
		case staged.Revision > 0:
			staged.Value, staged.Revision, staged.changed = nil, 0, true
		}
	}
}

// addChanges adds the changed cells to a batch. Only an indexed batch could fail.
func (set *cellSet) addChanges(batch *pebble.Batch) {
	var value []byte
	for _, key := range set.keys {
		switch staged := set.byKey[key]; {
		case !staged.changed:
		case staged.Value == nil:
			_ = batch.Delete(cellKey(key), nil)
		default:
			value = append(binary.AppendUvarint(value[:0], staged.Revision), staged.Value...)
			_ = batch.Set(cellKey(key), value, nil)
		}
	}
}
