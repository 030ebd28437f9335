package sim

import (
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/store"
)

// committer carries out the flushes of a node's commit queue, several at once.
type committer struct {
	*host
	queue *owner.CommitQueue
	// free has the flushes that are not under way.
	free []*owner.Flush
}

func newCommitter(h *host) *committer {
	c := &committer{host: h, queue: owner.NewCommitQueue(h.Partitions, h.random.Uint64())}
	for range h.Limits.Flushes {
		c.free = append(c.free, new(owner.Flush))
	}
	return c
}

// add is [owner.CommitQueue.Add].
func (c *committer) add(b *owner.Batch) bool {
	c.after(c.hop(), c.take)
	return c.queue.Add(b)
}

func (c *committer) take() {
	if len(c.free) == 0 || !c.queue.HasWork() || c.closed {
		return
	}
	flush := c.free[0]
	c.free = c.free[1:]
	c.write(c.queue, flush, func() {
		c.free = append(c.free, flush)
		c.take()
	})
}

// write takes a flush from a queue, and calls done when that can be used again.
func (c *committer) write(queue *owner.CommitQueue, flush *owner.Flush, done func()) {
	if queue.Take(flush); len(flush.Batches) == 0 {
		done()
		return
	}
	c.db.append(c.name, flush.Appends(), func(results []store.Appended, err error) {
		c.run(func() {
			if failure := flush.Conclude(results, err); failure != nil {
				c.say(c.name, "fails to append: %v", failure)
			}
			taken := len(flush.Batches)
			queue.Done(flush)
			c.breakHalt(flush, taken)
			c.after(c.hop(), c.take) // so a later flush may overtake this one's batches on their way back
			c.after(c.hop(), func() {
				for _, b := range flush.Batches {
					c.owners[b.Partition].giveBack(b)
				}
				c.subscriptions.appended(flush.Runs)
				flush.Reset()
				done()
			})
		})
	})
}
