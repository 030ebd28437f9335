package pebble

import (
	"bytes"
	"cmp"
	"context"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

// Cells implements [store.Store].
func (s *Store) Cells(_ context.Context, ranges []store.Range) ([][]store.Cell, error) {
	lists := make([][]store.Cell, len(ranges))
	err := s.readCells(func(iter *pebble.Iterator) (err error) {
		for i := 0; i < len(ranges) && err == nil; i++ {
			lists[i], err = listCells(iter, ranges[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return lists, nil
}

func listCells(iter *pebble.Iterator, r store.Range) (_ []store.Cell, err error) {
	iter.SetBounds(cellKey(r.Prefix), cellKey(r.Prefix+"\xff")) // keys are UTF-8, which has no byte 0xff
	page := store.CellPage{Limit: r.Limit}
	for ok := iter.SeekGE(cellKey(r.After + "\x00")); ok && err == nil && !page.Full(); ok = iter.Next() {
		value := codec.Decoder{Data: iter.Value()}
		cell := store.Cell{Key: string(iter.Key()[1:]), Revision: value.Uvarint()}
		cell.Value, err = bytes.Clone(value.Data), value.Err
		page.Add(cell)
	}
	return page.Cells, cmp.Or(iter.Error(), err)
}

// Get implements [store.Store].
func (s *Store) Get(_ context.Context, keys []string) ([]store.Cell, error) {
	cells := make([]store.Cell, len(keys))
	err := s.readCells(func(iter *pebble.Iterator) (err error) {
		for i := 0; i < len(keys) && err == nil; i++ {
			cells[i], err = seekCell(iter, keys[i])
			cells[i].Value = bytes.Clone(cells[i].Value)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return cells, nil
}

// readCells reads cells as of one moment, and returns once all that it may have seen is synced.
func (s *Store) readCells(read func(*pebble.Iterator) error) error {
	return s.use(func() error {
		iter, err := s.db.NewIter(nil)
		if err != nil {
			return err
		}
		seen := s.lastSwap.Load()
		err = read(iter)
		err = s.explainRead(cmp.Or(err, iter.Close()))
		return cmp.Or(s.awaitSwap(seen), err)
	})
}

// awaitSwap is given what [Store.lastSwap] held.
func (s *Store) awaitSwap(synced *chan struct{}) error {
	if synced != nil {
		<-*synced
	}
	return s.fault()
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
