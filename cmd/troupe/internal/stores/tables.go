package stores

import (
	"context"
	"strings"

	"github.com/troupe/troupe/store"
)

// Package saga keeps a cell for each projection, and one for each of its rows.
const projectionSpace, rowSpace = "projection/", "row/"

// RowlessProjections names those that have no row in the store, as is so with all
// that write the user's own tables. A copy takes their progress, and not the tables.
func RowlessProjections(ctx context.Context, s store.Store) (names []string, _ error) {
	for page, err := range cellPages(ctx, s, projectionSpace) {
		if err != nil {
			return nil, err
		}
		for _, cell := range page {
			name := strings.TrimPrefix(cell.Key, projectionSpace)
			rows, err := s.Cells(ctx, rowSpace+name+"@", "", 1)
			if err != nil {
				return nil, err
			}
			if len(rows) == 0 {
				names = append(names, name)
			}
		}
	}
	return names, nil
}
