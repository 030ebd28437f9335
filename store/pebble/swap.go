package pebble

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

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
