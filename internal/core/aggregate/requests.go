package aggregate

import "github.com/troupe/troupe/store"

// backfillShare sets when a backfill pays off: once the single lookups amount to 1/backfillShare of the aggregate's
// history, reading all of it is cheaper.
const backfillShare = 16

// MayHaveDecided is false only if the aggregate has certainly not decided a request id.
func (a *Instance) MayHaveDecided(requestID string) bool { return a.requests.mayHold(requestID) }

// Backfill reads the request ids that a snapshot has left out of a busy aggregate's filter. The aggregate goes on meanwhile.
type Backfill struct {
	filter requestFilter
	before uint64
}

// LookedUp counts request ids for which the store had to be asked. It returns a backfill once one would pay.
func (a *Instance) LookedUp(count int) *Backfill {
	f := &a.requests
	f.misses += int64(count)
	if f.lacksBefore == 0 || f.backfill != nil || f.misses <= a.version/backfillShare || !f.couldHold(a.version) {
		return nil
	}
	f.backfill = &Backfill{filter: f.empty(), before: f.lacksBefore}
	return f.backfill
}

// Add takes in the aggregate's next records, and reports whether it needs further ones.
func (b *Backfill) Add(records []store.Record) (more bool) {
	for i := range records {
		b.filter.add(records[i].RequestID)
	}
	return len(records) > 0 && records[len(records)-1].Head.Position < b.before
}

// EndBackfill completes the filter, unless the backfill has failed or was that of an earlier instance.
func (a *Instance) EndBackfill(b *Backfill, failed bool) {
	f := &a.requests
	if f.backfill != b {
		return
	}
	if f.backfill, f.misses = nil, 0; !failed {
		b.filter.merge(f)
		*f = b.filter
	}
}
