package postgres

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/store"
)

// Cells implements [store.Store].
func (s *Store) Cells(ctx context.Context, prefix, after string, limit int) ([]store.Cell, error) {
	return s.readCells(ctx, "list_cells", text(prefix), text(after), bigint(uint64(max(limit, 0))))
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	var wanted texts
	for _, key := range keys {
		wanted.add(key)
	}
	return s.readCells(ctx, "get_cells", wanted.take())
}

func (s *Store) readCells(ctx context.Context, function string, arguments ...[]byte) (cells []store.Cell, _ error) {
	var cell store.Cell
	err := s.transact(ctx, beginRead, s.call("*", function, arguments...).scan(func() error {
		cells = append(cells, cell)
		return nil
	}, &cell.Key, &cell.Revision, &cell.Value))
	if err != nil {
		return nil, err
	}
	return cells, nil
}

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, cells []store.Cell) error {
	var conflict *string
	if err := s.transact(ctx, beginWrite, s.swap("conflict", cells).scan(nil, &conflict)); err != nil || conflict == nil {
		return err
	}
	return fmt.Errorf("cell %q: %w", *conflict, store.ErrConflict)
}

func (s *Store) swap(columns string, cells []store.Cell) statement {
	var keys texts
	var revisions bigints
	var values, formers byteas
	for _, cell := range cells {
		keys.add(cell.Key)
		revisions.add(cell.Revision) // AnyRevision is -1 there
		values.add(cell.Value)
		formers.add(cell.Was)
	}
	return s.call(columns, "swap", integer(s.lockSpace), keys.take(), revisions.take(), values.take(), formers.take())
}
