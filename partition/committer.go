package partition

import (
	"sync"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/owner"
)

// flushSpacing is how long a flush runs before another may start beside it. A store that is quicker gains more from large flushes.
const flushSpacing = 2 * time.Millisecond

// committer carries out the flushes of the node's commit queue.
type committer struct {
	host  *Host
	pacer *async.Pacer

	mu    sync.Mutex
	queue *owner.CommitQueue
	spare []*flush
}

// flush is an [owner.Flush], with room for its answers.
type flush struct {
	owner.Flush
	answers []owner.Answer
}

func startCommitter(h *Host, partitions int) *committer {
	c := &committer{host: h, queue: owner.NewCommitQueue(partitions, newSeed())}
	c.pacer = async.NewPacer(h.tasks, async.PacerConfig{Call: c.flush, Calls: owner.MaxFlushes, Spacing: flushSpacing})
	return c
}

// add is [owner.CommitQueue.Add].
func (c *committer) add(b *owner.Batch) bool {
	c.mu.Lock()
	defer c.unlock()
	return c.queue.Add(b)
}

func (c *committer) unlock() {
	hasWork := c.queue.HasWork()
	if c.mu.Unlock(); hasWork {
		c.pacer.Wake()
	}
}

// flush writes what is waiting, and reports whether anything was.
func (c *committer) flush() bool {
	f := c.take()
	defer c.keep(f)
	if len(f.Batches) == 0 {
		return false
	}
	c.write(&f.Flush)
	now := time.Now()
	for _, b := range f.Batches {
		f.answers = c.host.inboxes[b.Partition].giveBack(now, b, f.answers)
	}
	if observer := c.host.config.Observer; observer != nil && len(f.Runs) > 0 {
		observer.Appended(f.Runs)
	}
	return true
}

func (c *committer) take() (f *flush) {
	c.mu.Lock()
	defer c.unlock()
	if last := len(c.spare) - 1; last >= 0 {
		f, c.spare = c.spare[last], c.spare[:last]
	} else {
		f = new(flush)
	}
	c.queue.Take(&f.Flush)
	return f
}

func (c *committer) keep(f *flush) {
	f.Reset()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spare = append(c.spare, f)
}

func (c *committer) write(f *owner.Flush) {
	ctx, cancel := c.host.storeContext()
	defer cancel()
	if err := f.Conclude(c.host.config.Store.Append(ctx, f.Appends())); err != nil {
		c.host.logTrouble("append", err)
	}
	c.mu.Lock()
	defer c.unlock()
	c.queue.Done(f)
}
