package subscription

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// storeTimeout bounds each call to the store.
const storeTimeout = 10 * time.Second

// Config configures an [Engine].
type Config struct {
	// Sagas and Projections have passed [Check], and Policy has no zero field but Timeout.
	Sagas       []*saga.Saga
	Projections []saga.AnyProjection
	Policy      saga.Policy
	System      *actor.System
	// Catalog is bound to the store. The engine keeps its binding up to date.
	Catalog *aggregate.Catalog
	Store   store.Store
	Logger  *slog.Logger
	// Node is the node's address in its cluster, or empty if it is alone.
	Node string
	// Nudge tells another node, without blocking, that the logs have grown.
	Nudge func(node string)

	// Route sends calls to the service's own contexts, which have CallTimeout to commit. Caller sends calls to
	// other contexts.
	Route       func(context.Context, *message.Command) message.Outcome
	CallTimeout time.Duration
	Caller      Caller
	// CallsInFlight bounds the calls to one context. Further ones wait their turn.
	CallsInFlight int
	Waits         Waits
	// Watch may be nil.
	Watch Watch
	// Track, if set, wraps the store as projections write their rows to it, and as those are read.
	Track func(store.Store) store.Store
}

// Engine runs the subscriptions of one node. It is safe for concurrent use.
type Engine struct {
	config Config
	// subscribers pair each subscription with its user's code, by index.
	subscribers []*subscriber
	// filter is the core's, as of its last turn.
	filter  atomic.Pointer[core.Filter]
	views   []*view // in the order of their names
	targets map[string]*target
	// reads takes sagas' reads of states, and journaled says that a journal was written since the last sweep.
	reads     *target
	journaled chan struct{}

	// Progress and readers of rows each have their own queue to the store, so neither waits behind the other.
	forProgress, forReaders store.Store
	tasks                   *async.Tasks
	self                    *actor.Ref[shell]
	// runners holds, by index, the address of each projection that another node runs. It is nil if there is none.
	runners atomic.Pointer[[]string]
}

// Start stores where each new subscription starts, which must be done before
// the node takes a command. Nothing is handled until [Engine.Assign].
func Start(ctx context.Context, config Config) (*Engine, error) {
	e := &Engine{config: config, targets: map[string]*target{}, tasks: async.NewTasks()}
	e.forProgress, e.forReaders = newJoinedStore(config.Store, e.tasks), newJoinedStore(config.Store, e.tasks)
	if config.Track != nil {
		e.forProgress, e.forReaders = config.Track(e.forProgress), config.Track(e.forReaders)
	}
	started, err := time.Now(), e.declare()
	if err == nil {
		err = e.enrol(ctx)
	}
	if err != nil {
		<-e.tasks.Stop()
		return nil, fmt.Errorf("start the subscriptions: %w", err)
	}
	if len(config.Sagas) > 0 {
		e.reads, e.journaled = newTarget(e, true), make(chan struct{}, 1)
		e.tasks.Go(e.sweepJournals)
	}
	e.startShell(started)
	return e, nil
}

func (e *Engine) binding() *declarations.Binding { return e.config.Catalog.Binding() }

func newStamp() uint64 { return rand.Uint64() } //nolint:gosec // unique, not secret

func (e *Engine) enrol(ctx context.Context) error {
	if err := progress.Upgrade(ctx, e.config.Store, time.Now()); err != nil {
		return fmt.Errorf("upgrade their progress: %w", err)
	}
	all, ctx := errgroup.WithContext(ctx)
	if sagas := e.filter.Load().Sagas(); len(sagas) > 0 {
		all.Go(func() error {
			_, err := progress.Enrolment{}.EnrolSagas(ctx, e.config.Store, sagas)
			return err
		})
	}
	for _, v := range e.views {
		all.Go(func() error { return e.openView(ctx, v) })
	}
	return all.Wait()
}

// Assign makes the engine run what it is assigned, and hand over the rest.
func (e *Engine) Assign(assignment core.Assignment) {
	e.noteRunners(assignment)
	e.self.Do(func(s *shell) {
		s.assignment = assignment
		s.noteRunners(assignment) // the declarations may have changed since
		s.core.Assign(time.Now(), assignment)
		s.flushSoon()
	})
}

func (e *Engine) noteRunners(assignment core.Assignment) {
	filter, runners := e.filter.Load(), make([]string, len(e.subscribers))
	for i, r := range e.subscribers {
		if r.Revision == 0 {
			continue
		}
		if runner := filter.Runner(r.Name, assignment); runner != assignment.Self() {
			runners[i] = runner
		}
	}
	if slices.ContainsFunc(runners, func(address string) bool { return address != "" }) {
		e.runners.Store(&runners)
	} else {
		e.runners.Store(nil)
	}
}

// Appended implements [partition.Observer].
func (e *Engine) Appended(runs []owner.Run) {
	if e.filter.Load().IsIdle() {
		return
	}
	segments := make(appended, len(runs))
	for i, run := range runs {
		segments[i] = e.filter.Load().Segment(run.Partition, run.Start, run.Records)
	}
	e.self.Tell(segments)
}

// Polled implements [partition.Observer].
func (e *Engine) Polled(heads []store.Head) {
	e.input(func(c *core.Core, now time.Time) { c.Polled(now, heads) })
}

// Nudged takes in a peer's word that it has appended commits for a projection that runs here.
func (e *Engine) Nudged() { e.input((*core.Core).Grown) }

// Stop gives running handlers up to the stop timeout, and saves the progress.
// If ctx ends first, handlers are cancelled and what is unsaved is handled again
// by the next owner.
func (e *Engine) Stop(ctx context.Context) error {
	var unsaved, stuck error
	if ctx.Err() == nil {
		e.input((*core.Core).Stop)
	}
	if err := async.Await(ctx, e.self.Stopped()); err != nil {
		e.self.Do((*shell).stop)
		if <-e.self.Stopped(); !e.filter.Load().IsIdle() {
			unsaved = fmt.Errorf("the progress of subscriptions may not be saved: %w", err)
		}
	}
	if err := async.Await(ctx, e.tasks.Stop()); err != nil {
		stuck = fmt.Errorf("a subscription's handler is still running: %w", err)
	}
	return errors.Join(unsaved, stuck)
}
