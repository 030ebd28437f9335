package partition

import "sync/atomic"

// lightDecision is the weight up to which the limit on commands bounds decisions well enough.
const lightDecision = 4 << 10

// backlog counts the bytes of the heavy decisions in all lanes of a host. A small
// command can make large events, and a read a large state, so while it is full
// owners wait for a flush before they decide more.
type backlog struct {
	limit int64
	bytes atomic.Int64
}

func (b *backlog) full() bool { return b.bytes.Load() > b.limit }

func (b *backlog) add(d *decision) {
	if weight := d.weight(); weight > lightDecision {
		d.held = int64(weight)
		b.bytes.Add(d.held)
	}
}

func (b *backlog) remove(d *decision) {
	if d.held > 0 {
		b.bytes.Add(-d.held)
	}
}
