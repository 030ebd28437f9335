package saga

import (
	"context"
	"errors"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// giveUp is an [OnGiveUp] handler.
type giveUp struct {
	event  spec.Reaction // without a handler
	handle func(ctx context.Context, run *Run, body any, cause error) error
}

// OnGiveUp binds an event to a handler that runs instead of parking the aggregate: when the event's [On]
// handler has used up its attempts, or has returned an [Unrecoverable] error or a rejection with no
// [OnRejected]. The event then counts as handled. Its run has ids of its own, and attempts of its own, after
// which the aggregate is parked. Once it has begun, the event's ordinary handler does not run again.
//
// A saga does not give up while one of its calls has no decision, nor for the node's store being down,
// a commit that needs another build, or a mistake in its use of its [Run].
//
// The cause is stored, so that it is the same in every run. It has the text of the last error. If that was a
// rejection it wraps the [*domain.Error], and otherwise it wraps nothing.
func OnGiveUp[E any](event domain.Event[E], handle func(ctx context.Context, run *Run, event E, cause error) error) Rule {
	return func(s *Saga) {
		if event.Model() == nil || handle == nil {
			s.spec.Faults = append(s.spec.Faults, errors.New("OnGiveUp needs a declared event and a function"))
			return
		}
		s.giveUps = append(s.giveUps, giveUp{
			spec.Reaction{Kind: event.Kind(), Event: event.Model()},
			func(ctx context.Context, run *Run, body any, cause error) error {
				return handle(ctx, run, *body.(*E), cause)
			},
		})
	}
}

// bindGiveUps joins each give-up handler to its event's reaction. It runs last, since rules come in any order.
func (s *Saga) bindGiveUps() {
	for _, g := range s.giveUps {
		reaction := s.spec.ReactionTo(g.event.Kind, g.event.Event.Stored)
		if reaction == nil || reaction.GivesUp {
			s.spec.Faults = append(s.spec.Faults, fmt.Errorf("the event %q can have one OnGiveUp, beside its On", g.event.Event.Stored))
			continue
		}
		reaction.GivesUp = true
		ordinary := reaction.Handle
		reaction.Handle = func(ctx context.Context, d spec.Delivery) error {
			run := s.newRun(d)
			return run.handling.HandleOrGiveUp(ctx, d.Index, func() error { return ordinary(ctx, d) }, func(cause error) error {
				run.ID = message.DeriveID(run.ID, "give-up")
				run.seed = run.ID
				return run.conclude(ctx, g.handle(ctx, run, d.Body, cause))
			})
		}
	}
}
