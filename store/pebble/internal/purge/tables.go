package purge

import (
	"bytes"
	"context"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Span is the keys from Start to End, which is not one of them.
type Span struct {
	Start, End []byte
	// Touch writes a key of the span again as it is, or deletes it if it is absent.
	Touch func(key []byte) error
}

// compactKeys leaves one entry for each key. It rewrites only tables that cover one, and those below them.
func compactKeys(ctx context.Context, db *pebble.DB, keys [][]byte) error {
	levels, err := db.SSTables()
	if err != nil {
		return err
	}
	// Keys are compacted together, unless there is a table between them that can be spared.
	apart := make([]bool, len(keys)+1) // from the key before
	for _, table := range slices.Concat(levels...) {
		next, _ := slices.BinarySearchFunc(keys, table.Smallest.UserKey, bytes.Compare)
		if next < len(keys) && bytes.Compare(keys[next], table.Largest.UserKey) > 0 {
			apart[next] = true
		}
	}
	for first, next := 0, 1; next <= len(keys); next++ {
		if next == len(keys) || apart[next] {
			if err := sink(ctx, db, keys[first], append(slices.Clip(keys[next-1]), 0)); err != nil {
				return err
			}
			first = next
		}
	}
	return nil
}

// compactSpan leaves one entry for each key in the span, and no deletion.
//
// A table that meets no other on its way down is only moved, and so keeps its deletions.
// Touching one of its keys sends a second table after it, with which it must be merged.
func compactSpan(ctx context.Context, db *pebble.DB, span Span) error {
	if err := sink(ctx, db, span.Start, span.End); err != nil {
		return err
	}
	for {
		levels, err := db.SSTables(pebble.WithKeyRangeFilter(span.Start, span.End), pebble.WithProperties())
		if err != nil {
			return err
		}
		var touched [][]byte
		for _, table := range levels[len(levels)-1] {
			if table.Properties.NumDeletions == 0 {
				continue
			}
			key := slices.MaxFunc([][]byte{table.Smallest.UserKey, span.Start}, bytes.Compare)
			if err := span.Touch(key); err != nil {
				return err
			}
			touched = append(touched, key)
		}
		if len(touched) == 0 {
			return nil
		}
		if err := flush(ctx, db); err != nil {
			return err
		}
		if err := compactKeys(ctx, db, touched); err != nil {
			return err
		}
	}
}

// sink takes all that the tables have between two keys to the lowest level.
//
// Pebble goes only one level beyond the lowest that has such a table when it starts. Its own
// compactions could take an old entry further than that meanwhile, unless there is no further level.
func sink(ctx context.Context, db *pebble.DB, start, end []byte) error {
	for {
		levels, err := db.SSTables(pebble.WithKeyRangeFilter(start, end))
		if err != nil || len(slices.Concat(levels...)) == 0 {
			return err
		}
		if err := db.Compact(ctx, start, end, true); err != nil || len(levels[len(levels)-1]) > 0 {
			return err
		}
	}
}
