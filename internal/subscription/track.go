package subscription

import (
	"container/list"
	"context"
	"maps"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// track is the commits of one aggregate that wait to be handled, one at a time.
// An aggregate that is parked has one only while it is being resumed.
type track struct {
	ref      domain.Ref
	queue    []queued
	attempts attempts    // at the first in the queue
	pause    *time.Timer // set between attempts
	// caughtUp says that a resume has queued all that is held, so that new commits can queue behind.
	caughtUp bool
}

// queued is a commit, and what keeps it from being forgotten until it is
// finished: its place among the unfinished ones, a timer's cell or, if neither
// is set, a parking record.
type queued struct {
	commit     *store.Record
	unfinished *list.Element
	cell       string
	timer      heldTimer // set for a timer
}

func (q queued) isHeld() bool { return q.unfinished == nil && q.cell == "" }

func (t *track) cancelPause() {
	if t.pause != nil {
		t.pause.Stop()
	}
}

func (s *session) trackOf(ref domain.Ref) *track {
	t := s.tracks[ref]
	if t == nil {
		t = &track{ref: ref}
		s.tracks[ref] = t
	}
	return t
}

func (s *session) enqueue(q queued) {
	t := s.trackOf(q.commit.Ref)
	t.queue = append(t.queue, q)
	s.start(t)
}

// start makes an attempt at the track's first commit, if nothing stands in the way.
func (s *session) start(t *track) {
	switch {
	case s.windingDown || t.pause != nil || len(t.queue) == 0:
		return
	case s.consumer.projector != nil:
		s.saveNow()
		return
	case s.isRunning(t.ref) || s.probing && s.handlers > 0:
		return
	}
	commit, now := t.queue[0].commit, time.Now()
	s.running[t.ref] = runningHandler{commit.Version, now}
	s.slowAlarm.RingBy(now.Add(slowHandler))
	s.handlers++
	var afresh generations
	if p := s.parked[t.ref]; p != nil {
		afresh = maps.Clone(p.Generations)
	}
	s.engine.tasks.Go(func(context.Context) {
		failed := &failure{code: codeHandler, reason: errExited.Error()}
		defer func() { s.self.Do(func(r *runner) { r.handlerReturned(s, t, failed) }) }()
		if failed = classify(s.consumer.attempt(s.ctx, commit, afresh)); failed != nil {
			s.logger.Debug("an attempt failed", "aggregate", t.ref, "version", commit.Version, "error", failed.explained)
		}
	})
}

func (r *runner) handlerReturned(s *session, t *track, failed *failure) {
	delete(r.running, t.ref)
	if current := r.session; current == nil || current.tracks[t.ref] == nil {
		return
	} else if current != s {
		current.start(current.tracks[t.ref])
		return
	}
	s.handlers--
	wasProbing := r.probing
	r.probing = failed != nil && failed.outage
	if r.probing {
		r.endSession(failed.err) // which uses up no attempt
		return
	}
	if failed == nil {
		s.attempted(t, 1, nil)
	} else {
		s.attempted(t, 0, failed)
	}
	if wasProbing {
		r.failures = 0
		for _, waiting := range s.tracks {
			s.start(waiting)
		}
	}
	if s.windingDown && s.handlers == 0 {
		s.saveNow()
	}
}

// attempted takes in that the track's first commits were handled, and that the
// next one failed if failed is not nil.
func (s *session) attempted(t *track, handled int, failed *failure) {
	p := s.parked[t.ref]
	for _, done := range t.queue[:handled] {
		s.finish(done)
		if s.consumer.projector != nil {
			s.pass(done.commit.Head.Position) // exactly once: unlike a saga, it must not see it again
		}
		if done.isHeld() {
			p.letGo(done)
			s.keep(p)
		}
		t.attempts = attempts{}
	}
	clear(t.queue[:handled])
	t.queue = t.queue[handled:]
	s.saveLater()

	if p != nil && t.caughtUp && (len(t.queue) == 0 || !t.queue[0].isHeld()) {
		s.release(t)
	}
	if failed != nil {
		s.retry(t, failed)
	} else {
		s.proceed(t)
	}
	s.intake()
}

// proceed goes on with a track that is not in an attempt or a pause.
func (s *session) proceed(t *track) {
	switch p := s.parked[t.ref]; {
	case len(t.queue) > 0:
		s.start(t)
	case p == nil:
		delete(s.tracks, t.ref)
	case s.consumer.deferred:
		s.refillTimers(t, p)
	default:
		s.refill(t, p)
	}
}

func (s *session) retry(t *track, failed *failure) {
	if s.windingDown {
		return // the stop itself may be the cause
	}
	pause, again := t.attempts.next(failed, s.policy)
	if !again {
		s.park(t, failed)
		return
	}
	t.pause = time.AfterFunc(pause, func() {
		s.later(func() {
			t.pause = nil
			s.start(t)
		})
	})
}
