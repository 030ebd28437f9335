package stores

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/store"
)

var errDiffer = errors.New("the stores differ")

// compare reads both stores through, and fails with errDiffer unless they are the same.
func (c *copier) compare(ctx context.Context) error {
	if have, want := countRecords(c.reached), countRecords(c.goal); have != want {
		return fmt.Errorf("%w: the source has %d records, and the target %d", errDiffer, want, have)
	}
	if err := c.compareLogs(ctx, "comparing", refuseDiffering); err != nil {
		return err
	}
	if err := c.diffCells(ctx, func(cells []store.Cell) error { return fmt.Errorf("%w in the cell %q", errDiffer, cells[0].Key) }); err != nil {
		return err
	}
	source, sourceErr := c.from.Heads(ctx)
	target, targetErr := c.to.Heads(ctx)
	switch err := errors.Join(sourceErr, targetErr); {
	case err != nil:
		return err
	case !slices.Equal(source, c.goal):
		return errors.New("the source has changed during the copy; stop its service, and run the copy again")
	case !slices.Equal(target, c.reached):
		return errWritten
	}
	return nil
}

// refuseDiffering names the first of some records that differ between the stores.
func refuseDiffering(_ context.Context, partition int, differing []store.Replacement) error {
	return fmt.Errorf("%w in partition %d, at position %d", errDiffer, partition, differing[0].Was.Head.Position)
}

// compareLogs fails with errDiffer if one of the target's logs is longer than the source's. It gives
// each, a page at a time, the target's records that differ, with the source's as their replacements.
func (c *copier) compareLogs(ctx context.Context, step string, each func(context.Context, int, []store.Replacement) error) error {
	done := &meter{tell: c.progress, step: step, total: countRecords(c.reached)}
	for p, head := range c.reached {
		if head.Position > c.goal[p].Position {
			return fmt.Errorf("%w: the target has more records in partition %d", errDiffer, p)
		}
		for after := uint64(0); after < head.Position; {
			want, err := readLog(ctx, c.from, p, after, head.Position)
			if err != nil {
				return fmt.Errorf("the source: partition %d: %w", p, err)
			}
			have, err := readLog(ctx, c.to, p, after, after+uint64(len(want)))
			if err != nil {
				return fmt.Errorf("the target: partition %d: %w", p, err)
			}
			var differing []store.Replacement
			for i := range have {
				if after++; fingerprint(&have[i]) != fingerprint(&want[i]) {
					differing = append(differing, store.Replacement{Was: have[i], Now: want[i]})
				}
			}
			if len(differing) > 0 {
				if err := each(ctx, p, differing); err != nil {
					return err
				}
			}
			done.add(len(have))
		}
	}
	return nil
}

// diffCells calls each, a page at a time, with the swaps that would make the target's cells equal the source's. It
// ignores the cell [store.IncompleteKey].
func (c *copier) diffCells(ctx context.Context, each func([]store.Cell) error) error {
	// List the target's keys first, while there are still few of them.
	for _, listed := range []store.Store{c.to, c.from} {
		for page, err := range store.CellPages(ctx, listed, store.Range{Limit: cellPage}) {
			if err == nil {
				page, err = c.swapsFor(ctx, page)
			}
			if err == nil && len(page) > 0 {
				err = each(page)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *copier) swapsFor(ctx context.Context, page []store.Cell) (swaps []store.Cell, err error) {
	keys := make([]string, len(page))
	for i := range page {
		keys[i] = page[i].Key
	}
	want, sourceErr := c.from.Get(ctx, keys)
	have, targetErr := c.to.Get(ctx, keys)
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return nil, err
	}
	for i, key := range keys {
		same := (have[i].Value == nil) == (want[i].Value == nil) && bytes.Equal(have[i].Value, want[i].Value)
		if !same && key != store.IncompleteKey {
			swaps = append(swaps, store.Cell{Key: key, Value: want[i].Value, Revision: have[i].Revision})
		}
	}
	return swaps, nil
}
