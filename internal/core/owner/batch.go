package owner

import (
	"slices"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

// maxSpare is how many batches a core keeps to use again.
const maxSpare = 16

// Batch is the decisions of one turn. It goes to the [CommitQueue], and always comes back to [Core.Step].
type Batch struct {
	Partition int

	core       *Core
	generation uint64
	// base is where the generation began, for a queue that has not seen it yet.
	base    store.Head
	jobs    []*Job
	entries []*entry
	bytes   int
	// records counts the jobs that have one.
	records uint64

	// The commit queue sets these. Token is that of the batch's append, and head where the log ended then.
	fate  fate
	token uint64
	head  store.Head

	isBack bool
}

// fate is what became of a batch. Any but stored halts its generation.
type fate uint8

const (
	returned   fate = iota // it is certainly not stored, and its jobs are still open
	stored                 // it follows the batch before it directly
	storedLate             // it is stored, after records of another writer
	failed                 // its append has failed or is in doubt
)

// TakeFinished returns the jobs that have their outcomes, which the batch then no longer holds.
// They are valid until it goes back to the core.
func (b *Batch) TakeFinished() []*Job {
	if b.fate == returned {
		return nil
	}
	jobs := b.jobs
	b.jobs = jobs[:0]
	return jobs
}

// Halted reports whether the core must hear of the batch at once, to catch up.
func (b *Batch) Halted() bool { return b.fate != stored }

func (c *Core) beginGeneration(head store.Head) { c.head, c.generation = head, c.ids.next() }

// batchNumber is that of this turn's batch.
func (c *Core) batchNumber() uint64 { return c.settled + uint64(len(c.pending)) + 1 }

func (c *Core) addToBatch(j *Job) {
	b, size := c.batch, j.Size()
	b.jobs, b.bytes, c.pendingBytes = append(b.jobs, j), b.bytes+size, c.pendingBytes+size
	if e, number := j.entry, c.batchNumber(); e.lastBatch != number {
		e.lastBatch, b.entries = number, append(b.entries, e)
	}
}

// seal returns this turn's batch, or nil if it has no decision.
func (c *Core) seal() *Batch {
	b := c.batch
	if len(b.jobs) == 0 {
		for _, e := range b.entries { // all their decisions were taken out again
			e.lastBatch--
		}
		b.entries = b.entries[:0]
		c.settle(0)
		return nil
	}
	for _, j := range b.jobs {
		if j.inBatch = true; j.Condition == aggregate.OnRecord {
			b.records++
		}
	}
	b.Partition, b.core, b.generation, b.base = c.Partition, c, c.generation, c.head
	c.pending = append(c.pending, b)
	if last := len(c.spare) - 1; last >= 0 {
		c.batch, c.spare = c.spare[last], c.spare[:last]
	} else {
		c.batch = &Batch{}
	}
	return b
}

// applyTo settles the batches that are stored, in their order. They may come back in any.
func (b *Batch) applyTo(c *Core) {
	b.isBack = true
	for _, j := range b.jobs {
		if j.inBatch = false; b.core != c { // its core was left behind
			j.requeue()
			c.Submit(j)
		}
	}
	if b.core == c && b.Halted() {
		c.fallBehind()
	}
	count := 0
	for ; count < len(c.pending) && c.pending[count].isBack && !c.pending[count].Halted(); count++ {
		done := c.pending[count]
		c.head, c.pendingBytes = done.head, c.pendingBytes-done.bytes
		if clear(done.entries); len(c.spare) < maxSpare {
			*done, c.spare = Batch{jobs: done.jobs, entries: done.entries[:0]}, append(c.spare, done)
		}
	}
	c.settle(count)
}

// settle drops the oldest pending batches, and lets the entries go on that waited for them.
func (c *Core) settle(batches int) {
	c.pending, c.settled = slices.Delete(c.pending, 0, batches), c.settled+uint64(batches)
	c.unsettled = slices.DeleteFunc(c.unsettled, func(e *entry) bool {
		if e.unsettled = e.lastBatch > c.settled; !e.unsettled {
			c.wake(e)
		}
		return !e.unsettled
	})
}

// hasCommands reports whether a batch has more than reads of states.
func (b *Batch) hasCommands() bool {
	return slices.ContainsFunc(b.jobs, func(j *Job) bool { return !j.Command.IsRead() })
}
