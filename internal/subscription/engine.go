package subscription

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// Config is what a node makes its [Engine] from.
type Config struct {
	// Sagas and Projections have passed [Check], and Policy has no zero field.
	Sagas       []*saga.Saga
	Projections []saga.AnyProjection
	Policy      saga.Policy
	System      *actor.System
	Catalog     *partition.Catalog
	Store       store.Store
	Logger      *slog.Logger
	// PollInterval is how often the engine looks for what other nodes' operators did.
	PollInterval time.Duration

	// Route takes calls to the service's own contexts, with CallTimeout to
	// commit, and Caller takes those to others.
	Route       func(context.Context, *partition.Command) partition.Outcome
	CallTimeout time.Duration
	Caller      Caller
	// CallsInFlight bounds the calls to one context. Further ones wait their turn.
	CallsInFlight int
	Waits         Waits
	// Watch may be nil.
	Watch Watch
}

// Engine runs the subscriptions of one node, in the partitions that the node owns.
type Engine struct {
	config     Config
	partitions int
	started    time.Time
	crew
	targets map[string]*target
	views   map[domain.Hop]*view
	tasks   *actor.Tasks

	// maybeRewound says that a head was behind a runner, which mostly means that the news was late.
	maybeRewound atomic.Bool

	bellMu sync.Mutex
	bell   uint64 // the revision of the doorbell that was last answered
}

// Start stores where each new subscription starts, which must be done before
// the node takes a command. Nothing is handled until [Engine.Own].
func Start(ctx context.Context, config Config) (*Engine, error) {
	e := &Engine{
		config: config, partitions: config.Store.Info().Partitions, started: time.Now(),
		targets: map[string]*target{}, views: map[domain.Hop]*view{}, tasks: actor.NewTasks(),
	}
	var steady []*consumer
	for _, s := range config.Sagas {
		steady = append(steady, e.sagaConsumer(s.Spec()))
	}
	if config.Catalog.HasTimers() {
		steady = append(steady, e.timersConsumer())
	}
	err := e.openViews(ctx)
	for _, c := range steady {
		if err == nil {
			err = enrol(ctx, config.Store, c.subscription, c.FromStart)
		}
		e.hire(c)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the subscriptions: %w", err), e.Stop(context.WithoutCancel(ctx)))
	}
	for _, v := range e.views {
		e.tasks.Go(v.tend)
	}
	if len(e.consumers()) > 0 {
		e.tasks.Every(config.PollInterval, e.answerDoorbell)
		e.tasks.Every(config.PollInterval, e.noticeRewinds)
	}
	return e, nil
}

func (e *Engine) sagaConsumer(s *spec.Saga) *consumer {
	for _, contract := range s.Calls {
		context := contract.Kind.Context
		e.targets[context] = newTarget(e, context, e.config.Catalog.Serves(context), e.config.CallsInFlight)
	}
	return &consumer{
		subscription: declared(&s.Subscription),
		attempt: func(ctx context.Context, commit *store.Record, afresh generations) error {
			return e.handle(ctx, s, commit, afresh)
		},
	}
}

// Appended implements [partition.Observer].
func (e *Engine) Appended(partition int, head uint64, records []store.Record) {
	var news *appended
	for _, c := range e.consumers() {
		r := c.runners[partition]
		if !r.listening.Load() {
			continue
		}
		if read := r.read.Load(); head <= read {
			if head < read {
				e.maybeRewound.Store(true)
			}
			continue
		}
		if news == nil {
			news = &appended{head, slices.Clone(records)}
		}
		r.self.Tell(news)
	}
}

// Stop gives running handlers up to the stop timeout, and saves the progress.
// If ctx ends first, handlers are cancelled and what is unsaved is handled again
// by the next owner.
func (e *Engine) Stop(ctx context.Context) error {
	e.close()
	stop := (*runner).stop
	if ctx.Err() != nil {
		stop = (*runner).abort
	}
	for r := range e.eachRunner {
		r.self.Do(stop)
	}
	var unsaved, stuck error
	for r := range e.eachRunner {
		if err := actor.Await(ctx, r.self.Stopped()); err != nil {
			unsaved = fmt.Errorf("the progress of subscriptions may not be saved: %w", err)
			r.self.Do((*runner).abort)
		}
	}
	stopped := []<-chan struct{}{e.tasks.Stop()}
	for _, c := range e.consumers() {
		if c.projector != nil {
			stopped = append(stopped, c.projector.parts.Close())
		}
	}
	for _, done := range stopped {
		if err := actor.Await(ctx, done); err != nil {
			stuck = fmt.Errorf("a subscription's handler is still running: %w", err)
		}
	}
	return errors.Join(unsaved, stuck)
}
