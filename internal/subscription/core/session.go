package core

import (
	"slices"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// session is one stretch of the sagas and timers in a partition, from loading its
// checkpoint until the last save or a fault.
type session struct {
	*ownership
	fence
	stored progress.Checkpoint
	// filter is the core's for as long as the session lasts.
	filter *Filter
	closed bool

	lanes   []*lane
	laneOf  []*lane // by the subscription's index
	readers []*reader
	timers  *timerIndex // nil if the service has none
	// notices holds the unsaved cells of the erasures, by their keys.
	notices map[string][]byte
	// paced wakes the session when it may read on though a lane is crowded.
	paced *alarm

	// changed says that there may be something to save. Unsaved weighs the cells that a
	// save would free from memory: see [weigh].
	changed bool
	unsaved int
	// handled lists the commits that were finished since the last save, and bases what they rest on.
	// A save moves the bases that it covers to savingBases, so that those which come meanwhile outlast it.
	handled            []handled
	bases, savingBases bases
	// toNotify is what waiting clients are told once the next save has succeeded.
	toNotify []*Settled

	// suspended are the tracks whose turn came while the partition was being acquired or handed over.
	suspended   []*track
	handingOver bool
}

func newSession(o *ownership, cell store.Cell, stored progress.Checkpoint) *session {
	s := &session{ownership: o, stored: stored, filter: o.config.Filter, laneOf: make([]*lane, len(o.schedulers))}
	s.fence = fence{cell: cell, stale: s.fail}
	s.paced = o.alarms.new(func() { o.touched.add(s) })
	for i, scheduler := range o.schedulers {
		if scheduler == nil || o.config.Filter.IsRetired(scheduler.Subscription) {
			continue
		}
		saved := stored.Lanes[scheduler.Name]
		l := newLane(s, scheduler, saved)
		l.reader = s.readerAt(saved.Head)
		if s.lanes, s.laneOf[i] = append(s.lanes, l), l; scheduler.Name == progress.Timers {
			s.timers = newTimerIndex(l)
		}
	}
	return s
}

// readerAt returns the reader that lanes at a head share.
func (s *session) readerAt(head store.Head) *reader {
	if i := slices.IndexFunc(s.readers, func(r *reader) bool { return r.head == head }); i >= 0 {
		return s.readers[i]
	}
	s.readers = append(s.readers, &reader{session: s, buffer: bufferAt(head), unsure: true})
	return s.readers[len(s.readers)-1]
}

// announce runs when the partition comes to this node, and stores that this node is the runner.
func (s *session) announce() {
	if s.stored.Runner != s.config.Node {
		s.saveNow()
	}
}

// advance takes what the log and the timers have, and asks for the reads that this needs.
func (s *session) advance() {
	switch {
	case s.closed:
		return
	case !s.mayRead():
		s.handOver()
		return
	}
	for _, r := range s.readers {
		r.advance()
	}
	if len(s.readers) > 1 {
		s.joinReaders()
	}
	if s.timers != nil {
		s.timers.advance()
	}
	s.trim(s.partition)
}

// joinReaders lets lanes that have caught up with others share their reader.
func (s *session) joinReaders() {
	for i := len(s.readers) - 1; i > 0; i-- {
		r := s.readers[i]
		j := slices.IndexFunc(s.readers[:i], func(other *reader) bool { return other.head == r.head && other.isIdle() })
		if j < 0 || !r.isIdle() {
			continue
		}
		for _, l := range s.lanes {
			if l.reader == r {
				l.reader = s.readers[j]
			}
		}
		s.readers = slices.Delete(s.readers, i, i+1)
	}
}

// handOver saves twice: at once, in case running attempts take long, and again when none is left.
func (s *session) handOver() {
	if !s.handingOver || s.isDrained() && !s.writing {
		s.handingOver = true
		s.saveNow()
	}
}

func (s *session) isDrained() bool { return !s.mayRead() && (s.running == 0 || s.gaveUp) }

// cancelHandOver restarts the work, because the partition came back before it was handed over.
func (s *session) cancelHandOver() {
	s.endSuspension()
	s.handingOver = false
	s.toScan.add(s)
	s.saveNow()
}

func (s *session) endSuspension() {
	for _, t := range s.suspended {
		t.lane.scheduler.enqueue(t)
	}
	s.suspended = nil
}

func (s *session) close() {
	s.closed, s.session = true, nil // the ownership is left without one
	s.paced.stop()
	for _, l := range s.lanes {
		l.close()
	}
	if s.timers != nil {
		s.timers.alarm.stop()
	}
	s.trim(s.partition)
}

// change has the session saved at the next interval.
func (s *session) change() {
	if !s.changed {
		s.changed = true
		s.saveLater()
	}
}

func (s *session) saveNow() {
	s.changed = true
	s.toSave.add(s)
}

// addUnsaved notes a small change that takes memory until it is saved.
func (s *session) addUnsaved() { s.addUnsavedBytes(0) }

// addUnsavedBytes is [session.addUnsaved] for a change that may be large.
func (s *session) addUnsavedBytes(bytes int) {
	if s.unsaved += weigh(bytes); s.unsaved >= s.config.Sizes.Unsaved {
		s.saveNow()
	}
	s.change()
}

// isFull says that the session must save before it takes more.
func (s *session) isFull() bool { return s.unsaved >= 4*s.config.Sizes.Unsaved }
