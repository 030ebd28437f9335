package store

import (
	"context"
	"fmt"
)

// IncompleteKey is the cell that marks a store which is still being filled from
// another. Its value says from which.
const IncompleteKey = "incomplete"

// CheckComplete refuses a store that a copy has begun and not finished. A node on
// it would decide again what the missing part has decided.
func CheckComplete(ctx context.Context, s Store) error {
	cells, err := s.Get(ctx, []string{IncompleteKey})
	if err == nil && cells[0].Value != nil {
		err = fmt.Errorf("the store is an unfinished copy of %q; run the copy again to finish it", cells[0].Value)
	}
	return err
}
