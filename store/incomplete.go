package store

import (
	"context"
	"fmt"
)

// IncompleteKey is the key of the cell that marks a store as an unfinished copy. The cell's value names the source.
const IncompleteKey = "incomplete"

// CheckComplete returns an error if the store is an unfinished copy. A node on it would decide the requests in the
// missing records a second time.
func CheckComplete(ctx context.Context, s Store) error {
	cells, err := s.Get(ctx, []string{IncompleteKey})
	if err == nil && cells[0].Value != nil {
		err = fmt.Errorf("the store is an unfinished copy of %q; run the copy again to finish it", cells[0].Value)
	}
	return err
}
