package progress

import (
	"context"

	"github.com/troupe/troupe/store"
)

// RowEdits returns the edits that remove a tenant's rows from an edition, with the entries of its indexes.
func (n Name) RowEdits(tenant string) []Edit {
	return []Edit{{Prefix: n.Rows() + tenant + "/", Change: remove}, {Prefix: n.Entries() + tenant + "/", Change: remove}}
}

// HasRows reports whether any edition of a projection has a row.
func HasRows(ctx context.Context, in store.Store, base string) (bool, error) {
	firsts, err := in.Cells(ctx, []store.Range{{Prefix: rowSpace + base + "@", Limit: 1}})
	return err == nil && len(firsts[0]) > 0, err
}

// StartOver gives up all rows of a projection that no node runs. If it is ever run again, it builds them from the beginning.
func StartOver(ctx context.Context, in store.Store, base string, cell store.Cell) error {
	view, err := DecodeView(cell)
	if err != nil {
		return err
	}
	next := View{Edition: view.Edition, Begun: max(view.Begun, view.highest()), Replaced: view.Replaced}
	next.Rebuild = max(view.Rebuilds, view.Rebuild, view.Next.Rebuild) + 1
	start := Projection{Heads: make([]store.Head, in.Info().Partitions)}
	swap := store.Swap{Cells: []store.Cell{Replace(cell, next.Encode()), Overwrite(Name{base, next.Edition}.ProgressKey(), start.Encode())}}
	for _, name := range view.Editions(base) { // which fences out a node that has not heard of the retirement
		swap.Cells = append(swap.Cells, Overwrite(name.ProgressKey(), nil))
	}
	return store.SwapOne(ctx, in, swap)
}

// Discard is [Sweep] for all editions that a view does not name, and reports whether there was any.
func Discard(ctx context.Context, in store.Store, base string, cell store.Cell) (found bool, err error) {
	for after := ""; ; found = true {
		if after, err = sweep(ctx, in, base, cell, after, false); after == "" || err != nil {
			return found, err
		}
	}
}
