package store

import (
	"cmp"
	"context"
	"fmt"
	"iter"
)

// Records yields the records that a query asks for and all later ones of the aggregate, reading them in pages of
// the query's limit. It stops after yielding an error.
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

// CellPages yields the cells of a range and all that follow, in pages that are not
// empty. An error is the last thing that it yields.
func CellPages(ctx context.Context, from Store, r Range) iter.Seq2[[]Cell, error] {
	return func(yield func([]Cell, error) bool) {
		for {
			pages, err := from.Cells(ctx, []Range{r})
			if err = cmp.Or(context.Cause(ctx), err); err != nil {
				yield(nil, fmt.Errorf("the cells after %q cannot be read: %w", cmp.Or(r.After, r.Prefix), err))
				return
			}
			cells := pages[0]
			if len(cells) == 0 {
				return
			}
			last := r.IsLast(cells)
			if r = r.Beyond(cells[len(cells)-1].Key); !yield(cells, nil) || last {
				return
			}
		}
	}
}

// ReadTail is [Store.Tails] for one span.
func ReadTail(ctx context.Context, from Store, span Span) (Tail, error) {
	tails, err := from.Tails(ctx, []Span{span})
	if err != nil {
		return Tail{}, err
	}
	return tails[0], nil
}

// SwapOne is [Store.Swap] for one swap, whose refusal is then the error.
func SwapOne(ctx context.Context, in Store, swap Swap) error {
	refusals, err := in.Swap(ctx, []Swap{swap})
	if err != nil {
		return err
	}
	return refusals[0]
}
