package subscription

import (
	"container/list"
	"context"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// session is one stretch of a subscription in a partition, from loading its
// progress to saving it for the last time. Its runner's actor owns it.
//
// Every wanted commit up to position taken is unfinished, handled or held by a
// parking record. The checkpoint that is saved ends before the first unfinished
// one, and goes into one swap with all other changes. One swap is under way at a time.
type session struct {
	*runner // whose fields outlive the session
	*progress
	policy *saga.Policy
	ctx    context.Context //nolint:containedctx // ends the session's tasks
	cancel context.CancelFunc

	// Intake: see intake.go.
	taken, head     uint64
	backlog         []store.Record // read, and not taken yet
	reading         bool
	unfinished      list.List // of *store.Record, by position
	unfinishedBytes int

	// Attempts: see track.go.
	tracks   map[domain.Ref]*track
	handlers int // running

	// Resumes: see resume.go. They go from claimed, by way of a save, to awake.
	claimed, claiming, awake []domain.Ref
	resuming                 int

	// Waits for held commits: see parking.go. They are told by way of a save.
	untold, telling []heldWait

	// Timers: see schedule.go.
	firing                   map[string]bool // by the key of their cell
	readingDue, readDueAgain bool

	saving, saveAgain, windingDown             bool
	saveAlarm, retryAlarm, dueAlarm, stopAlarm *actor.Alarm[runner]
}

func startSession(r *runner, stored *progress) *session {
	s := &session{
		runner: r, progress: stored, policy: &r.engine.config.Policy,
		taken: stored.checkpoint, tracks: map[domain.Ref]*track{}, firing: map[string]bool{},
	}
	s.ctx, s.cancel = context.WithCancel(r.engine.tasks.Context())
	alarm := func(ring func()) *actor.Alarm[runner] { return actor.NewAlarm(r.self, func(*runner) { ring() }) }
	s.saveAlarm, s.retryAlarm, s.dueAlarm, s.stopAlarm = alarm(s.save), alarm(s.claimSlowRetries), alarm(s.readDue), alarm(s.giveUpOnHandlers)
	for _, p := range s.parked {
		s.adopt(p)
	}
	r.read.Store(s.taken)
	r.listening.Store(true)
	s.readLog()
	s.readDue()
	s.resumeAwake()
	return s
}

func (s *session) close() {
	s.listening.Store(false)
	s.cancel()
	for _, alarm := range []*actor.Alarm[runner]{s.saveAlarm, s.retryAlarm, s.dueAlarm, s.stopAlarm} {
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

// saveLater has the progress saved at the next interval.
func (s *session) saveLater() { s.saveAlarm.RingBy(time.Now().Add(s.policy.SaveInterval)) }

// saveNow has it saved after this turn of the actor, with all that the turn changes.
func (s *session) saveNow() {
	if !s.saveAgain && !s.saving {
		s.later(s.save)
	}
	s.saveAgain = true
}

// save stores the progress, and for a projection the commits that are waiting.
func (s *session) save() {
	s.saveAgain = s.saving
	if s.saving {
		return
	}
	if projector := s.consumer.projector; projector != nil && !s.windingDown {
		if part := s.gather(); part != nil {
			s.saving = true
			projector.parts.Add(part)
			return
		}
	}
	cells := s.swap()
	if cells == nil {
		if s.windingDown && s.handlers == 0 {
			s.endSession(nil)
		}
		return
	}
	s.saving = true
	s.useStore(func(ctx context.Context, in store.Store) error {
		return store.SwapOne(ctx, in, store.Swap{Cells: cells})
	}, s.saved)
}

// swap returns what a save stores: see [progress.changes].
func (s *session) swap() []store.Cell {
	position := s.taken
	if first := s.unfinished.Front(); first != nil {
		position = first.Value.(*store.Record).Head.Position - 1
	}
	s.claiming, s.claimed = s.claimed, nil
	s.telling, s.untold = s.untold, nil
	return s.changes(position)
}

func (s *session) saved() {
	s.saving, s.fresh = false, false
	if !s.probing {
		s.failures = 0
	}
	for _, held := range s.telling {
		s.engine.endWait(s.consumer, held.commit, held.why)
	}
	s.telling = nil
	for _, ref := range s.claiming {
		s.claims[ref] = s.parked[ref].ClaimedUntil
	}
	s.awake, s.claiming = append(s.awake, s.claiming...), nil
	s.resumeAwake()
	s.readDue()
	s.intake()
	if s.saveAgain || s.windingDown {
		s.save()
	}
}

// windDown starts nothing more, and ends the session once the running handlers
// have returned and the progress is saved. A commit that waits for its next
// attempt stays unfinished, for the next owner.
func (s *session) windDown() {
	if !s.windingDown {
		s.windingDown = true
		s.stopAlarm.RingBy(time.Now().Add(s.policy.StopTimeout))
		s.saveNow()
	}
}

// giveUpOnHandlers lets the session end, which cancels them.
func (s *session) giveUpOnHandlers() {
	if s.handlers > 0 {
		s.consumer.overruns.Do(func() {
			s.logger.Warn("handlers outlasted the stop timeout", "partition", s.partition, "handlers", s.handlers)
		})
		s.handlers = 0
		clear(s.tracks)
		s.saveNow()
	}
}
