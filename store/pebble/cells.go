package pebble

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
)

// Cells implements [store.Store].
func (s *Store) Cells(_ context.Context, prefix, after string, limit int) (cells []store.Cell, err error) {
	err = s.use(func() error {
		iter, err := s.syncedCells(prefix)
		if err != nil {
			return err
		}
		for ok := iter.SeekGE(cellKey(after + "\x00")); ok && err == nil && len(cells) < limit; ok = iter.Next() {
			value := decoder{data: iter.Value()}
			cell := store.Cell{Key: string(iter.Key()[1:]), Revision: value.uvarint()}
			cell.Value, err = bytes.Clone(value.data), value.err
			cells = append(cells, cell)
		}
		return errors.Join(err, iter.Close())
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
	for _, cell := range cells {
		if err := s.stage(batch, cell); err != nil {
			return fmt.Errorf("cell %q: %w", cell.Key, err)
		}
	}
	if batch.Empty() {
		return nil
	}
	err := s.apply(batch)
	unlock()
	return s.awaitSync(batch, err)
}

func (s *Store) stage(batch *pebble.Batch, cell store.Cell) error {
	key := cellKey(cell.Key)
	var revision uint64
	switch value, closer, err := s.db.Get(key); {
	case err == nil:
		revision, _ = binary.Uvarint(value)
		if err := closer.Close(); err != nil {
			return err
		}
	case !errors.Is(err, pebble.ErrNotFound):
		return err
	}
	switch {
	case revision != cell.Revision:
		return store.ErrConflict
	case cell.Value == nil:
		return batch.Delete(key, nil)
	default:
		return batch.Set(key, append(binary.AppendUvarint(nil, revision+1), cell.Value...), nil)
	}
}
