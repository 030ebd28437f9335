package partition

import (
	"errors"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	loaders, loadBatch = 4, 64
	// loadPage is how many records of one aggregate a loader folds before it
	// gives the others a turn.
	loadPage = 2048
)

// fetch is a read that a resident waits for: either its whole history, or the
// records that decided some request ids.
type fetch struct {
	owner    *owner
	resident *resident
	query    store.Query
	jobs     []*job // whose request ids are asked for

	// Filled in by the loader.
	image   *image
	head    store.Head
	decided []store.Record
	err     *domain.Error
}

func (r *resident) needsLookup(j *job) bool {
	return j.repeatable() && !j.lookedUp && r.image.requests.mayHold(j.cmd.RequestID)
}

// fetch blocks the resident while the store is read for it. The store must
// first have all that was decided on it, or the read would miss that.
func (o *owner) fetch(r *resident) {
	if r.decided > o.lane.settled.Load() {
		o.barrier(r)
		return
	}
	f := &fetch{owner: o, resident: r, query: store.Query{Partition: o.partition, Ref: r.ref}}
	if !r.loaded() {
		f.query.Limit, f.query.Shape = loadPage, r.kind.shape
	} else {
		f.askForRequestIDs()
	}
	r.blocked = true
	o.host.loader.Add(f)
}

// askForRequestIDs serves every waiting job that needs it with one read. A job
// that repeats the id of one ahead of it must wait for that one's decision, so
// it is left for a later read.
func (f *fetch) askForRequestIDs() {
	r := f.resident
	ahead := map[string]bool{}
	for j := range r.waiting.all {
		if id := j.cmd.RequestID; !ahead[id] && r.needsLookup(j) {
			f.jobs, f.query.RequestIDs = append(f.jobs, j), append(f.query.RequestIDs, id)
		}
		ahead[j.cmd.RequestID] = true
	}
}

// load is the work of the host's loaders: one read for a batch of fetches.
// Histories are folded here, so that a long one holds up no partition.
func (h *Host) load(batch []*fetch) {
	queries := make([]store.Query, len(batch))
	for i, f := range batch {
		queries[i] = f.query
	}
	ctx, cancel := h.storeContext()
	defer cancel()
	histories, err := h.store.Load(ctx, queries)
	damaged := errors.Is(err, store.ErrDamaged)
	if damaged && len(batch) > 1 {
		// One unreadable record must not fail the other aggregates.
		for i := range batch {
			h.load(batch[i : i+1])
		}
		return
	}
	for i, f := range batch {
		if damaged {
			f.err = h.loadFailure(f.query.Ref, err)
		} else if err != nil {
			f.err = h.storageFailure("load", err)
		} else if more := f.absorb(&histories[i]); more {
			h.loader.Add(f)
			continue
		}
		f.owner.self.Tell(f)
	}
}

// absorb takes in one page, and reports whether the fetch needs another.
func (f *fetch) absorb(history *store.History) (more bool) {
	f.head, f.decided = history.Head, history.Decided
	if f.query.Limit == 0 {
		return false
	}
	if f.image == nil {
		f.image = newImage(f.resident.kind, int(f.owner.host.memory.budget/filterShare))
	}
	f.query.Shape = 0 // only the first page may start from a snapshot
	if history.Snapshot != nil {
		if err := f.image.restore(history.Snapshot, history.SnapshotAt); err != nil {
			f.owner.host.logger.Warn("a snapshot is unreadable, and its aggregate is replayed whole", "aggregate", f.query.Ref, "error", err)
			f.image = nil
			return true
		}
	}
	for i := range history.Records {
		if err := f.image.fold(&history.Records[i]); err != nil {
			f.err = f.owner.host.loadFailure(f.query.Ref, err)
			return false
		}
	}
	f.query.After = f.image.position
	return history.More
}

// Deliver gives the owner what was read.
func (f *fetch) Deliver(o *owner) {
	switch r := f.resident; {
	case f.err != nil:
		o.failWaiting(r, f.err)
	case f.head.Position < r.touched:
		r.touched = 0 // out of date; the next read starts after that record
	case f.image != nil:
		r.image = *f.image
	default:
		firsts := make(map[string]*store.Record, len(f.decided))
		for i := range f.decided {
			firsts[f.decided[i].RequestID] = &f.decided[i]
		}
		for _, j := range f.jobs {
			j.lookedUp, j.first = true, firsts[j.cmd.RequestID]
		}
	}
	o.unblock(f.resident)
}
