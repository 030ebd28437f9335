package postgres

import (
	"bytes"
	"context"
	"fmt"

	"github.com/troupe/troupe/store"
)

// Cells implements [store.Store].
func (s *Store) Cells(ctx context.Context, ranges []store.Range) ([][]store.Cell, error) {
	var prefixes, afters, ends texts
	var directions smallints
	var limits bigints
	for _, r := range ranges {
		prefixes.add(r.Prefix)
		afters.add(r.After)
		ends.add(r.End())
		if r.Descending {
			directions.add(-1)
		} else {
			directions.add(1)
		}
		limits.add(uint64(max(r.Limit, 0)))
	}
	lists := make([][]store.Cell, len(ranges))
	err := s.transact(ctx, s.shares.cells, beginRead, s.call("*", "list_cells", func(r row) error {
		cell, err := decodeCell(r[1:])
		lists[r.number(0)-1] = append(lists[r.number(0)-1], cell)
		return err
	}, s.label, prefixes.take(), afters.take(), ends.take(), directions.take(), limits.take(), integer(store.PageBytes)))
	if err != nil {
		return nil, err
	}
	return lists, nil
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	var wanted texts
	for _, key := range keys {
		wanted.add(key)
	}
	cells := make([]store.Cell, 0, len(keys))
	err := s.transact(ctx, s.shares.cells, beginRead, s.call("*", "get_cells", func(r row) error {
		cell, err := decodeCell(r)
		cells = append(cells, cell)
		return err
	}, s.label, wanted.take()))
	if err != nil {
		return nil, err
	}
	return cells, nil
}

// decodeCell reads a row like those of the table "cells".
func decodeCell(r row) (store.Cell, error) {
	cell := store.Cell{Key: string(r[0]), Revision: r.unsigned(1), Value: bytes.Clone(r[3])}
	if cell.Value != nil && r.unsigned(2) != sumNamed(cell.Key, cell.Value) {
		return cell, fmt.Errorf("%w: the cell %q does not match its checksum", store.ErrDamaged, cell.Key)
	}
	return cell, nil
}
