package core

import (
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// scansPerSlowRetry is how often, at most, parked cursors are scanned in the time before
// a first slow retry: every 10 s by default.
const scansPerSlowRetry = 18

// parkedSet is what a lane or an edition knows of its parked cursors, which stay in the store.
// It pages through them when it is loaded, when a slow retry is due, when the doorbell rings
// and when a context returns. While they are few it knows their aggregates, so that no other
// aggregate's commit needs a lookup.
type parkedSet struct {
	core   *Core
	policy *spec.Policy
	prefix string
	// wake tells the owner of the set that a scan is wanted.
	wake  func()
	alarm *alarm

	// refs includes every parked aggregate, or is nil if they are unknown or too many. A scan collects seen, which then replaces refs.
	refs, seen refSet

	scanning, again bool
	after           string
	// The scan resumes what awaits one of the contexts in returned. The next scan gets returnedSince.
	returned, returnedSince []string
}

// refSet is nil if it has overflowed.
type refSet map[domain.Ref]struct{}

func (s *refSet) add(ref domain.Ref, limit int) {
	if *s != nil {
		if (*s)[ref] = struct{}{}; len(*s) > limit {
			*s = nil
		}
	}
}

// newParkedSet starts a scan if the store may hold any cursor under the prefix.
func (c *Core) newParkedSet(prefix string, stored bool, policy *spec.Policy, wake func()) *parkedSet {
	s := &parkedSet{core: c, policy: policy, prefix: prefix, wake: wake}
	s.alarm = c.alarms.new(func() { s.rescan("") })
	if stored {
		s.rescan("")
	} else {
		s.refs = refSet{}
	}
	return s
}

func (s *parkedSet) isEmpty() bool { return s.refs != nil && len(s.refs) == 0 }

func (s *parkedSet) mayHold(ref domain.Ref) bool {
	if len(s.refs) == 0 {
		return s.refs == nil
	}
	_, held := s.refs[ref]
	return held
}

// add notes a cursor that is stored as parked, and has it scanned for when it is to be tried again.
func (s *parkedSet) add(cursor *progress.Cursor) {
	s.refs.add(cursor.Ref, s.core.config.Sizes.ParkedRefs)
	s.seen.add(cursor.Ref, s.core.config.Sizes.ParkedRefs)
	p, due := cursor.Parking, cursor.Parking.NextRetry
	if p.Resuming {
		due = p.ClaimedUntil
	} else if p.Awaits != "" {
		s.core.sagas.await(p.Awaits, p.Code)
	}
	if !due.IsZero() {
		s.rescanAfter(due.Sub(s.core.now))
	}
}

func (s *parkedSet) rescanAfter(d time.Duration) {
	s.alarm.ringBy(s.core.now.Add(max(d, s.policy.SlowRetry/scansPerSlowRetry)))
}

// remove notes that the store has no parked cursor of an aggregate.
func (s *parkedSet) remove(ref domain.Ref) {
	delete(s.refs, ref)
	if delete(s.seen, ref); s.refs == nil || s.scanning && s.seen == nil {
		s.rescanAfter(0) // the rest may now fit in refs
	}
}

// rescan asks for a scan, which also resumes what awaits a context unless that is empty.
func (s *parkedSet) rescan(context string) {
	if s.isEmpty() {
		return
	}
	if context != "" && !slices.Contains(s.returnedSince, context) {
		s.returnedSince = append(s.returnedSince, context)
	}
	if s.again = true; !s.scanning {
		s.restart()
	}
}

func (s *parkedSet) restart() {
	s.scanning, s.again, s.after, s.seen = true, false, "", refSet{}
	s.returned, s.returnedSince = s.returnedSince, nil
	s.wake()
}

// next returns the range of the scan's next page.
func (s *parkedSet) next() store.Range {
	return store.Range{Prefix: s.prefix, After: s.after, Limit: s.core.config.Sizes.Scan}
}

// scanned takes in a page. It gives each cursor to visit, with the cell that it is from.
func (s *parkedSet) scanned(asked store.Range, cells []store.Cell, visit func(*progress.Cursor, store.Cell)) error {
	for _, cell := range cells {
		cursor, err := decodeParked(cell)
		if err != nil {
			return err
		}
		visit(cursor, cell)
		s.add(cursor)
		s.after = cell.Key
	}
	if asked.IsLast(cells) {
		if s.refs, s.seen, s.scanning = s.seen, nil, false; s.again {
			s.restart()
		}
	}
	return nil
}

func decodeParked(cell store.Cell) (*progress.Cursor, error) {
	cursor, err := progress.DecodeCursor(cell)
	if cursor.Parking == nil { // only damage leads here, and then a resume is the safe way on
		cursor.Parking = &progress.Parking{Resuming: true}
	}
	return &cursor, err
}

// claim reports whether this node is to resume a cursor now, and if so marks it as resuming.
// Changed says that the mark is new, and so not stored yet.
func (s *parkedSet) claim(cursor *progress.Cursor) (resume, changed bool) {
	p, now, self := cursor.Parking, s.core.now, s.core.config.Seed
	switch {
	case p.Resuming && (p.ClaimedUntil.IsZero() || p.ClaimedBy == self):
		return true, false
	case p.Resuming && now.Before(p.ClaimedUntil):
		return false, false
	case p.Resuming: // the node that claimed it has left it undone
	case p.Awaits != "" && slices.Contains(s.returned, p.Awaits), p.Code == CodeOutdated && p.Outdated != s.core.config.Filter.binding.ID():
		p.Resuming = true // which counts as no slow retry
		return true, true
	case p.NextRetry.IsZero() || now.Before(p.NextRetry):
		return false, false
	default:
		p.Retries++
		p.NextRetry = nextSlowRetry(p.Retries, s.policy, now)
	}
	p.Resuming, p.ClaimedBy, p.ClaimedUntil = true, self, now.Add(s.policy.SlowRetry/3*2).UTC()
	return true, true
}
