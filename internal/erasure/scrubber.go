// Package erasure does all that follows a commit which forgets or deletes, and deletes whole tenants.
// It is the shell around package core. See docs/erasure.md.
package erasure

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/erasure/core"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	// stepTimeout bounds each step but a purge. What a step has removed by then stays removed.
	stepTimeout = time.Minute
	// deletionsAtOnce bounds the commands that delete a tenant's aggregates, which leaves room for others.
	deletionsAtOnce = 128
	batch, page     = 256, 4096
)

// Config is what a [Scrubber] is made from.
type Config struct {
	Store   store.Store
	Catalog *aggregate.Catalog
	Logger  *slog.Logger
	Route   func(context.Context, *message.Command) message.Outcome
	View    func() cluster.View
	// Interval is how often it looks for work, once the service has erased anything.
	Interval time.Duration
	// Release does what a [core.Barrier] asks of the node.
	Release func(context.Context) error
}

// Scrubber is a node's part in erasures. One node of a cluster does the work, and any answers for it.
// Until the service first erases something, it makes no call to the store. It is safe for concurrent use.
type Scrubber struct {
	config  Config
	tasks   *async.Tasks
	trouble rate.Sometimes
}

// Start starts a scrubber.
func Start(config Config) *Scrubber {
	s := &Scrubber{config: config, tasks: async.NewTasks(), trouble: rate.Sometimes{Interval: 10 * time.Second}}
	s.tasks.Go(s.run)
	s.tasks.Every(config.Interval, s.passBarrier)
	return s
}

// Stop ends the step that is under way. Whichever node comes next does that again.
func (s *Scrubber) Stop() <-chan struct{} { return s.tasks.Stop() }

func newStamp() uint64 { return rand.Uint64() } //nolint:gosec // unique, not secret

func (s *Scrubber) run(ctx context.Context) {
	var c *core.Core
	for pause := s.config.Interval; async.Sleep(ctx, pause); {
		ledger := s.config.Catalog.Binding().Ledger
		if pause = s.config.Interval; !ledger.Erasing {
			continue
		}
		view := s.config.View()
		if !core.Runs(view.Self(), view.Candidates(progress.Erasures), view.Build, ledger) {
			c = nil
			continue
		}
		if c == nil {
			c = core.New(core.Config{Seed: newStamp(), Partitions: s.config.Store.Info().Partitions, Interval: s.config.Interval, Batch: batch, Page: page})
		}
		if step := c.Next(time.Now(), view.Members()); step != nil {
			err := s.carryOut(ctx, step)
			s.logTrouble(ctx, step.Name, err)
			c.Done(time.Now(), err)
		}
		pause = time.Until(c.Deadline())
	}
}

func (s *Scrubber) carryOut(ctx context.Context, step *core.Step) error {
	if !step.Slow {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, stepTimeout)
		defer cancel()
	}
	if step.Perform != nil {
		return step.Perform(ctx, s.config.Store)
	}
	var sending errgroup.Group
	sending.SetLimit(deletionsAtOnce)
	for i := range step.Deletions {
		sending.Go(func() error {
			d := &step.Deletions[i]
			d.Err = s.send(ctx, domain.ErasureRequest{Action: domain.ActionDelete, Ref: d.Ref}, nil).Err
			return nil
		})
	}
	return sending.Wait()
}

// send has an aggregate forgotten or deleted.
func (s *Scrubber) send(ctx context.Context, request domain.ErasureRequest, origin *domain.Origin) message.Outcome {
	cmd := &message.Command{Ref: request.Ref, Name: model.ForgetCommand, Body: []byte("{}"), RequestID: request.RequestID, Origin: origin}
	if request.Action == domain.ActionDelete {
		cmd.Name = model.DeleteCommand
	}
	return s.config.Route(ctx, cmd)
}

// passBarrier runs on every node, apart from the rounds, which may be waiting for it.
func (s *Scrubber) passBarrier(ctx context.Context) {
	binding := s.config.Catalog.Binding()
	if !binding.Ledger.Erasing {
		return
	}
	limited, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	barrier, err := core.NextBarrier(limited, s.config.Store, s.config.View().Self(), binding)
	if barrier != nil {
		if err = s.config.Release(limited); err == nil {
			err = barrier.Pass(limited, s.config.Store)
		}
	}
	s.logTrouble(ctx, "drop what is in memory", err)
}

func (s *Scrubber) logTrouble(ctx context.Context, action string, err error) {
	if err != nil && ctx.Err() == nil {
		s.trouble.Do(func() { s.config.Logger.Warn("erasures will go on later", "action", action, "error", err) })
	}
}
