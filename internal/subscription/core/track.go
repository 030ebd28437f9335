package core

import (
	"cmp"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// track is one aggregate's unfinished commits in a lane. Its cursor covers them all, and
// its queue has the first of them in memory.
type track struct {
	lane  *lane
	order uint64
	progress.Cursor
	queue []*store.Record
	bytes int
	// partial says that the cursor covers more than the queue.
	partial bool

	active bool
	tenant *tenant // while it is active
	// blocked says that its turn came while an ended session's attempt at the aggregate was still running.
	blocked  bool
	attempts attempts // at the first commit
	pause    *alarm
	// narrow makes it load one commit at a time, to find the damaged one that failed a larger load.
	narrow bool
	resume resume

	// saved is what the store has, or will have once the save that is under way succeeds.
	saved         savedCursor
	dirty, saving bool
}

type savedCursor struct {
	cell   store.Cell // with no value if there is none
	parked bool
	held   int64
}

func (t *track) changed() {
	t.dirty = true
	t.lane.session.change()
}

func (t *track) push(commit *store.Record) {
	size := commit.Size()
	t.queue, t.bytes = append(t.queue, commit), t.bytes+size
	t.lane.queued++
	t.lane.bytes += size
}

func (t *track) pop() {
	size := pop(&t.queue).Size()
	t.bytes -= size
	t.lane.queued--
	t.lane.bytes -= size
}

// succeeded moves the track past its first commit.
func (t *track) succeeded() {
	if s := t.lane.session; !t.lane.isTimers() { // a firing that is repeated has no effect
		s.handled = append(s.handled, handled{t.lane.scheduler.Subscription, t.queue[0].Head})
	}
	t.pop()
	t.Advance()
	t.attempts = attempts{}
	t.resume.left--
	t.proceed()
}

// proceed goes on with an active track whose cursor has moved.
func (t *track) proceed() {
	l := t.lane
	t.changed()
	switch {
	case l.isTimers():
	case len(t.queue) > 0:
		t.StartAt(t.queue[0])
	case !t.partial:
		t.SkipTo(t.Through + 1)
	}
	if t.Parking != nil && (t.IsEmpty() || t.resume.left <= 0) {
		l.unpark(t)
	}
	switch {
	case t.IsEmpty():
		l.rest(t)
	case len(t.queue) == 0 && t.Parking == nil && t.tenant.spilled && l.active > l.window()/2:
		l.spill(t) // it gives way, or a long backlog would keep its place for ever
		l.rest(t)
	default:
		l.scheduler.enqueue(t)
	}
}

// failed has the first commit attempted again, or parks the track.
func (t *track) failed(f *Failure) {
	l, s := t.lane, t.lane.session
	pause, again := t.attempts.next(f, &l.scheduler.Policy, s.stamp())
	if !again {
		t.park(f)
		return
	}
	if t.pause == nil {
		t.pause = s.alarms.new(func() { l.scheduler.enqueue(t) })
	}
	t.pause.ringBy(s.now.Add(pause))
}

func (t *track) park(f *Failure) {
	l, s := t.lane, t.lane.session
	if t.Parking != nil {
		l.endResume(t)
	}
	park(&t.Cursor, f, &l.scheduler.Policy, s.now)
	s.logParked(l.name, &t.Cursor, f)
	why := f.Rejection
	for _, commit := range t.queue {
		t.tellParked(commit, why)
		why = nil
	}
	t.changed()
	l.rest(t)
	s.saveNow()
}

// tellParked tells a client that may be waiting for a held commit, once an operator can see that it is held.
func (t *track) tellParked(commit *store.Record, why *domain.Error) {
	if l, s := t.lane, t.lane.session; isAwaited(commit) && !l.isTimers() {
		s.toNotify = append(s.toNotify, &Settled{Subscription: l.scheduler.Subscription, Commit: commit, Err: cmp.Or(why, t.WaitError(s.config.Filter.Shown(l.name)))})
		s.saveNow()
	}
}
