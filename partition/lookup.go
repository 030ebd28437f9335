package partition

import "github.com/troupe/troupe/store"

// backfillShare is the part of an aggregate's history that must have been looked
// up one by one before reading all of it is the cheaper way.
const backfillShare = 16

// needsLookup holds also for a command that brought no request id: its client may
// have repeated it, under the id that it was given, faster than it got here.
func (r *resident) needsLookup(j *job) bool {
	return !j.cmd.IsRead() && !j.lookedUp && r.image.requests.mayHold(j.cmd.RequestID)
}

// lookup finds the records that decided the request ids of some waiting jobs.
type lookup struct {
	jobs    []*job
	decided []store.Record
}

// lookUp serves every waiting job that needs it with one read. A job that repeats
// the id of one ahead of it must wait for that one's decision, so it is left for
// a later read.
func (o *owner) lookUp(r *resident) {
	var l lookup
	var ids []string
	ahead := map[string]bool{}
	for j := range r.waiting.all {
		if id := j.cmd.RequestID; !ahead[id] && r.needsLookup(j) {
			l.jobs, ids = append(l.jobs, j), append(ids, id)
		}
		ahead[j.cmd.RequestID] = true
	}
	r.blocked = true
	o.startFetch(r, &l, store.Query{RequestIDs: ids})

	filter := &r.image.requests
	filter.misses += int64(len(ids))
	if filter.lacksBefore > 0 && !filter.backfilling && filter.misses > r.image.version/backfillShare && filter.couldHold(r.image.version) {
		filter.backfilling = true
		o.startFetch(r, &backfill{filter: filter.empty(), before: filter.lacksBefore}, store.Query{Limit: loadPage})
	}
}

func (l *lookup) absorb(_ *fetch, history *store.History) bool {
	l.decided = history.Decided
	return false
}

func (l *lookup) deliver(o *owner, f *fetch) {
	o.fetched(f, func(*resident) {
		firsts := make(map[string]*store.Record, len(l.decided))
		for i := range l.decided {
			firsts[l.decided[i].RequestID] = &l.decided[i]
		}
		for _, j := range l.jobs {
			j.lookedUp, j.first = true, firsts[j.cmd.RequestID]
		}
	})
}

// backfill reads the request ids that a snapshot left out of a busy aggregate's
// filter. The aggregate goes on meanwhile.
type backfill struct {
	filter requestFilter
	before uint64
}

func (b *backfill) absorb(f *fetch, history *store.History) bool {
	for i := range history.Records {
		b.filter.add(history.Records[i].RequestID)
		f.query.After = history.Records[i].Head.Position
	}
	return history.More && f.query.After < b.before
}

func (b *backfill) deliver(o *owner, f *fetch) {
	r := f.resident
	filter := &r.image.requests
	if !o.cache.holds(r) || filter.seed != b.filter.seed {
		return // that image is gone
	}
	filter.backfilling, filter.misses = false, 0
	if f.err == nil {
		b.filter.merge(filter)
		*filter = b.filter
		o.advance(r)
	}
}
