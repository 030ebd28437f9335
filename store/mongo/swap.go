package mongo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Swap implements [store.Store]. The swaps of each shard are one transaction, unless a swap has cells on several.
func (s *Store) Swap(ctx context.Context, swaps []store.Swap) ([]error, error) {
	if err := bounds.Swaps(s.info, swaps); err != nil {
		return nil, err
	}
	refusals, all := make([]error, len(swaps)), make([]*swapping, len(swaps))
	if err := s.whileOpen(func() error {
		for i := range swaps {
			all[i] = &swapping{&swaps[i], &refusals[i]}
			if slices.ContainsFunc(swaps[i].Cells, func(c store.Cell) bool { return len(c.Value) > documentBytes }) {
				return fmt.Errorf("a cell has over %d MiB", documentBytes>>20)
			}
		}
		return writeEach(s.splitSwaps(all), func(swaps []*swapping) error { return s.newSwapGroup(swaps).run(ctx) })
	}); err != nil {
		return nil, err
	}
	return refusals, nil
}

// swapping is a swap and its result.
type swapping struct {
	*store.Swap
	refusal *error
}

func (w *swapping) writesFence() bool {
	return slices.ContainsFunc(w.Cells, func(c store.Cell) bool { return c.Key == fenceKey })
}

// homesOf lists the partitions of a swap's cells, less the fence. If there are none, any will do.
func (s *Store) homesOf(w *swapping) (homes []int) {
	for _, c := range slices.Concat(w.Cells, w.Unchanged) {
		if c.Key != fenceKey {
			homes = append(homes, s.cellAt(c.Key).partition)
		}
	}
	if len(homes) == 0 && len(w.RestsOn) > 0 {
		return []int{w.RestsOn[0].Partition}
	} else if len(homes) == 0 {
		return []int{0}
	}
	return homes
}

// splitSwaps makes groups that have no cell in common, so that their order does not matter.
func (s *Store) splitSwaps(swaps []*swapping) [][]*swapping {
	shards, homes := *s.placement.Load(), make(map[*swapping]*shard, len(swaps))
	for _, w := range swaps {
		on := shards.shardsOf(s.homesOf(w))
		if homes[w] = on[0]; len(on) > 1 || w.writesFence() {
			return [][]*swapping{swaps}
		}
	}
	return groupBy(swaps, func(w *swapping) *shard { return homes[w] })
}

// swapGroup is swaps that are read, decided in turn, and written together.
type swapGroup struct {
	*Store
	swaps []*swapping
	// fence is the copy of that cell which the group uses, or the cell itself if the group writes it.
	fence      location
	locations  []location
	marks      []store.Mark
	partitions []int
}

func (s *Store) newSwapGroup(swaps []*swapping) *swapGroup {
	home := s.homesOf(swaps[0])[0]
	g := &swapGroup{Store: s, swaps: swaps, fence: fenceIn(home), partitions: []int{home}}
	if slices.ContainsFunc(swaps, (*swapping).writesFence) {
		g.fence, g.partitions = s.cellAt(fenceKey), upTo(s.info.Partitions)
	}
	seen := map[location]bool{}
	for _, w := range swaps {
		for _, c := range slices.Concat(w.Cells, w.Unchanged) {
			if at := g.locate(c.Key); !seen[at] {
				seen[at], g.locations = true, append(g.locations, at)
			}
		}
		g.marks = append(g.marks, w.RestsOn...)
	}
	all := slices.Concat(g.partitions, partitionsOf(g.locations, location.partitionOf), partitionsOf(g.marks, markPartition))
	g.partitions = slices.Compact(slices.Sorted(slices.Values(all)))
	return g
}

func (g *swapGroup) locate(key string) location {
	if key == fenceKey {
		return g.fence
	}
	return g.cellAt(key)
}

func (g *swapGroup) run(ctx context.Context) error {
	// A write shows by its success that what was read is current. A check or a refusal cannot.
	onlyWrites := !slices.ContainsFunc(g.swaps, func(w *swapping) bool { return len(w.Cells) == 0 })
	return g.contend(ctx, g.partitions, func(ctx context.Context, first bool) (err error) {
		v := g.recent()
		if !first || !onlyWrites {
			if v, err = g.now(ctx, g.partitions); err != nil {
				return err
			}
		}
		cells, refused, err := g.decide(ctx, v)
		if err != nil {
			return err
		}
		if refused && !v.exact {
			return errRaced
		}
		return g.commit(ctx, g.statements(cells))
	})
}

// change is what a group does to one cell.
type change struct {
	before, after cell
	// held says that a swap which writes has the cell as a condition, or writes it.
	held bool
}

// decide reads what the swaps name, and runs them on that.
func (g *swapGroup) decide(ctx context.Context, v *view) (cells map[location]*change, refused bool, _ error) {
	inLog, err := v.locate(ctx, g.marks)
	if err != nil {
		return nil, false, err
	}
	documents, err := v.fetch(ctx, g.locations)
	cells = make(map[location]*change, len(g.locations))
	for i := 0; i < len(g.locations) && err == nil; i++ {
		var found cell
		found, err = readCell(documents[g.locations[i]])
		cells[g.locations[i]] = &change{before: found, after: found}
	}
	if err != nil {
		return nil, false, err
	}
	for _, w := range g.swaps {
		*w.refusal = w.Check(func(m store.Mark) bool { _, ok := inLog[m]; return ok }, func(key string) store.Cell { return cells[g.locate(key)].after.under(key) })
		if refused = refused || *w.refusal != nil; *w.refusal != nil || len(w.Cells) == 0 {
			continue
		}
		for _, c := range w.Unchanged {
			cells[g.locate(c.Key)].held = true
		}
		for _, c := range w.Cells {
			to := cells[g.locate(c.Key)]
			if to.held, to.after = true, (cell{to.after.Revision + 1, c.Value, rand.Int64()}); c.Value == nil { //nolint:gosec // nothing is secret
				to.after = cell{}
			}
		}
	}
	return cells, refused, nil
}

func (g *swapGroup) statements(cells map[location]*change) (statements []statement) {
	for _, at := range g.locations {
		c := cells[at]
		if !c.held {
			continue
		}
		statements = append(statements, c.statements(at)...)
		if at.id == fenceKey && c.after.Stamp != c.before.Stamp {
			for partition := range g.info.Partitions {
				statements = append(statements, c.statements(fenceIn(partition))...)
			}
		}
	}
	return statements
}

// statements make the change, on condition that the cell is as it was read. Even if it stays so they
// write it, since only that makes a transaction conflict with another.
func (c *change) statements(at location) []statement {
	existed, exists, asRead := c.before.Revision > 0, c.after.Revision > 0, at.filter("s", c.before.Stamp)
	switch {
	case !existed && !exists:
		return []statement{insert(at.filter(), 0), remove(at.filter())}
	case !existed:
		return []statement{insert(at.filter("v", c.after.Revision, "d", c.after.Value, "s", c.after.Stamp), len(c.after.Value))}
	case !exists:
		return []statement{remove(asRead)}
	case c.after.Stamp == c.before.Stamp:
		return []statement{update(asRead, command("$inc", command("held", int64(1))), 0)}
	}
	return []statement{update(asRead, command("$set", c.after), len(c.after.Value))}
}
