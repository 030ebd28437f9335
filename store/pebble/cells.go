package pebble

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/codec"
	"github.com/troupe/troupe/store"
)

// Cells implements [store.Store].
func (s *Store) Cells(_ context.Context, prefix, after string, limit int) ([]store.Cell, error) {
	page := store.CellPage{Limit: limit}
	err := s.use(func() error {
		iter, err := s.syncedCells(prefix)
		if err != nil {
			return err
		}
		for ok := iter.SeekGE(cellKey(after + "\x00")); ok && err == nil && !page.Full(); ok = iter.Next() {
			value := codec.Decoder{Data: iter.Value()}
			cell := store.Cell{Key: string(iter.Key()[1:]), Revision: value.Uvarint()}
			cell.Value, err = bytes.Clone(value.Data), value.Err
			page.Add(cell)
		}
		return s.explainRead(cmp.Or(err, iter.Close()))
	})
	if err != nil {
		return nil, err
	}
	return page.Cells, nil
}

// Get implements [store.Store].
func (s *Store) Get(_ context.Context, keys []string) ([]store.Cell, error) {
	cells := make([]store.Cell, len(keys))
	err := s.use(func() error {
		iter, err := s.syncedCells("")
		if err != nil {
			return err
		}
		for i := 0; i < len(keys) && err == nil; i++ {
			cells[i], err = seekCell(iter, keys[i])
			cells[i].Value = bytes.Clone(cells[i].Value)
		}
		return s.explainRead(cmp.Or(err, iter.Close()))
	})
	if err != nil {
		return nil, err
	}
	return cells, nil
}

// syncedCells takes a view of the cells with a prefix while no swap awaits its sync.
func (s *Store) syncedCells(prefix string) (*pebble.Iterator, error) {
	s.unsynced.Lock()
	defer s.unsynced.Unlock()
	if cause := s.fault(); cause != nil {
		return nil, cause
	}
	// Keys are UTF-8, which has no byte 0xff.
	return s.db.NewIter(&pebble.IterOptions{LowerBound: cellKey(prefix), UpperBound: cellKey(prefix + "\xff")})
}

// Swap implements [store.Store].
func (s *Store) Swap(_ context.Context, cells []store.Cell) error {
	return s.use(func() error {
		err := s.swap(cells)
		if errors.Is(err, store.ErrConflict) {
			// A conflict tells of another swap, so it waits for that one's sync as a read does.
			s.unsynced.Lock()
			defer s.unsynced.Unlock()
			return cmp.Or(s.fault(), err)
		}
		return err
	})
}

func (s *Store) swap(cells []store.Cell) error {
	s.unsynced.RLock()
	defer s.unsynced.RUnlock()
	s.swapping.Lock()
	unlock := sync.OnceFunc(s.swapping.Unlock)
	defer unlock()

	batch := s.db.NewBatch()
	defer batch.Close()
	if err := s.stage(batch, cells); err != nil || len(cells) == 0 {
		return err
	}
	// Even a swap that changes nothing syncs: what it checked may not be synced yet.
	_ = batch.LogData(nil, nil)
	err := s.apply(batch)
	unlock()
	return s.awaitSync(batch, err)
}

// stage checks the cells and adds them to the batch, in the order of their keys,
// in which both are quickest.
func (s *Store) stage(batch *pebble.Batch, cells []store.Cell) error {
	iter, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	var value []byte
	for _, cell := range slices.SortedFunc(slices.Values(cells), func(a, b store.Cell) int { return strings.Compare(a.Key, b.Key) }) {
		var stored store.Cell
		if stored, err = seekCell(iter, cell.Key); err == nil && !cell.Replaces(&stored) {
			err = store.ErrConflict
		}
		if err != nil {
			err = fmt.Errorf("cell %q: %w", cell.Key, err)
			break
		}
		// Only an indexed batch can fail.
		if cell.Value != nil {
			value = append(binary.AppendUvarint(value[:0], stored.Revision+1), cell.Value...)
			_ = batch.Set(cellKey(cell.Key), value, nil)
		} else if stored.Revision > 0 {
			_ = batch.Delete(cellKey(cell.Key), nil)
		}
	}
	return s.explainRead(cmp.Or(err, iter.Close()))
}

// seekCell returns a cell whose value is valid until the iterator moves.
func seekCell(iter *pebble.Iterator, key string) (store.Cell, error) {
	if !iter.SeekPrefixGE(cellKey(key)) {
		return store.Cell{Key: key}, iter.Error()
	}
	value := codec.Decoder{Data: iter.Value()}
	revision := value.Uvarint()
	return store.Cell{Key: key, Value: value.Data, Revision: revision}, cmp.Or(iter.Error(), value.Err)
}
