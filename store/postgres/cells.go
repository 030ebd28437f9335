package postgres

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/store"
)

// Cells implements [store.Store].
func (s *Store) Cells(ctx context.Context, ranges []store.Range) ([][]store.Cell, error) {
	var prefixes, afters texts
	var limits bigints
	for _, r := range ranges {
		prefixes.add(r.Prefix)
		afters.add(r.After)
		limits.add(uint64(max(r.Limit, 0)))
	}
	list := s.call("*", "list_cells", text(s.info.ID), prefixes.take(), afters.take(), limits.take(), integer(store.PageBytes))
	return s.readCells(ctx, len(ranges), list)
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	var wanted texts
	for _, key := range keys {
		wanted.add(key)
	}
	lists, err := s.readCells(ctx, 1, s.call("1, *", "get_cells", text(s.info.ID), wanted.take()))
	if err != nil {
		return nil, err
	}
	return lists[0], nil
}

func (s *Store) readCells(ctx context.Context, count int, read statement) ([][]store.Cell, error) {
	lists := make([][]store.Cell, count)
	var n int
	var cell store.Cell
	var checksum int64
	err := s.transact(ctx, s.cells, beginRead, read.scan(func() error {
		if cell.Value != nil && uint64(checksum) != sumNamed(cell.Key, cell.Value) {
			return fmt.Errorf("%w: the cell %q does not match its checksum", store.ErrDamaged, cell.Key)
		}
		lists[n-1] = append(lists[n-1], cell)
		return nil
	}, &n, &cell.Key, &cell.Revision, &checksum, &cell.Value))
	if err != nil {
		return nil, err
	}
	return lists, nil
}
