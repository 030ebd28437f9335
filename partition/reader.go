package partition

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/store"
)

// Owners' reads are served by up to readers calls to the store at once, each with up to readBatch reads.
const readers, readBatch = 4, 64

// read is an owner's read, and where it goes back to.
type read struct {
	*owner.Read
	inbox *inbox
}

// readQueue batches reads with no timer: whatever gathers while the workers are busy makes the next batch.
type readQueue struct {
	mu      sync.Mutex
	waiting []read
	workers int
}

// startRead does not block. The owners bound their reads.
func (h *Host) startRead(r read) {
	q := &h.reads
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting = append(q.waiting, r); q.workers < readers {
		q.workers++
		h.tasks.Go(func(ctx context.Context) {
			for batch := q.take(); len(batch) > 0 && ctx.Err() == nil; batch = q.take() {
				h.read(batch)
			}
		})
	}
}

// take returns the oldest reads. A worker that gets none must end.
func (q *readQueue) take() []read {
	runtime.Gosched() // so that owners that are about to read do so first
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := q.waiting[:min(len(q.waiting), readBatch)]
	if q.waiting = q.waiting[len(batch):]; len(batch) == 0 {
		q.waiting, q.workers = nil, q.workers-1
	}
	return batch
}

// read answers a batch of reads with one call to the store.
func (h *Host) read(batch []read) {
	queries := make([]store.Query, len(batch))
	for i, r := range batch {
		queries[i] = r.Query
	}
	ctx, cancel := h.storeContext()
	defer cancel()
	pages, err := h.config.Store.Load(ctx, queries)
	if errors.Is(err, store.ErrDamaged) && len(batch) > 1 { // one unreadable record must not fail the other aggregates
		for i := range batch {
			h.read(batch[i : i+1])
		}
		return
	}
	if err != nil {
		h.logTrouble("load", err)
	}
	for i, r := range batch {
		switch {
		case err != nil:
			r.Fail(aggregate.ReadFailure(r.Query.Ref, err))
			r.inbox.put(r.Read)
		case r.RunsUserCode(&pages[i]):
			h.fold(r, &pages[i])
		default:
			h.proceed(r, r.Take(&pages[i], nil))
		}
	}
}

// fold gives a page a goroutine of its own, so that users' code that blocks holds up no other read.
func (h *Host) fold(r read, page *store.History) {
	var more bool
	h.watchdog.Go(func(watch *actor.Watch[aggregate.Call]) { more = r.Take(page, watch) }, func(call aggregate.Call, why error) {
		if why != nil {
			r.Fail(aggregate.LoadFailure(call.Ref, fmt.Errorf("%s %w", call, why)))
		}
		h.proceed(r, why == nil && more)
	})
}

func (h *Host) proceed(r read, more bool) {
	if more {
		h.startRead(r)
	} else {
		r.inbox.put(r.Read)
	}
}
