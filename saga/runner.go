package saga

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	// storeTimeout bounds each call to the store.
	storeTimeout = 10 * time.Second
	// maxReloadPause is the longest pause between tries while the store fails.
	maxReloadPause = 5 * time.Second
)

// runner is the actor of one saga in one partition. It never blocks: handlers
// and calls to the store run as tasks that report back.
//
// All that it knows is in a [session], which starts from the stored progress.
// Whatever goes wrong with the store, including a save that another node's came
// before, is mended in one way: the session is dropped and a new one loaded.
// That may repeat commits, which is allowed, and uses up no attempt.
type runner struct {
	engine    *Engine
	saga      *Saga
	partition int
	cells     string // the prefix of its keys
	logger    *slog.Logger
	self      *actor.Ref[runner]

	// For the engine, to spare the runner news that it has no use for: whether
	// there is a session, and up to which position that has read.
	listening atomic.Bool
	read      atomic.Uint64

	// The rest is the actor's alone.
	owned, stopping bool
	session         *session // nil between sessions
	loading         bool
	failures        int // of the store, in a row
	// running holds the aggregates whose handler has not returned, even if its
	// session is gone. So one node never handles an aggregate twice at once.
	running map[domain.Ref]bool
}

func newRunner(e *Engine, s *Saga, partition int) *runner {
	r := &runner{
		engine: e, saga: s, partition: partition, cells: progressKey(s, partition),
		logger: e.config.Logger.With("saga", s.String()), running: map[domain.Ref]bool{},
	}
	r.self = actor.Spawn(e.config.System, "saga", r)
	return r
}

func (r *runner) own(owned bool) {
	r.owned = owned && !r.stopping
	r.steer()
}

func (r *runner) stop() {
	r.stopping = true
	r.own(false)
}

// abort stops without waiting for handlers or saving.
func (r *runner) abort() {
	r.stopping = true
	if r.session != nil {
		r.endSession(nil)
	}
	r.stop()
}

// steer starts or winds down a session, as ownership asks.
func (r *runner) steer() {
	switch {
	case r.session != nil:
		if !r.owned {
			r.session.windDown()
		}
	case r.stopping:
		r.self.Stop()
	case r.owned && !r.loading:
		r.load()
	}
}

func (r *runner) load() {
	r.loading = true
	var pause time.Duration
	if r.failures > 0 {
		pause = doubled(r.engine.config.Policy.Pause, r.failures-1, maxReloadPause)
	}
	r.engine.tasks.Go(func(ctx context.Context) {
		actor.Sleep(ctx, pause)
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		stored, err := loadProgress(ctx, r.engine.config.Store, r.cells)
		r.self.Do(func(r *runner) {
			r.loading = false
			if err != nil {
				r.storeFailed(err)
			} else if r.owned {
				r.session = startSession(r, stored)
			}
			r.steer()
		})
	})
}

// endSession drops the session, because it is done or because of err.
func (r *runner) endSession(err error) {
	r.session.close()
	r.session = nil
	if errors.Is(err, store.ErrConflict) {
		r.logger.Debug("another node has saved the saga's progress", "partition", r.partition)
	} else if err != nil {
		r.storeFailed(err)
	}
	r.steer()
}

func (r *runner) storeFailed(err error) {
	if r.failures++; r.failures == 1 && !r.stopping {
		r.logger.Warn("the saga pauses until the store works again", "partition", r.partition, "error", err)
	}
}

// wake resumes the aggregates that were parked for want of a context.
func (r *runner) wake(context string) {
	if r.session != nil {
		r.session.wake(context)
	}
}

// appended tells runners that their partition's log has grown.
type appended struct {
	head    uint64
	records []store.Record // shared, and never changed
}

// Deliver implements [actor.Message].
func (a *appended) Deliver(r *runner) {
	if r.session != nil {
		r.session.offer(a.head, a.records)
	}
}
