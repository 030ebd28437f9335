package core

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	controlSpace = "scrubber/"
	barrierKey   = controlSpace + "barrier"
	reopenedKey  = controlSpace + "marks"
	nodeSpace    = controlSpace + "node/"
	// maxControl bounds the control cells, of which each node has one.
	maxControl = 1 << 16
)

// control is the cells that belong to no one job. An unreadable one counts as missing, which only causes work.
type control struct {
	barrierCell, reopenedCell store.Cell
	barrier                   barrier
	reopened                  reopened
	// passed has, by address, the number of the last barrier that each node has passed.
	passed map[string]uint64
}

// reopened says that the jobs have been compared with some marks, up to the key After or else all.
type reopened struct {
	Marks uint64 `json:"marks"`
	After string `json:"after,omitzero"`
}

func decodeControl(cells []store.Cell) control {
	c := control{barrierCell: store.Cell{Key: barrierKey}, reopenedCell: store.Cell{Key: reopenedKey}, passed: map[string]uint64{}}
	for _, cell := range cells {
		switch node, isNode := strings.CutPrefix(cell.Key, nodeSpace); {
		case isNode:
			c.passed[node], _ = strconv.ParseUint(string(cell.Value), 10, 64)
		case cell.Key == barrierKey:
			c.barrierCell, _ = cell, json.Unmarshal(cell.Value, &c.barrier)
		case cell.Key == reopenedKey:
			c.reopenedCell, _ = cell, json.Unmarshal(cell.Value, &c.reopened)
		}
	}
	return c
}

// raise returns the swap that begins the next barrier, and forgets the nodes that have left.
func (c *control) raise(stamp uint64, members []string) store.Swap {
	swap := store.Swap{Cells: []store.Cell{progress.Replace(c.barrierCell, encode(&barrier{c.barrier.Number + 1, stamp}))}}
	for _, node := range slices.Sorted(maps.Keys(c.passed)) {
		if !slices.Contains(members, node) {
			swap.Cells = append(swap.Cells, progress.Overwrite(nodeSpace+node, nil))
		}
	}
	return swap
}

// reopenPage gives a notice to each of the next jobs that has other marks than the ledger, and stores how far it has come with them.
func (c *Core) reopenPage(ctx context.Context, in store.Store) error {
	asked, next := store.Range{Prefix: JobSpace, Limit: c.Page}, reopened{Marks: c.marks}
	if c.control.reopened.Marks == c.marks {
		asked.After = c.control.reopened.After
	}
	pages, err := in.Cells(ctx, []store.Range{asked})
	if err != nil {
		return err
	}
	var notices []progress.Notice
	var keys []string
	for _, cell := range pages[0] {
		if job, err := DecodeJob(cell); err == nil && job.Under(job.Notice, c.ledger).Marks != job.Marks {
			notices, keys = append(notices, job.Notice), append(keys, job.Key())
		}
	}
	if !asked.IsLast(pages[0]) {
		next.After = pages[0][len(pages[0])-1].Key
	}
	swap := store.Swap{Cells: []store.Cell{progress.Replace(c.control.reopenedCell, encode(&next))}, Unchanged: []store.Cell{c.fence()}}
	cells, err := in.Get(ctx, keys)
	if err != nil {
		return err
	}
	for i, cell := range cells {
		swap.Cells = append(swap.Cells, keep(cell, notices[i]))
	}
	return unlessRaced(store.SwapOne(ctx, in, swap))
}
