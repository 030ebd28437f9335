package saga

import (
	"container/list"
	"context"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// track is the commits of one aggregate that wait to be handled, one at a time.
// An aggregate that is parked has one only while it is being resumed.
type track struct {
	ref      domain.Ref
	queue    []queued
	attempts attempts    // at the first in the queue
	pause    *time.Timer // set between attempts
}

type queued struct {
	commit     *store.Record
	unfinished *list.Element // nil if a parking record holds the commit
}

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

// start makes an attempt at the track's first commit, if nothing stands in the way.
func (s *session) start(t *track) {
	if s.windingDown || s.running[t.ref] || t.pause != nil || len(t.queue) == 0 {
		return
	}
	s.running[t.ref] = true
	s.handlers++
	commit := t.queue[0].commit
	s.engine.tasks.Go(func(context.Context) {
		// Should the handler call runtime.Goexit, this is what is reported.
		result := &failure{code: codeHandler, reason: "the handler ended its goroutine"}
		defer func() { s.self.Do(func(r *runner) { r.handlerReturned(s, t, result) }) }()
		err := s.engine.handle(s.ctx, s.saga, commit)
		if err == nil {
			result = nil
			return
		}
		s.logger.Debug("an attempt failed", "aggregate", t.ref, "version", commit.Version, "error", err)
		_ = partition.Guard(func() error { // if its error panics too, the default stands
			*result = classify(err)
			return nil
		})
	})
}

func (r *runner) handlerReturned(s *session, t *track, failed *failure) {
	delete(r.running, t.ref)
	switch current := r.session; {
	case current == nil || current.tracks[t.ref] == nil:
	case current != s:
		current.start(current.tracks[t.ref])
	default:
		s.attempted(t, failed)
	}
}

// attempted acts on the result of an attempt.
func (s *session) attempted(t *track, failed *failure) {
	s.handlers--
	switch {
	case failed == nil:
		s.handled(t)
	case s.windingDown: // the stop itself may be the cause
	default:
		if pause, again := t.attempts.next(*failed, s.policy); again {
			t.pause = time.AfterFunc(pause, func() {
				s.later(func() {
					t.pause = nil
					s.start(t)
				})
			})
		} else {
			s.park(t, failed)
		}
	}
	s.intake()
	if s.windingDown && s.handlers == 0 {
		s.save()
	}
}

func (s *session) handled(t *track) {
	done := t.queue[0]
	t.queue[0], t.queue, t.attempts = queued{}, t.queue[1:], attempts{}
	s.finish(done)
	s.progressed()
	p := s.parked[t.ref]
	if p != nil {
		p.From, p.Version, s.changed[t.ref] = done.commit.Head.Position+1, done.commit.Version+1, true
	}
	switch {
	case len(t.queue) > 0:
		s.start(t)
	case p != nil:
		s.refill(t, p)
	default:
		delete(s.tracks, t.ref)
	}
}
