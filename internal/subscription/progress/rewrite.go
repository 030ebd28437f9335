package progress

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/troupe/troupe/store"
)

// One read of [Rewrite] has at most so many ranges, which share a page.
const editsAtOnce = 64

// Edit is a change to the cells whose keys have a prefix.
type Edit struct {
	Prefix string
	// Change returns a cell's new value: nil to remove it, or the one that it has to leave it alone.
	Change func(store.Cell) []byte
	// RestsOn is as in [store.Swap].
	RestsOn []store.Mark
	// Changed is set once a cell has changed.
	Changed *bool

	after string
}

// Rewrite carries out edits, a page at a time. It replaces cells by their values, and reads a page again if another writer comes between.
func Rewrite(ctx context.Context, in store.Store, edits []Edit) error {
	for len(edits) > 0 {
		some := edits[:min(len(edits), editsAtOnce)]
		unfinished, err := rewritePages(ctx, in, some)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		edits = append(edits[len(some):], unfinished...)
	}
	return nil
}

func rewritePages(ctx context.Context, in store.Store, edits []Edit) (unfinished []Edit, _ error) {
	ranges := make([]store.Range, len(edits))
	for i, e := range edits {
		ranges[i] = store.Range{Prefix: e.Prefix, After: e.after, Limit: page / len(edits)}
	}
	pages, err := in.Cells(ctx, ranges)
	if err != nil {
		return nil, err
	}
	var swaps []store.Swap
	var changing []Edit
	for i, e := range edits {
		if writes := e.writes(pages[i]); len(writes) > 0 {
			swaps, changing = append(swaps, store.Swap{Cells: writes, RestsOn: e.RestsOn}), append(changing, e)
		}
	}
	var raced []string
	if len(swaps) > 0 {
		refusals, err := in.Swap(ctx, swaps)
		if err != nil {
			return nil, err
		}
		for i, e := range changing {
			if *e.Changed = true; errors.Is(refusals[i], store.ErrLost) {
				return nil, refusals[i]
			} else if refusals[i] != nil {
				raced = append(raced, e.Prefix)
			}
		}
	}
	for i, e := range edits {
		if slices.Contains(raced, e.Prefix) {
			unfinished = append(unfinished, e)
		} else if !ranges[i].IsLast(pages[i]) {
			e.after = pages[i][len(pages[i])-1].Key
			unfinished = append(unfinished, e)
		}
	}
	return unfinished, nil
}

func (e *Edit) writes(cells []store.Cell) (writes []store.Cell) {
	for _, cell := range cells {
		if value := e.Change(cell); value == nil || !bytes.Equal(value, cell.Value) {
			writes = append(writes, Replace(cell, value))
		}
	}
	return writes
}

// remove is the change that removes every cell.
func remove(store.Cell) []byte { return nil }

// changeTo makes a change to cells of a type. It removes one that is unreadable, since nothing says what that holds.
func changeTo[T any](change func(*T) (changed bool)) func(store.Cell) []byte {
	return func(cell store.Cell) []byte {
		switch value, err := decode[T](cell); {
		case err != nil:
			return nil
		case change(&value):
			return encode(&value)
		}
		return cell.Value
	}
}
