package core

import (
	"cmp"
	"maps"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// laneBytes bounds a lane's commits in memory by size, as the policy's InFlight does by count.
const laneBytes = 4 << 20

// lane is the tracks of one saga, or of the timers, in one partition.
//
// An aggregate with unfinished commits has a track here, or a cursor in the store, or both.
// A track is active while it is on its way through the scheduler. One that is not rests: it is
// empty, parked or spilled, and leaves memory with the next save.
type lane struct {
	session   *session
	scheduler *scheduler
	name      progress.Name
	reader    *reader

	tracks map[domain.Ref]*track
	made   uint64 // tracks so far
	active int
	// queued and bytes count the commits in the tracks' queues.
	queued, bytes int

	backlogs
	parked *parkedSet
	resumes
}

func newLane(s *session, scheduler *scheduler, saved progress.Lane) *lane {
	l := &lane{session: s, scheduler: scheduler, name: progress.Name{Base: scheduler.Name}}
	l.backlogs = backlogs{stored: saved.Backlog, discovering: saved.Backlog > 0, undiscovered: saved.Oldest}
	if l.discovering {
		s.toScan.add(s)
	}
	l.parked = s.newParkedSet(l.name.Parked().In(s.partition), saved.Parked, &scheduler.Policy, func() { s.toScan.add(s) })
	return l
}

func (l *lane) close() {
	l.parked.alarm.stop()
	for _, t := range l.tracks {
		t.pause.stop()
	}
}

func (l *lane) isTimers() bool { return l.session.timers != nil && l.session.timers.lane == l }

// window is how many tracks may be active, and how many commits in memory.
func (l *lane) window() int { return l.scheduler.Policy.InFlight }

// isCrowded says that another page of commits could make tracks spill.
func (l *lane) isCrowded() bool { return l.active > l.window()/2 || len(l.spilled) > 0 }

// mayHaveStored reports whether the store must be asked for an aggregate's cursor before the lane can take its commit.
func (l *lane) mayHaveStored(ref domain.Ref) bool {
	return (l.mayHaveBacklog(ref.Tenant) || l.parked.mayHold(ref)) && l.tracks[ref] == nil
}

// track returns an aggregate's track, which is new and empty unless it is in memory.
func (l *lane) track(ref domain.Ref) *track {
	t := l.tracks[ref]
	if t == nil {
		if l.tracks == nil {
			l.tracks = map[domain.Ref]*track{}
		}
		l.made++
		t = &track{lane: l, order: l.made, Cursor: progress.Cursor{Ref: ref}}
		l.tracks[ref] = t
	}
	return t
}

// restore makes a resting track of a stored cursor.
func (l *lane) restore(cursor *progress.Cursor, cell store.Cell) *track {
	t := l.track(cursor.Ref)
	t.Cursor, t.partial = *cursor, !cursor.IsEmpty()
	t.saved = savedCursor{cell: cell, parked: cursor.Parking != nil, held: cursor.Held}
	l.session.change()
	return t
}

// inOrder lists the tracks, the oldest first.
func (l *lane) inOrder() []*track {
	if len(l.tracks) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Values(l.tracks), func(a, b *track) int { return cmp.Compare(a.order, b.order) })
}

// addCommit needs the aggregate's track in memory, if it has a stored cursor.
func (l *lane) addCommit(commit *store.Record) {
	t := l.track(commit.Ref)
	t.Add(commit)
	l.added(t, commit)
}

// addTimer is [lane.addCommit] for a timer that is due.
func (l *lane) addTimer(timer *progress.Timer) {
	t, commit := l.track(timer.Ref), timer.Commit()
	t.AddTimer(timer.HeldTimer, max(timer.CommitSize, commit.Size()))
	l.added(t, commit)
}

func (l *lane) added(t *track, commit *store.Record) {
	t.changed()
	switch {
	case t.active:
	case t.Parking == nil:
		l.offer(t)
	case !t.Parking.Resuming:
		t.tellParked(commit, nil)
	}
	if t.active && !t.partial && l.hasRoomIn(t) {
		t.push(commit)
	} else {
		t.partial = true
	}
}

// hasRoomIn lets a track's queue take half of what is free, so that a few long ones leave room for all others.
func (l *lane) hasRoomIn(t *track) bool {
	return len(t.queue) < l.window()-l.queued && t.bytes < laneBytes-l.bytes
}

// activate sends a track on its way through the scheduler.
func (l *lane) activate(t *track) {
	t.active, t.tenant = true, l.tenant(t.Ref.Tenant)
	l.active++
	t.tenant.active++
	l.scheduler.enqueue(t)
}

// rest takes a track that is at the end of a step out of the scheduler's way.
func (l *lane) rest(t *track) {
	for len(t.queue) > 0 {
		t.pop()
	}
	t.active, t.partial, t.attempts = false, !t.IsEmpty(), attempts{}
	l.active--
	t.tenant.active--
	l.dropIfUnused(t.tenant)
	s := l.session
	if t.IsEmpty() && t.saved.cell.Value == nil && !t.saving {
		delete(l.tracks, t.Ref)
	} else {
		s.addUnsaved()
	}
	if len(l.spilled) > 0 {
		s.toScan.add(s)
	}
	if s.paced.isSet() && !l.isCrowded() {
		s.touched.add(s)
	}
}
