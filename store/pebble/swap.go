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

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Swap implements [store.Store].
func (s *Store) Swap(_ context.Context, swaps []store.Swap) (refusals []error, err error) {
	if err := bounds.Swaps(s.info, swaps); err != nil {
		return nil, err
	}
	err = s.use(func() error {
		// The logs of an open store only grow, so marks need no lock.
		inLog, err := s.findMarks(swaps)
		if err == nil {
			refusals, err = s.swap(swaps, inLog)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return refusals, nil
}

// findMarks says of each mark that the swaps rest on whether it is in the log.
func (s *Store) findMarks(swaps []store.Swap) (map[store.Mark]bool, error) {
	inLog, views := map[store.Mark]bool{}, map[store.Mark]*view{}
	for i := range swaps {
		for _, mark := range swaps[i].RestsOn {
			if views[mark] == nil {
				views[mark] = s.view(mark.Partition)
			}
		}
	}
	if len(views) == 0 {
		return inLog, nil
	}
	return inLog, s.read(func(r *reader) (err error) {
		for mark, v := range views {
			if inLog[mark], err = r.holds(v, mark.Head); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) swap(swaps []store.Swap, inLog map[store.Mark]bool) ([]error, error) {
	cells := newCellSet(swaps)
	s.swapping.Lock()
	unlock := sync.OnceFunc(s.swapping.Unlock)
	defer unlock()
	if err := s.explainRead(cells.load(s.db)); err != nil {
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
	if cells.stage(batch); batch.Empty() {
		seen := s.lastSwap.Load()
		unlock()
		return refusals, s.awaitSwap(seen)
	}
	synced := make(chan struct{})
	defer close(synced)
	s.lastSwap.Store(&synced) // before a reader can see the batch
	err := s.contain(func() error {
		err := s.apply(batch)
		unlock()
		return s.awaitSync(batch, err)
	})
	return refusals, err
}

// cellSet holds the cells that the swaps of one call name, as those so far have left them.
type cellSet struct {
	keys  []string // in order, in which Pebble reads and writes them fastest
	byKey map[string]*stagedCell
}

type stagedCell struct {
	store.Cell
	// compared says that a swap checks the value, so it has to be kept.
	compared, changed bool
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

func (set *cellSet) load(db *pebble.DB) error {
	iter, err := db.NewIter(nil)
	if err != nil {
		return err
	}
	for _, key := range set.keys {
		var stored store.Cell
		if stored, err = seekCell(iter, key); err != nil {
			err = fmt.Errorf("cell %q: %w", key, err)
			break
		}
		staged := set.byKey[key]
		if staged.Revision = stored.Revision; staged.compared {
			staged.Value = bytes.Clone(stored.Value)
		}
	}
	return cmp.Or(err, iter.Close())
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

// stage adds what has changed to a batch. Only an indexed batch could fail.
func (set *cellSet) stage(batch *pebble.Batch) {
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
