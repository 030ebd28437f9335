package core

import (
	"maps"
	"slices"
	"time"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// The erasures are a lane that only indexes the log, as the timers do: it saves a [progress.Notice]
// for the scrubber with the checkpoint. It is dormant until the stored declarations say that the service erases.

func (f *Filter) isDormant(s *Subscription) bool {
	return s.Name == progress.Erasures && !f.binding.Ledger.Erasing
}

// IsIdle reports whether there is no subscription but a dormant one.
func (f *Filter) IsIdle() bool { return len(f.subscriptions) == 1 && f.isDormant(f.subscriptions[0]) }

func (f *Filter) isSealed(record *store.Record) bool {
	return f.binding.Ledger.Tenants[record.Ref.Tenant] == declarations.Sealed
}

// noticeOf returns the notice that a record calls for, if any. A sealed tenant's job covers the deletions of its
// aggregates. Any other record there may be from a node that was cut off when the tenant was closed.
func (f *Filter) noticeOf(record *store.Record) (_ progress.Notice, notable bool) {
	notice, erases := progress.NoticeOf(record)
	if f.isSealed(record) {
		return progress.LateNotice(record), !notice.Deleted && !record.Erased
	}
	return notice, erases
}

// IsBlanked reports whether an erasure has taken values that a saga was owed from one of a commit's events. The scrubber waits
// for all sagas that run, so that takes a retirement or a failover. A saga that replays what came before it was never owed them.
func (f *Filter) IsBlanked(saga *Subscription, commit *store.Record, event string) bool {
	if !commit.Erased || !f.binding.Marks(commit.Ref.Kind).Has(deploy.Event, event) {
		return false
	}
	ledger := f.binding.Ledger
	first := ledger.Builds[ledger.Find(declarations.Key{Sort: deploy.Saga, Name: saga.Name}).Since-1]
	return !saga.FromStart || first.Accepted.UnixMilli() < commit.Time
}

// note has the notice of an entry saved, if it calls for one and the erasures are among the reader's lanes.
func (r *reader) note(e *entry) {
	s := r.session
	if s.filter.erasures == nil || !slices.Contains(e.wanted, s.filter.erasures[0]) || s.laneOf[s.filter.erasures[0].Index].reader != r {
		return
	}
	if s.notices == nil {
		s.notices = map[string][]byte{}
	}
	notice, _ := s.filter.noticeOf(e.commit)
	s.notices[notice.Key()] = notice.Encode()
	s.addUnsaved()
}

// takeNotices returns the unsaved cells, and counts them as saved.
func (s *session) takeNotices() (cells []store.Cell) {
	if len(s.notices) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(s.notices)) {
		cells = append(cells, progress.Overwrite(key, s.notices[key]))
	}
	s.notices = nil
	return cells
}

// Release drops the records, timers and rows that the core only caches, since an erasure may have changed them in the store.
func (c *Core) Release(now time.Time) {
	c.now = now
	c.forgetLogs()
	for session := range c.sagas.sessions {
		if x := session.timers; x != nil {
			x.earliest.Clear(false)
			x.bytes, x.horizon = 0, ""
			c.sagas.touched.add(session)
		}
	}
	for e := range c.projections.editions {
		e.rows = &RowCache{}
	}
}
