package sim

import (
	"context"
	"slices"
	"strings"

	"github.com/troupe/troupe/internal/subscription/progress"

	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/store"
)

// The mechanisms that a run can switch off, from outside the cores.
const (
	// BrokenFence stores progress without checking that its heads are still in the log.
	BrokenFence = "fence"
	// BrokenOrder gives all records one number.
	BrokenOrder = "order"
	// BrokenSwap stores progress over whatever another node has stored.
	BrokenSwap = "swap"
	// BrokenBases keeps from the core what a saga's own calls rest on.
	BrokenBases = "bases"
	// BrokenCursors saves a checkpoint without the cursors of what is unfinished.
	BrokenCursors = "cursors"
	// BrokenAudit hides from an idle node that its stored progress was lost.
	BrokenAudit = "audit"
)

// Mechanisms lists them.
func Mechanisms() []string {
	return []string{BrokenFence, BrokenOrder, BrokenSwap, BrokenBases, BrokenCursors, BrokenAudit}
}

func (w *World) breakNumber(number uint64) uint64 {
	if w.Broken == BrokenOrder {
		return 1
	}
	return number
}

func (w *World) breakBases(bases []core.Basis) []core.Basis {
	if w.Broken == BrokenBases {
		return nil
	}
	return bases
}

func (w *World) breakSwaps(swaps []store.Swap) []store.Swap {
	swaps = slices.Clone(swaps)
	for i := range swaps {
		s := &swaps[i]
		switch s.Cells = slices.Clone(s.Cells); w.Broken {
		case BrokenFence:
			s.RestsOn = nil
		case BrokenSwap:
			for j := range s.Cells {
				s.Cells[j].Revision, s.Cells[j].Was = store.AnyRevision, nil
			}
		case BrokenCursors:
			s.Cells = slices.DeleteFunc(s.Cells, func(cell store.Cell) bool { return strings.HasPrefix(cell.Key, "backlog/") })
		}
	}
	return swaps
}

// breakCall returns the store that a call is performed on.
func (w *World) breakCall(call core.Call) store.Store {
	if get, ok := call.(*core.Get); ok && w.Broken == BrokenAudit && isAudit(get) {
		return noProgress{w.db}
	}
	return w.db
}

// noProgress cannot read the cells that hold progress.
type noProgress struct{ store.Store }

func (s noProgress) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	if slices.ContainsFunc(keys, func(key string) bool { return key != doorbell && !strings.HasPrefix(key, progress.ViewSpace) }) {
		return nil, store.ErrDamaged
	}
	return s.Store.Get(ctx, keys)
}
