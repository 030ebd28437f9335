package stores

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/store"
)

// projectionSpace is the key prefix of the projections' cells: see docs/format.md.
const projectionSpace = "projection/"

// SQLProjections lists the projections that write the user's own tables. A copy includes their progress, but not
// the tables.
func SQLProjections(ctx context.Context, s store.Store) (names []string, _ error) {
	for page, err := range store.CellPages(ctx, s, store.Range{Prefix: projectionSpace, Limit: cellPage}) {
		if err != nil {
			return nil, err
		}
		for _, cell := range page {
			var projection struct {
				Tables bool `json:"tables"`
			}
			if err := json.Unmarshal(cell.Value, &projection); err != nil {
				return nil, fmt.Errorf("the cell %q: %w", cell.Key, err)
			}
			if projection.Tables {
				names = append(names, strings.TrimPrefix(cell.Key, projectionSpace))
			}
		}
	}
	return names, nil
}
