package subscription

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/core/aggregate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/projector"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// firingsInFlight bounds the timers that a node fires at once, which leaves room for other commands.
const firingsInFlight = 256

// subscriber is a subscription as the core knows it, with the user's code that handles its commits.
type subscriber struct {
	*core.Subscription
	declared *spec.Subscription
	// At most one of these is set, and neither for the timers.
	saga      *spec.Saga
	projector *projector.Projector
}

// declare makes the subscribers, and all that indexes them.
func (e *Engine) declare() (err error) {
	config := &e.config
	for _, s := range config.Sagas {
		e.addSubscriber(&s.Spec().Subscription).saga = s.Spec()
		for _, contract := range s.Spec().Calls {
			context := contract.Kind.Context
			e.targets[context] = newTarget(e, config.Catalog.Serves(context))
		}
	}
	if config.Catalog.HasTimers() {
		timers := &spec.Subscription{Context: spec.TimersContext, Name: "timers"}
		timers.Policy.Concurrency = min(firingsInFlight, config.Policy.Concurrency)
		e.addSubscriber(timers)
		e.targets[spec.TimersContext] = newTarget(e, true)
	}
	for _, projection := range config.Projections {
		p := projection.Spec()
		r := e.addSubscriber(&p.Subscription)
		r.Tables = p.Tables != nil
		react := func(ctx context.Context, commit *store.Record, scope any) error {
			return e.react(ctx, r.declared, commit, scope)
		}
		if r.projector, err = projector.New(p, react, r.Policy.Timeout, config.Store, e.forProgress); err != nil {
			return fmt.Errorf("projection %s: %w", r.Name, err)
		}
	}

	subscriptions := make([]*core.Subscription, len(e.subscribers))
	for i, r := range e.subscribers {
		subscriptions[i] = r.Subscription
	}
	e.filter = core.NewFilter(subscriptions, config.Catalog.Events())
	for _, declared := range e.filter.Projections() {
		e.views = append(e.views, e.newView(declared))
	}
	slices.SortFunc(e.views, func(a, b *view) int { return cmp.Compare(a.Base, b.Base) })
	return nil
}

func (e *Engine) addSubscriber(s *spec.Subscription) *subscriber {
	r := &subscriber{declared: s, Subscription: &core.Subscription{
		Name: s.NameAt(0), Revision: s.Revision, FromStart: s.FromStart,
		Policy: s.Policy.Or(spec.Policy(e.config.Policy)), Events: map[domain.Kind][]string{},
	}}
	for _, reaction := range s.Reactions {
		r.Events[reaction.Kind] = append(r.Events[reaction.Kind], reaction.Event.StoredNames()...)
	}
	e.subscribers = append(e.subscribers, r)
	return r
}

func (r *subscriber) isTimers() bool { return r.Name == progress.Timers }

// wants reports whether the subscriber gets a commit of a kind that it follows.
func (e *Engine) wants(r *subscriber, commit *store.Record) bool {
	_, unknown := e.unknownEvent(commit)
	return unknown || slices.ContainsFunc(commit.Events, func(event store.Event) bool { return r.declared.ReactionTo(commit.Ref.Kind, event.Name) != nil })
}

// unknownEvent returns the name of a commit's event that only a newer build can have stored.
func (e *Engine) unknownEvent(commit *store.Record) (name string, found bool) {
	for _, event := range commit.Events {
		if event.Name != aggregate.TimerEvent && e.config.Catalog.Event(commit.Ref.Kind, event.Name) == nil {
			return event.Name, true
		}
	}
	return "", false
}

// react gives a commit's events to their handlers, in order and in today's shape.
func (e *Engine) react(ctx context.Context, s *spec.Subscription, commit *store.Record, scope any) error {
	if name, unknown := e.unknownEvent(commit); unknown {
		return spec.UnrecoverableError{Err: &domain.Error{Code: core.CodeUnknownEvent, Message: fmt.Sprintf("this build lacks the event %q", name)}}
	}
	return panics.Catch(func() error {
		for i, stored := range commit.Events {
			r := s.ReactionTo(commit.Ref.Kind, stored.Name)
			if r == nil {
				continue
			}
			event, err := r.Event.Read(stored.Name, stored.Data, nil)
			if err != nil {
				return fmt.Errorf("event %q: %w", stored.Name, err)
			}
			if err := r.Handle(ctx, spec.Delivery{Commit: commit, Index: i, Body: event, Scope: scope}); err != nil {
				return err
			}
		}
		return nil
	})
}
