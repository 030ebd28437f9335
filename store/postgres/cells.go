package postgres

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/store"
)

// Cells implements [store.Store].
func (s *Store) Cells(ctx context.Context, prefix, after string, limit int) ([]store.Cell, error) {
	return s.readCells(ctx, "list_cells", text(s.info.ID), text(prefix), text(after), bigint(uint64(max(limit, 0))), integer(store.PageBytes))
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	var wanted texts
	for _, key := range keys {
		wanted.add(key)
	}
	return s.readCells(ctx, "get_cells", text(s.info.ID), wanted.take())
}

func (s *Store) readCells(ctx context.Context, function string, arguments ...[]byte) (cells []store.Cell, _ error) {
	var cell store.Cell
	var checksum int64
	err := s.transact(ctx, s.cells, beginRead, s.call("*", function, arguments...).scan(func() error {
		if cell.Value != nil && uint64(checksum) != sumNamed(cell.Key, cell.Value) {
			return fmt.Errorf("%w: the cell %q does not match its checksum", store.ErrDamaged, cell.Key)
		}
		cells = append(cells, cell)
		return nil
	}, &cell.Key, &cell.Revision, &checksum, &cell.Value))
	if err != nil {
		return nil, err
	}
	return cells, nil
}

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, cells []store.Cell) error {
	var conflict *string
	if err := s.transact(ctx, s.cells, beginWrite, s.swap("conflict", cells).scan(nil, &conflict)); err != nil || conflict == nil {
		return err
	}
	return fmt.Errorf("cell %q: %w", *conflict, store.ErrConflict)
}

func (s *Store) swap(columns string, cells []store.Cell) statement {
	var keys texts
	var revisions, checksums bigints
	var values, formers byteas
	for _, cell := range cells {
		keys.add(cell.Key)
		revisions.add(cell.Revision) // AnyRevision is -1 there
		checksums.add(sumNamed(cell.Key, cell.Value))
		values.add(cell.Value)
		formers.add(cell.Was)
	}
	return s.call(columns, "swap", text(s.info.ID), keys.take(), revisions.take(), checksums.take(), values.take(), formers.take())
}
