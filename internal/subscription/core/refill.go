package core

import (
	"errors"
	"slices"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// refillRecords and refillBytes bound what one call loads for all tracks together.
const refillRecords, refillBytes = 4096, 16 << 20

// refill loads the next commits of the tracks that hold a slot and have none in memory.
func (s *sagas) refill() {
	if s.refilling || len(s.toRefill) == 0 {
		return
	}
	type share struct {
		*track
		first, end, check int
	}
	var shares []share
	var checked []*reader
	call := &Load{}
	for records, bytes := 0, 0; len(s.toRefill) > 0 && records < refillRecords && bytes < refillBytes; {
		t := pop(&s.toRefill)
		limit, first, r := t.refillLimit(), len(call.Asked), t.lane.reader
		if t.lane.isTimers() {
			call.Asked = append(call.Asked, t.timerQueries(limit)...)
			limit = len(call.Asked) - first
		} else {
			call.add(heldQuery(&t.Cursor, r.session.partition, limit))
		}
		records, bytes = records+limit, bytes+limit*t.Size
		// After a failover the log may have other commits where the cursor points.
		if !slices.Contains(checked, r) {
			checked = append(checked, r)
			call.Checks = append(call.Checks, store.Swap{RestsOn: []store.Mark{{Partition: r.session.partition, Head: r.head}}})
		}
		shares = append(shares, share{t, first, len(call.Asked), slices.Index(checked, r)})
	}
	s.refilling = true
	s.call(call, func() {
		s.refilling = false
		for _, share := range shares {
			histories, err := call.result(share.first, share.end)
			if call.err == nil && call.refusals[share.check] != nil {
				err = call.refusals[share.check]
			}
			share.refilled(histories, err)
		}
	})
}

// refillLimit shares the lane's memory among its active tracks.
func (t *track) refillLimit() int {
	if t.narrow {
		return 1
	}
	l := t.lane
	return max(min(l.window(), laneBytes/max(t.Size, 1))/(2*max(l.active, 1)), 1)
}

// heldQuery asks for the first commits that a cursor covers.
func heldQuery(c *progress.Cursor, partition, limit int) store.Query {
	return store.Query{Partition: partition, Ref: c.Ref, After: c.From - 1, Limit: limit}
}

// timerQueries asks for the commits that set the track's first timers, up to a limit. It asks
// for each commit once, however many of the timers it has set.
func (t *track) timerQueries(limit int) (queries []store.Query) {
	asked := map[uint64]bool{}
	for i := 0; i < min(len(t.Timers), t.lane.window()) && len(queries) < limit; i++ {
		if position := t.Timers[i].Position; !asked[position] {
			asked[position] = true
			queries = append(queries, store.Query{Partition: t.lane.session.partition, Ref: t.Ref, After: position - 1, Limit: 1})
		}
	}
	return queries
}

// refilled goes on in the slot that the track holds.
func (t *track) refilled(histories []store.History, err error) {
	s, sc := t.lane.session, t.lane.scheduler
	switch damaged := errors.Is(err, store.ErrDamaged); {
	case s.closed:
	case damaged && !t.narrow:
		t.narrow = true
		sc.enqueue(t)
	case damaged: // so that an operator can skip it
		t.park(unreadable(err))
	case err != nil:
		s.fail(err)
	default:
		if t.lane.isTimers() {
			t.queueTimers(histories)
		} else {
			t.queueCommits(&histories[0])
		}
		if len(t.queue) > 0 {
			sc.start(t)
			return
		}
		t.proceed()
	}
	sc.release(t)
}

func unreadable(err error) *Failure {
	return &Failure{Code: "wow.subscription.unreadable", Reason: err.Error(), Explained: err.Error(), Final: true}
}

// heldEntries returns what a subscription wants of a page of a cursor's commits, and the position up to which that is all.
func (f *Filter) heldEntries(s *Subscription, c *progress.Cursor, history *store.History) (entries []entry, through uint64) {
	for i := range history.Records {
		if record := &history.Records[i]; c.Covers(record.Head.Position) && f.Takes(s, record) {
			entries = append(entries, entry{commit: detach(record)})
		}
	}
	if through = history.Head.Position; history.More {
		through = history.Records[len(history.Records)-1].Head.Position
	}
	return entries, through
}

func (t *track) queueCommits(history *store.History) {
	l := t.lane
	entries, through := l.session.config.Filter.heldEntries(l.scheduler.Subscription, &t.Cursor, history)
	if t.partial = through < t.Through; len(entries) == 0 {
		t.SkipTo(through + 1)
		return
	}
	t.StartAt(entries[0].commit)
	for i, e := range entries {
		if i > 0 && !l.hasRoomIn(t) {
			t.partial = true
			return
		}
		t.push(e.commit)
	}
}

// queueTimers queues the track's first timers, as far as their commits were loaded and there is room.
func (t *track) queueTimers(histories []store.History) {
	loaded := map[uint64]*store.Record{}
	for _, history := range histories {
		if len(history.Records) > 0 {
			loaded[history.Records[0].Head.Position] = &history.Records[0]
		}
	}
	for i, timer := range t.Timers {
		commit := loaded[timer.Position]
		if commit == nil || timer.Event >= len(commit.Events) {
			if i == 0 { // the log has lost its setting, and with that the timer
				t.Advance()
			}
			break
		}
		if i > 0 && !t.lane.hasRoomIn(t) {
			break
		}
		t.push(progress.NewTimer(commit, timer.Event, timer.Due).Commit())
	}
	t.partial = len(t.queue) < len(t.Timers)
}
