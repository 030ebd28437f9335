package store

import (
	"cmp"
	"context"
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
