package subscription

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
	// maxProbeFactor bounds the pause between tries while the store fails.
	maxProbeFactor = 30
)

// runner is the actor of one subscription in one partition. It never blocks: handlers
// and calls to the store run as tasks that report back.
//
// All that it knows is in a [session], which starts from the stored progress.
// Whatever goes wrong with the store, including a save that another node's came
// before, is mended in one way: the session is dropped and a new one loaded.
// That may repeat commits, which is allowed, and uses up no attempt.
type runner struct {
	engine    *Engine
	consumer  *consumer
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
	fresh           bool // nothing was saved since the node came to own the partition
	// claims holds the ClaimedUntil of the resumes that this runner has stored and not ended.
	claims map[domain.Ref]time.Time
	// fence is a revision that the checkpoint's cell is known to have reached.
	fence    uint64
	failures int // of the store, in a row
	// probing says that a call found the store down. Until one gets through, one attempt runs at a time.
	probing bool
	// running holds the aggregates whose handler has not returned, even if its
	// session is gone. So one node never handles an aggregate twice at once.
	running   map[domain.Ref]runningHandler
	slowAlarm *actor.Alarm[runner]
}

func newRunner(e *Engine, c *consumer, partition int) *runner {
	r := &runner{
		engine: e, consumer: c, partition: partition, cells: progressKey(c.subscription, partition),
		logger: e.config.Logger.With("subscription", c.String()), running: map[domain.Ref]runningHandler{}, claims: map[domain.Ref]time.Time{},
	}
	r.self = actor.Spawn(e.config.System, "subscription", r)
	r.slowAlarm = actor.NewAlarm(r.self, (*runner).reportSlowHandlers)
	return r
}

func (r *runner) own(owned bool) {
	r.fresh = r.fresh || !r.owned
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
		r.slowAlarm.Stop()
		r.self.Stop()
	case r.owned && !r.loading:
		r.load()
	}
}

func (r *runner) load() {
	r.loading = true
	var pause time.Duration
	if r.failures > 0 {
		first := r.engine.config.Policy.ProbeInterval
		pause = doubled(first, r.failures-1, maxProbeFactor*first)
	}
	r.engine.tasks.Go(func(ctx context.Context) {
		actor.Sleep(ctx, pause)
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		stored, err := loadProgress(ctx, r.engine.config.Store, r.cells)
		if err == nil && stored.revision == 0 {
			stored, err = r.enrolAgain(ctx)
		}
		r.self.Do(func(r *runner) {
			r.loading = false
			switch {
			case err != nil:
				r.storeFailed(err)
			case stored.revision == 0:
				r.failures++ // a projection's edition that is not wanted, and is being dismissed
			case r.owned && stored.revision >= r.fence:
				r.session = startSession(r, stored)
			}
			r.fence = 0
			r.steer()
		})
	})
}

// endSession drops the session, because it is done or because of err.
func (r *runner) endSession(err error) {
	r.session.close()
	r.session = nil
	if errors.Is(err, store.ErrConflict) {
		r.logger.Debug("another node has saved the subscription's progress", "partition", r.partition)
	} else if err != nil {
		r.storeFailed(err)
	}
	r.steer()
}

func (r *runner) storeFailed(err error) {
	r.failures++
	if r.failures == 1 && !r.stopping {
		r.consumer.outages.Do(func() { r.logger.Warn("the subscription pauses until the store works again", "error", err) })
	}
}

// noticeFence starts over if someone else has changed the stored progress.
func (r *runner) noticeFence(revision uint64) {
	r.fence = revision
	if r.session != nil && (revision > r.session.revision || revision == 0) {
		r.endSession(store.ErrConflict)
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
