package partition

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/troupe/troupe/internal/core/owner"
)

// committer carries out the flushes of the node's commit queue.
type committer struct {
	host *Host
	// work has a token whenever the queue may have something to take.
	work chan struct{}

	mu    sync.Mutex
	queue *owner.CommitQueue
}

func startCommitter(h *Host, partitions int) *committer {
	c := &committer{host: h, work: make(chan struct{}, 1), queue: owner.NewCommitQueue(partitions, newSeed())}
	h.tasks.Go(c.run)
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
		select {
		case c.work <- struct{}{}:
		default:
		}
	}
}

func (c *committer) run(ctx context.Context) {
	var flush owner.Flush
	var room []owner.Answer
	for {
		select {
		case <-c.work:
		case <-ctx.Done():
			return
		}
		// Let those who are about to add do so. The scheduler favours a goroutine that
		// was just woken, and would run one owner and the committer in turns.
		runtime.Gosched()
		c.mu.Lock()
		c.queue.Take(&flush)
		if c.unlock(); len(flush.Batches) == 0 {
			continue
		}
		c.write(&flush)
		now := time.Now()
		for _, b := range flush.Batches {
			room = c.host.inboxes[b.Partition].giveBack(now, b, room)
		}
		if observer := c.host.config.Observer; observer != nil && len(flush.Runs) > 0 {
			observer.Appended(flush.Runs)
		}
		flush.Reset()
	}
}

func (c *committer) write(flush *owner.Flush) {
	ctx, cancel := c.host.storeContext()
	defer cancel()
	if err := flush.Conclude(c.host.config.Store.Append(ctx, flush.Appends())); err != nil {
		c.host.logTrouble("append", err)
	}
	c.mu.Lock()
	defer c.unlock()
	c.queue.Done(flush)
}
