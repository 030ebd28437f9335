package postgres

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// cellLocks is the number of locks that the cells are spread over. Their numbers count down from -1.
const cellLocks = 256

// Swap implements [store.Store].
func (s *Store) Swap(ctx context.Context, swaps []store.Swap) ([]error, error) {
	if err := bounds.Swaps(s.info, swaps); err != nil {
		return nil, err
	}
	call, refusals := newSwapCall(swaps), make([]error, len(swaps))
	swap := s.call("*", "swap", func(r row) error {
		refusals[r.number(0)-1] = call.refusal(int(r.number(1)), string(r[2]))
		return nil
	}, call.take(s.label)...)
	if err := s.transact(ctx, s.shares.swaps, beginWrite, swap); err != nil {
		return nil, err
	}
	return refusals, nil
}

// swapCall gathers the arguments of the function "swap", column by column.
type swapCall struct {
	checked, written [cellLocks]bool
	// Each distinct mark is sent once, and named by its number, from 1.
	marks       []store.Mark
	markNumbers map[store.Mark]int

	restEnds, rests, conditionEnds, writeEnds, removalEnds integers
	conditionKeys, keys, removals                          texts
	revisions, checksums                                   bigints
	formers, values                                        byteas
}

func newSwapCall(swaps []store.Swap) *swapCall {
	c := &swapCall{markNumbers: map[store.Mark]int{}}
	for _, swap := range swaps {
		for _, mark := range swap.RestsOn {
			c.addMark(mark)
		}
		for _, cell := range swap.Unchanged {
			c.addCondition(&cell)
		}
		for _, cell := range swap.Cells {
			c.addCondition(&cell)
			c.addWrite(&cell)
		}
		c.restEnds.add(c.rests.count)
		c.conditionEnds.add(c.conditionKeys.count)
		c.writeEnds.add(c.keys.count)
		c.removalEnds.add(c.removals.count)
	}
	return c
}

func (c *swapCall) addMark(mark store.Mark) {
	if mark.Head == (store.Head{}) {
		return
	}
	if c.markNumbers[mark] == 0 {
		c.marks = append(c.marks, mark)
		c.markNumbers[mark] = len(c.marks)
	}
	c.rests.add(c.markNumbers[mark])
}

func (c *swapCall) addCondition(cell *store.Cell) {
	if cell.Revision == store.AnyRevision && cell.Was == nil {
		return
	}
	c.checked[xxh3.HashString(cell.Key)%cellLocks] = true
	c.conditionKeys.add(cell.Key)
	c.revisions.add(cell.Revision) // AnyRevision is -1 there
	c.formers.add(cell.Was)
}

func (c *swapCall) addWrite(cell *store.Cell) {
	c.written[xxh3.HashString(cell.Key)%cellLocks] = true
	if cell.Value == nil {
		c.removals.add(cell.Key)
		return
	}
	c.keys.add(cell.Key)
	c.checksums.add(sumNamed(cell.Key, cell.Value))
	c.values.add(cell.Value)
}

func (c *swapCall) take(label []byte) [][]byte {
	var locks, shared integers
	for n := cellLocks - 1; n >= 0; n-- {
		if c.written[n] || c.checked[n] {
			locks.add(-1 - n)
		}
		if c.checked[n] && !c.written[n] {
			shared.add(-1 - n)
		}
	}
	var partitions smallints
	var positions, tokens bigints
	for _, mark := range c.marks {
		partitions.add(mark.Partition)
		positions.add(mark.Head.Position)
		tokens.add(mark.Head.Token)
	}
	return [][]byte{
		label, locks.take(), shared.take(),
		partitions.take(), positions.take(), tokens.take(), c.restEnds.take(), c.rests.take(),
		c.conditionEnds.take(), c.conditionKeys.take(), c.revisions.take(), c.formers.take(),
		c.writeEnds.take(), c.keys.take(), c.checksums.take(), c.values.take(), c.removalEnds.take(), c.removals.take(),
	}
}

// refusal is given the number of a mark that is lost, or 0 and the key of a cell that does not match.
func (c *swapCall) refusal(lost int, conflict string) error {
	if lost > 0 {
		mark := c.marks[lost-1]
		return fmt.Errorf("partition %d, position %d: %w", mark.Partition, mark.Head.Position, store.ErrLost)
	}
	return fmt.Errorf("cell %q: %w", conflict, store.ErrConflict)
}
