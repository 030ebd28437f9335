package saga

import (
	"container/list"
	"context"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// session is one stretch of a subscription in a partition, from loading its
// progress to saving it for the last time. Its runner's actor owns it.
//
// Every wanted commit up to position taken is unfinished, handled or held by a
// parking record. The checkpoint that is saved ends before the first unfinished
// one, and goes into one swap with all changes to the parking records.
type session struct {
	*runner
	*progress
	policy *Policy
	ctx    context.Context //nolint:containedctx // ends the session's tasks
	cancel context.CancelFunc

	// Intake: see intake.go.
	taken, head     uint64
	backlog         []store.Record // read, and not taken yet
	reading         bool
	unfinished      list.List // of *store.Record, by position
	unfinishedBytes int

	tracks   map[domain.Ref]*track
	handlers int // running

	// Resumes: see parking.go.
	awake, claimed []domain.Ref
	resuming       int

	saving, saveSoon, windingDown    bool
	saveAlarm, retryAlarm, stopAlarm *actor.Alarm[runner]
}

func startSession(r *runner, stored *progress) *session {
	s := &session{
		runner: r, progress: stored, policy: &r.engine.config.Policy,
		taken: stored.checkpoint, tracks: map[domain.Ref]*track{},
	}
	s.ctx, s.cancel = context.WithCancel(r.engine.tasks.Context())
	s.saveAlarm = actor.NewAlarm(r.self, func(*runner) { s.save() })
	s.retryAlarm = actor.NewAlarm(r.self, func(*runner) { s.claimSlowRetries() })
	s.stopAlarm = actor.NewAlarm(r.self, func(*runner) { s.giveUpOnHandlers() })
	for _, p := range s.parked {
		s.arrangeRetry(p)
	}
	r.read.Store(s.taken)
	r.listening.Store(true)
	s.readLog()
	return s
}

func (s *session) close() {
	s.listening.Store(false)
	s.cancel()
	for _, alarm := range []*actor.Alarm[runner]{s.saveAlarm, s.retryAlarm, s.stopAlarm} {
		alarm.Stop()
	}
	for _, t := range s.tracks {
		t.cancelPause()
	}
}

// later runs f on the actor, unless the session has ended by then.
func (s *session) later(f func()) {
	s.self.Do(func(r *runner) {
		if r.session == s {
			f()
		}
	})
}

// useStore runs a call to the store as a task, and then done on the actor. If
// the call fails, the session ends instead.
func (s *session) useStore(call func(context.Context, store.Store) error, done func()) {
	s.engine.tasks.Go(func(context.Context) {
		ctx, cancel := context.WithTimeout(s.ctx, storeTimeout)
		defer cancel()
		err := call(ctx, s.engine.config.Store)
		s.later(func() {
			if err != nil {
				s.endSession(err)
				return
			}
			done()
		})
	})
}

// progressed has the progress saved at the next interval.
func (s *session) progressed() { s.saveAlarm.RingBy(time.Now().Add(s.policy.SaveInterval)) }

// save stores the progress now, or right after the save that is under way.
func (s *session) save() {
	if s.saving {
		s.saveSoon = true
		return
	}
	position := s.taken
	if first := s.unfinished.Front(); first != nil {
		position = first.Value.(*store.Record).Head.Position - 1
	}
	cells, claimed := s.changes(position), s.claimed
	s.saveSoon, s.claimed = false, nil
	if cells == nil {
		if s.windingDown && s.handlers == 0 {
			s.endSession(nil)
		}
		return
	}
	s.saving = true
	s.useStore(func(ctx context.Context, in store.Store) error { return in.Swap(ctx, cells) }, func() {
		s.saving, s.failures = false, 0
		s.awake = append(s.awake, claimed...)
		s.resumeAwake()
		if s.saveSoon || s.windingDown {
			s.save()
		}
	})
}

// windDown starts nothing more, and ends the session once the running handlers
// have returned and the progress is saved. A commit that waits for its next
// attempt stays unfinished, for the next owner.
func (s *session) windDown() {
	if s.windingDown {
		return
	}
	s.windingDown = true
	s.stopAlarm.RingBy(time.Now().Add(s.policy.StopTimeout))
	s.save()
}

// giveUpOnHandlers lets the session end, which cancels them.
func (s *session) giveUpOnHandlers() {
	s.logger.Warn("handlers outlasted the stop timeout", "partition", s.partition, "handlers", s.handlers)
	s.handlers = 0
	clear(s.tracks)
	s.save()
}
