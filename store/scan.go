package store

import (
	"cmp"
	"context"
	"fmt"
	"iter"
)

// Records yields the records that a query asks for and all that follow, reading
// them in pages of its limit. An error is the last thing that it yields.
func Records(ctx context.Context, from Store, query Query) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		for more := true; more; {
			histories, err := from.Load(ctx, []Query{query})
			if err = cmp.Or(ctx.Err(), err); err != nil {
				yield(nil, err)
				return
			}
			more = histories[0].More
			for i := range histories[0].Records {
				record := &histories[0].Records[i]
				if query.After = record.Head.Position; !yield(record, nil) {
					return
				}
			}
		}
	}
}

// CellPages yields the cells that [Store.Cells] lists and all that follow, in pages
// that are not empty. An error is the last thing that it yields.
func CellPages(ctx context.Context, from Store, prefix, after string, limit int) iter.Seq2[[]Cell, error] {
	return func(yield func([]Cell, error) bool) {
		for more := true; more; {
			cells, err := from.Cells(ctx, prefix, after, limit)
			if err = cmp.Or(context.Cause(ctx), err); err != nil {
				yield(nil, fmt.Errorf("the cells after %q cannot be read: %w", cmp.Or(after, prefix), err))
				return
			}
			page := CellPage{Limit: limit}
			for _, cell := range cells {
				page.Add(cell)
				after = cell.Key
			}
			more = len(cells) > 0 && yield(cells, nil) && page.Full()
		}
	}
}
