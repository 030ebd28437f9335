package subscription

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// loggedParkings is how many parkings are logged before that is paced.
const loggedParkings = 100

// shell is the state of the engine's actor. It gives the core each message, and asks for
// the effects once it has gone through all that were in the mailbox. It never blocks.
type shell struct {
	*Engine
	core       *core.Core
	alarm      *actor.Alarm[shell]
	assignment core.Assignment // nil before the first
	// flushing says that a [flush] is in the mailbox.
	flushing, stopped bool
	// attempts holds, by partition, the context of the attempts there.
	attempts map[int]*cancellable
	// logs paces the log by message and subject, since one cause hits all partitions, or thousands of aggregates.
	logs map[[2]any]*rate.Sometimes
}

type cancellable struct {
	ctx    context.Context //nolint:containedctx // it ends when the partition is handed over
	cancel context.CancelFunc
}

func (e *Engine) startShell(started time.Time) {
	s := &shell{Engine: e, attempts: map[int]*cancellable{}, logs: map[[2]any]*rate.Sometimes{}}
	s.core = core.New(started, core.Config{
		Node: e.config.Node, Seed: newStamp(), Partitions: e.config.Store.Info().Partitions,
		Policy: spec.Policy(e.config.Policy), Sizes: core.DefaultSizes(), Filter: e.filter.Load(),
	})
	e.self = actor.Spawn(e.config.System, "subscriptions", s)
	s.alarm = actor.NewAlarm(e.self, (*shell).flush)
}

// input gives the core an input, from any goroutine.
func (e *Engine) input(give func(c *core.Core, now time.Time)) {
	e.self.Do(func(s *shell) {
		give(s.core, time.Now())
		s.flushSoon()
	})
}

// appended is the segments of one flush of the node's commands.
type appended []*core.Segment

// Deliver implements [actor.Message].
func (segments appended) Deliver(s *shell) {
	now, runners := time.Now(), s.runners.Load()
	var nudged []string
	for _, segment := range segments {
		s.core.Appended(now, segment)
		for _, commit := range segment.Ignored {
			s.settleIgnored(commit)
		}
		if runners == nil {
			continue
		}
		for projection := range segment.Projections {
			if runner := (*runners)[projection.Index]; runner != "" && !slices.Contains(nudged, runner) {
				nudged = append(nudged, runner)
				s.config.Nudge(runner)
			}
		}
	}
	s.flushSoon()
}

// done hands an effect back.
type done struct{ effect core.Effect }

// Deliver implements [actor.Message].
func (d done) Deliver(s *shell) {
	s.core.Done(time.Now(), d.effect)
	s.flushSoon()
}

type flush struct{}

// Deliver implements [actor.Message].
func (flush) Deliver(s *shell) {
	s.flushing = false
	s.flush()
}

func (s *shell) flushSoon() {
	if !s.flushing {
		s.flushing = true
		s.self.Tell(flush{})
	}
}

func (s *shell) flush() {
	if s.stopped {
		return
	}
	if filter := s.core.Filter(); filter != s.filter.Load() {
		s.config.Catalog.Follow(filter.Binding())
		if s.filter.Store(filter); s.assignment != nil {
			s.noteRunners(s.assignment)
		}
	}
	for _, effect := range s.core.Ready(time.Now()) {
		s.carryOut(effect)
	}
	if deadline := s.core.Deadline(); s.core.Stopped() {
		s.stop()
	} else if !deadline.IsZero() {
		s.alarm.RingBy(deadline)
	}
}

func (s *shell) stop() {
	if !s.stopped {
		s.stopped = true
		s.alarm.Stop()
		s.self.Stop()
	}
}

func (s *shell) carryOut(effect core.Effect) {
	switch effect := effect.(type) {
	case *core.Attempt:
		ctx := s.attemptsIn(effect.Partition).ctx
		s.run(effect, func(context.Context) { s.attempt(ctx, effect) })
	case core.Call:
		s.run(effect, func(ctx context.Context) {
			ctx, cancel := context.WithTimeout(ctx, storeTimeout)
			defer cancel()
			effect.Perform(ctx, s.forProgress)
		})
	case *core.Project:
		s.run(effect, func(ctx context.Context) {
			s.subscribers[effect.Subscription.Index].projector.Run(ctx, effect, classify)
		})
	case *core.Probe:
		s.run(effect, func(ctx context.Context) { effect.Up = s.probe(ctx, effect.Context) })
	case *core.Cancel:
		s.attemptsIn(effect.Partition).cancel()
		delete(s.attempts, effect.Partition)
	case *core.Settled:
		s.settle(s.subscribers[effect.Subscription.Index], effect.Commit, effect.Err)
	case *core.Log:
		s.log(effect)
	default:
		panic(fmt.Sprintf("the effect %T is unknown", effect))
	}
}

// run does an effect's work on a goroutine of its own, and hands it back even if users' code ends that goroutine.
func (s *shell) run(effect core.Effect, work func(context.Context)) {
	s.tasks.Go(func(ctx context.Context) {
		defer s.self.Tell(done{effect})
		work(ctx)
	})
}

func (s *shell) attemptsIn(partition int) *cancellable {
	if s.attempts[partition] == nil {
		ctx, cancel := context.WithCancel(s.tasks.Context())
		s.attempts[partition] = &cancellable{ctx, cancel}
	}
	return s.attempts[partition]
}

func (s *shell) log(line *core.Log) {
	ctx, logger := s.tasks.Context(), s.config.Logger
	if !logger.Enabled(ctx, line.Level) {
		return
	}
	topic := [2]any{line.Message, line.Subscription}
	if s.logs[topic] == nil {
		s.logs[topic] = &rate.Sometimes{Interval: time.Second}
		if line.Each {
			s.logs[topic].First = loggedParkings
		}
	}
	if line.Subscription != "" {
		logger = logger.With("subscription", s.shownText(line.Subscription))
	}
	for i, attribute := range line.Attributes {
		if ref, ok := attribute.(domain.Ref); ok {
			line.Attributes[i] = s.binding().ShownRef(ref)
		}
	}
	s.logs[topic].Do(func() { logger.Log(ctx, line.Level, line.Message, line.Attributes...) })
}
