package partition

import (
	"errors"
	"fmt"
	"sync"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/store"
)

// Owners' reads are served by up to readers calls to the store at once, each with up to readBatch reads.
const readers, readBatch = 5, 128

// read is an owner's read, and where it goes back to.
type read struct {
	*owner.Read
	inbox *inbox
}

// readQueue batches reads: whatever has gathered since the last call to the store began makes the next.
type readQueue struct {
	pacer *async.Pacer

	mu      sync.Mutex
	waiting []read
}

// startRead does not block. The owners bound their reads.
func (h *Host) startRead(r read) {
	q := &h.reads
	q.mu.Lock()
	q.waiting = append(q.waiting, r)
	q.mu.Unlock()
	q.pacer.Wake()
}

// readNext answers the oldest reads, and reports whether there were any.
func (h *Host) readNext() bool {
	q := &h.reads
	q.mu.Lock()
	batch := q.waiting[:min(len(q.waiting), readBatch)]
	if q.waiting = q.waiting[len(batch):]; len(q.waiting) == 0 {
		q.waiting = nil
	} else {
		q.pacer.Wake()
	}
	if q.mu.Unlock(); len(batch) > 0 {
		h.read(batch)
	}
	return len(batch) > 0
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
		batch = h.readSpared(batch, err)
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
