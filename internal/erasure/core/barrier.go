package core

import (
	"bytes"
	"context"
	"strconv"

	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// barrier is what the scrubber raises when it needs word from all nodes. Its stamp tells it from one that a failover has lost.
type barrier struct {
	Number uint64 `json:"number"`
	Stamp  uint64 `json:"stamp"`
}

// Barrier is one that a node has yet to pass. Before it does, it must have the outcomes of all
// that it has decided, and must drop what it holds in memory of records that it read earlier.
type Barrier struct {
	node string
	control
}

// NextBarrier returns the barrier that a node is to pass now, or nil. A node that has
// not read the latest declarations must wait, since those have the marks and the closed tenants.
func NextBarrier(ctx context.Context, from store.Store, node string, binding *declarations.Binding) (*Barrier, error) {
	cells, err := from.Get(ctx, []string{barrierKey, nodeSpace + node, declarations.RevisionKey})
	if err != nil || cells[0].Value == nil {
		return nil, err
	}
	b := &Barrier{node, decodeControl(cells[:2])}
	if b.passed[node] == b.barrier.Number || !bytes.Equal(cells[2].Value, binding.Revision) {
		return nil, nil
	}
	return b, nil
}

// Pass stores that the node has passed the barrier, unless the next has been raised.
func (b *Barrier) Pass(ctx context.Context, in store.Store) error {
	return unlessRaced(store.SwapOne(ctx, in, store.Swap{
		Cells:     []store.Cell{progress.Overwrite(nodeSpace+b.node, strconv.AppendUint(nil, b.barrier.Number, 10))},
		Unchanged: []store.Cell{progress.Unchanged(b.barrierCell)},
	}))
}
