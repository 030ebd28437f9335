package owner

import (
	"errors"
	"log/slog"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

// Read asks the store about one aggregate: for a load, a lookup of request ids, or a backfill.
//
// The shell answers its query with [Read.Take] for as long as that asks for more, and then gives the read back.
// It does so away from the core, so that a long history holds up no other aggregate.
type Read struct {
	Query store.Query

	core    *Core
	entry   *entry
	purpose purpose
	// through is the position of the core's head. Later records are left to a catch-up, and latest is the first that was seen.
	through, latest uint64
	err             *domain.Error
}

type purpose interface {
	take(r *Read, page *store.History, watch aggregate.Watch) (more bool)
	// use runs on the core.
	use(r *Read, c *Core)
}

// Take takes in the answer to the query, and reports whether there is a further one.
func (r *Read) Take(page *store.History, watch aggregate.Watch) (more bool) {
	return r.purpose.take(r, page, watch)
}

// RunsUserCode reports whether taking a page does. Otherwise that needs no watch.
func (r *Read) RunsUserCode(page *store.History) bool {
	_, isLoad := r.purpose.(*load)
	return isLoad && (page.Snapshot != nil || len(page.Records) > 0)
}

// Fail ends the read with the error that its aggregate's jobs get.
func (r *Read) Fail(err *domain.Error) { r.err = err }

// upToHead returns those of some records, in the order of the log, that are not beyond the core's head.
func (r *Read) upToHead(records []store.Record) []store.Record {
	if i := slices.IndexFunc(records, func(record store.Record) bool { return record.Head.Position > r.through }); i >= 0 {
		records, r.latest = records[:i], records[i].Head.Position
	}
	return records
}

func (r *Read) applyTo(c *Core) {
	if r.core != c {
		return
	}
	c.reads--
	e := r.entry
	if _, isBackfill := r.purpose.(*backfill); !isBackfill {
		if e.read != r {
			return // a catch-up has voided it
		}
		e.read = nil
	}
	if r.latest > c.head.Position {
		c.fallBehind()
	}
	r.purpose.use(r, c)
	c.wake(e)
}

func (c *Core) newRead(e *entry, p purpose, query store.Query) *Read {
	query.Partition, query.Ref = c.Partition, e.ref
	r := &Read{Query: query, core: c, entry: e, purpose: p, through: c.head.Position}
	c.reads, c.effects.Reads = c.reads+1, append(c.effects.Reads, r)
	return r
}

// mayRead reports whether the store can be asked about an entry now. The entry's pending decisions must be stored first.
func (c *Core) mayRead(e *entry) bool {
	switch {
	case e.lastBatch > c.settled:
		c.awaitSettled(e)
	case c.reads >= c.MaxReads:
		c.failWaiting(e, domain.ErrBusy.Withf("the store is not keeping up with loads"))
	default:
		return true
	}
	return false
}

func (c *Core) awaitSettled(e *entry) { e.unsettled, c.unsettled = true, append(c.unsettled, e) }

// load makes an aggregate's instance.
type load struct {
	aggregate.Loader
	forCreate bool
}

func (c *Core) load(e *entry, h *aggregate.Handler) {
	if c.mayRead(e) {
		l := &load{h.Type.Load(e.ref, c.Partition, c.Options), mayCreate(h)}
		e.read = c.newRead(e, l, l.Query)
	}
}

func (l *load) take(r *Read, page *store.History, watch aggregate.Watch) bool {
	if page.Snapshot != nil && page.SnapshotAt > r.through {
		l.Instance, r.latest = aggregate.Instance{}, page.SnapshotAt
		return false
	}
	known := *page
	known.Records = r.upToHead(page.Records)
	known.More = page.More && len(known.Records) == len(page.Records)
	more, err := l.Fold(&known, watch)
	if r.Query = l.Query; err != nil {
		r.Fail(aggregate.LoadFailure(l.Query.Ref, err))
	}
	return more
}

func (l *load) use(r *Read, c *Core) {
	switch e := r.entry; {
	case r.err != nil:
		if r.err.Is(domain.ErrFailed) {
			c.log(slog.LevelError, "aggregate cannot be loaded", e.ref, "", errors.Unwrap(r.err))
		} else if r.err.Is(domain.ErrOutdated) {
			c.log(slog.LevelWarn, "an aggregate needs another build", e.ref, "", errors.Unwrap(r.err))
		}
		e.unload()
		c.failWaiting(e, r.err)
	case l.Instance.Loaded():
		if e.instance = l.Instance; l.forCreate {
			c.noteCreate(l.Query.After == 0)
		}
		c.log(slog.LevelWarn, "a snapshot is unreadable, and its aggregate is replayed whole", e.ref, "", l.BadSnapshot)
		c.log(slog.LevelWarn, "a long history was replayed", e.ref, "", l.SlowReplay())
	default: // another writer has made a snapshot beyond the head, which counts as a lost race
		e.unload()
		e.waiting.keep(func(j *Job) bool {
			if j.conflicts++; j.conflicts >= maxConflicts {
				c.fail(j, errContended())
			}
			return j.conflicts < maxConflicts
		})
	}
}

// needsLookup reports whether the store must be asked for a job's request id. That may be so even if the client gave
// none: it can repeat the command under the id that it was told, and the repeat can get here first.
func (e *entry) needsLookup(j *Job) bool {
	return !j.lookedUp && !j.Command.IsRead() && e.instance.MayHaveDecided(j.Command.RequestID)
}

// lookup finds the records that have decided some request ids.
type lookup struct{ firsts map[string]*store.Record }

// lookUp serves every waiting job that needs it with one read. A job that repeats the id of
// one ahead of it must wait for that one's decision, so it is left for a later read.
func (c *Core) lookUp(e *entry) {
	if !c.mayRead(e) {
		return
	}
	l, ahead := &lookup{firsts: map[string]*store.Record{}}, map[string]bool{}
	var ids []string
	for j := range e.waiting.all {
		id := j.Command.RequestID
		if !ahead[id] && e.needsLookup(j) {
			ids, l.firsts[id] = append(ids, id), nil
		}
		ahead[id] = true
	}
	e.read = c.newRead(e, l, store.Query{RequestIDs: ids})
	if b := e.instance.LookedUp(len(ids)); b != nil {
		c.newRead(e, &backfill{b}, store.Query{Limit: aggregate.PageSize})
	}
}

func (l *lookup) take(r *Read, page *store.History, _ aggregate.Watch) bool {
	for i := range page.Decided {
		if record := &page.Decided[i]; record.Head.Position <= r.through {
			l.firsts[record.RequestID] = record
		} else {
			r.latest = max(r.latest, record.Head.Position)
		}
	}
	return false
}

func (l *lookup) use(r *Read, c *Core) {
	if r.err != nil {
		c.failWaiting(r.entry, r.err)
	}
	for j := range r.entry.waiting.all {
		if first, asked := l.firsts[j.Command.RequestID]; asked {
			j.First, j.lookedUp = first, true
			delete(l.firsts, j.Command.RequestID)
		}
	}
}

// backfill does not block its entry.
type backfill struct{ *aggregate.Backfill }

func (b *backfill) take(r *Read, page *store.History, _ aggregate.Watch) bool {
	if !b.Add(page.Records) || !page.More {
		return false
	}
	r.Query.After = page.Records[len(page.Records)-1].Head.Position
	return true
}

func (b *backfill) use(r *Read, _ *Core) { r.entry.instance.EndBackfill(b.Backfill, r.err != nil) }
