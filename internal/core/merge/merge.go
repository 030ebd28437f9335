// Package merge puts the commits of all logs in real-time order, for projections and feeds.
//
// A reader buffers the logs, and each of its reads covers every partition, as of one moment. If command A
// was acknowledged before B was sent, A has the lower number, and any read that sees B sees A too. So the
// next commit is always the buffered one with the lowest number, unless a buffer has run empty while its
// log had more: then the reader must read again. A lower number that commits after the read was concurrent,
// so its order does not matter. This needs no clock, and never waits for a gap in the numbers to close.
//
// The commits of one write of an import share a number, and appear together. Their ranks order them.
package merge

import (
	"slices"

	"github.com/troupe/troupe/store"
)

// Buffers is what a reader has fetched and not taken yet.
type Buffers interface {
	// Front returns the first commit in a partition's buffer, or nil. Partial says that
	// the log went on beyond the buffer at the last read.
	Front(partition int) (commit *store.Record, partial bool)
}

// Order says from which buffer to take next. It holds until the next read.
type Order struct {
	buffers Buffers
	// fronts is sorted, the lowest number first. For the few that there are, that beats a heap.
	fronts  []front
	starved bool
}

// front is the next commit of one log.
type front struct {
	number          uint64
	rank, partition int
}

// NewOrder begins to merge the buffers of all partitions.
func NewOrder(buffers Buffers, partitions int) Order {
	o := Order{buffers: buffers}
	for partition := 0; partition < partitions && !o.starved; partition++ {
		o.add(partition)
	}
	return o
}

// Next returns the partition whose buffer has the next commit. It reports false if only a read can tell.
func (o *Order) Next() (partition int, ok bool) {
	if o.starved || len(o.fronts) == 0 {
		return 0, false
	}
	return o.fronts[0].partition, true
}

// Taken must be called once that commit has left its buffer.
func (o *Order) Taken() {
	partition := o.fronts[0].partition
	o.fronts = slices.Delete(o.fronts, 0, 1)
	o.add(partition)
}

// Starved reports whether a buffer is empty although its log had more.
func (o *Order) Starved() bool { return o.starved }

func (o *Order) add(partition int) {
	commit, partial := o.buffers.Front(partition)
	if commit == nil {
		o.starved = partial
		return
	}
	next := front{commit.Number, commit.Rank(), partition}
	i, _ := slices.BinarySearchFunc(o.fronts, next, func(a, b front) int {
		if a.number < b.number || a.number == b.number && a.rank < b.rank {
			return -1
		}
		return 1
	})
	o.fronts = slices.Insert(o.fronts, i, next)
}
