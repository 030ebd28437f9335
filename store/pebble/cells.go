package pebble

import (
	"bytes"
	"cmp"
	"context"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

// cellKey returns the Pebble key that holds a cell's revision and value.
func cellKey(key string) []byte { return append([]byte{'c'}, key...) }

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
	iter.SetBounds(cellKey(r.Prefix), cellKey(r.Prefix+"\xff")) // keys are UTF-8, which has no byte 0xff
	page := store.CellPage{Limit: r.Limit}
	for ok := iter.SeekGE(cellKey(r.After + "\x00")); ok && !page.Full(); ok = iter.Next() {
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
