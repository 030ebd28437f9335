package saga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// EngineConfig is what a node makes its [Engine] from.
type EngineConfig struct {
	// Sagas have passed [Check], and Policy has no zero field.
	Sagas   []*Saga
	Policy  Policy
	System  *actor.System
	Catalog *partition.Catalog
	Store   store.Store
	Logger  *slog.Logger

	// Route takes calls to the service's own contexts, with CallTimeout to
	// commit, and Caller takes those to others.
	Route       func(context.Context, *partition.Command) partition.Outcome
	CallTimeout time.Duration
	Caller      Caller
	// CallsInFlight bounds the calls to one context. Further ones wait their turn.
	CallsInFlight int
	Waits         Waits
}

// Caller takes calls to other services.
type Caller interface {
	// Call makes one attempt.
	Call(ctx context.Context, contract *domain.Contract, cmd *partition.Command) wait.Report
	// Probe reports, cheaply, whether a context seems to take calls.
	Probe(ctx context.Context, context string) bool
}

// Waits takes reports to the clients that wait for them, without blocking.
type Waits interface {
	Announce(carried *domain.Wait, report wait.Report)
	Signal(to *domain.Wait, report wait.Report)
}

// Engine runs the sagas of one node, in the partitions that the node owns.
type Engine struct {
	config  EngineConfig
	runners [][]*runner // by partition, then as the sagas
	targets map[string]*target
	tasks   *actor.Tasks
}

// StartEngine stores where each new saga starts, which must be done before the
// node takes a command. Nothing is handled until [Engine.Own].
func StartEngine(ctx context.Context, config EngineConfig) (*Engine, error) {
	e := &Engine{config: config, targets: map[string]*target{}, tasks: actor.NewTasks()}
	for _, s := range config.Sagas {
		if err := enrol(ctx, config.Store, s); err != nil {
			return nil, fmt.Errorf("store where the saga %s starts: %w", s, err)
		}
		for _, contract := range s.calls {
			e.targets[contract.Kind.Context] = newTarget(e, contract.Kind.Context)
		}
	}
	e.runners = make([][]*runner, config.Store.Info().Partitions)
	for partition := range e.runners {
		for _, s := range config.Sagas {
			e.runners[partition] = append(e.runners[partition], newRunner(e, s, partition))
		}
	}
	return e, nil
}

// Own makes the engine run in the partitions that owns picks, and wind down in the others.
func (e *Engine) Own(owns func(partition int) bool) {
	for partition, runners := range e.runners {
		owned := owns(partition)
		for _, r := range runners {
			r.self.Do(func(r *runner) { r.own(owned) })
		}
	}
}

// Appended implements [partition.Observer].
func (e *Engine) Appended(partition int, head uint64, records []store.Record) {
	var news *appended
	for _, r := range e.runners[partition] {
		if !r.listening.Load() || head <= r.read.Load() {
			continue
		}
		if news == nil {
			news = &appended{head, slices.Clone(records)}
		}
		r.self.Tell(news)
	}
}

// Follower implements [wait.Subscriptions].
func (e *Engine) Follower(hop domain.Hop, kind domain.Kind) (domain.Hop, bool) {
	for _, s := range e.config.Sagas {
		if s.name == hop.Subscription && s.context == cmp.Or(hop.Context, s.context) && s.follows(kind) {
			return s.hop(), true
		}
	}
	return hop, false
}

// Passed implements [wait.Subscriptions].
func (e *Engine) Passed(ctx context.Context, hop domain.Hop, ref domain.Ref, position uint64) (bool, *domain.Error) {
	key := progressKey(&Saga{context: hop.Context, name: hop.Subscription}, partition.Of(ref, len(e.runners)))
	stored, err := peekProgress(ctx, e.config.Store, key, ref)
	if err != nil {
		return false, nil // the wait asks again
	}
	if p := stored.parked[ref]; p != nil && position >= p.From && position <= p.Through {
		return true, p.waitError()
	}
	return stored.checkpoint >= position, nil
}

// Parked lists the parked aggregates of all nodes, as stored, oldest first.
func (e *Engine) Parked(ctx context.Context) ([]Parked, error) {
	var all []Parked
	for r := range e.eachRunner {
		stored, err := loadProgress(ctx, e.config.Store, r.cells)
		if err != nil {
			return nil, fmt.Errorf("list the parked aggregates: %w", err)
		}
		for p := range maps.Values(stored.parked) {
			all = append(all, p.Parked)
		}
	}
	slices.SortFunc(all, func(a, b Parked) int { return a.Since.Compare(b.Since) })
	return all, nil
}

// Stop gives running handlers up to the stop timeout, and saves the progress.
// If ctx ends first, handlers are cancelled and what is unsaved is handled again
// by the next owner.
func (e *Engine) Stop(ctx context.Context) error {
	stop := (*runner).stop
	if ctx.Err() != nil {
		stop = (*runner).abort
	}
	for r := range e.eachRunner {
		r.self.Do(stop)
	}
	var late error
	for r := range e.eachRunner {
		if err := actor.Await(ctx, r.self.Stopped()); err != nil {
			late = fmt.Errorf("the progress of sagas may not be saved: %w", err)
			r.self.Do((*runner).abort)
		}
	}
	if err := actor.Await(ctx, e.tasks.Stop()); err != nil {
		return errors.Join(late, fmt.Errorf("a saga's handler is still running: %w", err))
	}
	return late
}

func (e *Engine) eachRunner(yield func(*runner) bool) {
	for _, runners := range e.runners {
		for _, r := range runners {
			if !yield(r) {
				return
			}
		}
	}
}
