package partition

import (
	"errors"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	loaders, loadBatch = 4, 64
	// loadPage is how many records of one aggregate a loader takes in before it
	// gives the others a turn.
	loadPage = 2048
)

// fetch is a read that the loaders do for a resident.
type fetch struct {
	owner    *owner
	resident *resident
	query    store.Query
	purpose  purpose

	// Filled in by the loader.
	head store.Head
	err  *domain.Error
}

// purpose is what a fetch is for: a [load], a [lookup] or a [backfill].
type purpose interface {
	// absorb takes in one page, on a loader, and reports whether the fetch needs another.
	absorb(f *fetch, history *store.History) (more bool)
	// deliver runs on the owner when the fetch has ended.
	deliver(o *owner, f *fetch)
}

// Deliver implements [actor.Message].
func (f *fetch) Deliver(o *owner) { f.purpose.deliver(o, f) }

func (o *owner) startFetch(r *resident, p purpose, query store.Query) {
	query.Partition, query.Ref = o.partition, r.ref
	o.host.loader.Add(&fetch{owner: o, resident: r, query: query, purpose: p})
}

// fetch blocks the resident while the store is read for it. The store must
// first have all that was decided on it, or the read would miss that.
func (o *owner) fetch(r *resident) {
	switch {
	case r.decided > o.lane.settled.Load():
		o.barrier(r)
	case r.loaded():
		o.lookUp(r)
	default:
		r.blocked = true
		o.startFetch(r, &load{}, store.Query{Limit: loadPage, Shape: r.kind.shape})
	}
}

// fetched ends a fetch that blocked its resident. Use is called only if the
// result is there, and not older than another writer's record of the aggregate.
func (o *owner) fetched(f *fetch, use func(r *resident)) {
	switch r := f.resident; {
	case f.err != nil:
		o.failWaiting(r, f.err)
	case f.head.Position < r.touched:
		r.touched = 0 // the next read starts after that record
	default:
		use(r)
	}
	o.unblock(f.resident)
}

// load is the work of the host's loaders: one read for a batch of fetches.
func (h *Host) load(batch []*fetch) {
	queries := make([]store.Query, len(batch))
	for i, f := range batch {
		queries[i] = f.query
	}
	ctx, cancel := h.storeContext()
	defer cancel()
	histories, err := h.store.Load(ctx, queries)
	if errors.Is(err, store.ErrDamaged) && len(batch) > 1 {
		// One unreadable record must not fail the other aggregates.
		for i := range batch {
			h.load(batch[i : i+1])
		}
		return
	}
	for i, f := range batch {
		switch {
		case err != nil:
			f.err = h.readFailure(f.query.Ref, err)
		case f.purpose.absorb(f, &histories[i]):
			h.loader.Add(f)
			continue
		default:
			f.head = histories[i].Head
		}
		f.owner.self.Tell(f)
	}
}

// readFailure tells an aggregate that is damaged from a store that is unavailable.
func (h *Host) readFailure(ref domain.Ref, err error) *domain.Error {
	if errors.Is(err, store.ErrDamaged) {
		return h.loadFailure(ref, err)
	}
	return h.storageFailure("load", err)
}

// load makes an aggregate's image. Its history is folded on the loader, so that
// a long one holds up no partition.
type load struct{ image *image }

func (l *load) absorb(f *fetch, history *store.History) bool {
	host := f.owner.host
	if l.image == nil {
		l.image = new(host.memory.newImage(f.resident.kind))
	}
	f.query.Shape = 0 // only the first page may start from a snapshot
	if history.Snapshot != nil {
		if err := l.image.fromSnapshot(history.Snapshot, history.SnapshotAt); err != nil {
			host.logger.Warn("a snapshot is unreadable, and its aggregate is replayed whole", "aggregate", f.query.Ref, "error", err)
			l.image = nil
			return true
		}
	}
	if err := host.foldAll(l.image, history.Records); err != nil {
		f.err = host.loadFailure(f.query.Ref, err)
		return false
	}
	f.query.After = l.image.position
	return history.More
}

func (l *load) deliver(o *owner, f *fetch) {
	o.fetched(f, func(r *resident) {
		*r.image = *l.image
		r.forgetLookups() // the image may hold records that they did not see
	})
}
