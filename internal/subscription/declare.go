package subscription

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/projector"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// firingsInFlight bounds the timers that a node fires at once, which leaves room for other commands.
const firingsInFlight = 256

// subscriber is a subscription as the core knows it, with the user's code that handles its commits.
type subscriber struct {
	*core.Subscription
	declared *spec.Subscription
	// At most one of these is set, and neither for the timers or the erasures.
	saga      *spec.Saga
	projector *projector.Projector
}

// declare makes the subscribers, and all that indexes them.
func (e *Engine) declare() error {
	config, binding := &e.config, e.binding()
	for _, s := range config.Sagas {
		e.addSubscriber(&s.Spec().Subscription, deploy.Saga).saga = s.Spec()
		for _, contract := range s.Spec().Calls {
			// Its context does not tell: another service may have one that a renamed aggregate has left.
			e.targets[contract.Kind.Context] = newTarget(e, binding.Serves(contract.Kind))
		}
	}
	// Even a build with no timer must drop the settings of retired ones, and park those of other builds.
	if slices.ContainsFunc(binding.Ledger.Things, func(t *declarations.Thing) bool { return t.Sort == deploy.Timer }) {
		timers := &spec.Subscription{Context: spec.TimersContext, Name: "timers"}
		timers.Policy.Concurrency = min(firingsInFlight, config.Policy.Concurrency)
		e.addSubscriber(timers, deploy.Saga)
		e.targets[spec.TimersContext] = newTarget(e, true)
	}
	e.addSubscriber(&spec.Subscription{Context: spec.TimersContext, Name: "erasures"}, deploy.Saga) // it has no handler: see [progress.Notice]
	byRevision := func(a, b saga.AnyProjection) int { return cmp.Compare(a.Spec().Revision, b.Spec().Revision) }
	for _, projection := range slices.SortedStableFunc(slices.Values(config.Projections), byRevision) {
		if err := e.addProjection(projection.Spec()); err != nil {
			return fmt.Errorf("projection %s: %w", projection.Spec().NameAt(0), err)
		}
	}

	subscriptions := make([]*core.Subscription, len(e.subscribers))
	for i, r := range e.subscribers {
		subscriptions[i] = r.Subscription
	}
	e.filter.Store(core.NewFilter(subscriptions, binding))
	for _, declared := range e.filter.Load().Projections() {
		e.views = append(e.views, e.newView(declared))
	}
	slices.SortFunc(e.views, func(a, b *view) int { return cmp.Compare(a.Base, b.Base) })
	return nil
}

func (e *Engine) addSubscriber(s *spec.Subscription, sort deploy.Sort) *subscriber {
	r := &subscriber{declared: s, Subscription: &core.Subscription{
		Name: e.binding().Stored(sort, s.NameAt(0)), FromStart: s.FromStart, Policy: s.Policy.Or(spec.Policy(e.config.Policy)),
	}}
	e.subscribers = append(e.subscribers, r)
	return r
}

// addProjection adds a subscriber for each variant that the projection's functions can run.
func (e *Engine) addProjection(p *spec.Projection) (err error) {
	for _, variant := range e.binding().Variants(p.NameAt(0), p.Revision) {
		r := e.addSubscriber(&p.Subscription, deploy.Projection)
		r.Revision, r.Variant, r.Events, r.Tables = p.Revision, variant.ID(), variant.Events, p.Tables != nil
		r.Indexes = progress.IndexesOf(p.IndexIDs())
		react := func(ctx context.Context, filter *core.Filter, commit *store.Record, scope any) error {
			return e.react(ctx, r, filter, commit, scope)
		}
		if r.projector, err = projector.New(p, react, r.Policy.Timeout, e.config.Store, e.forProgress); err != nil {
			return err
		}
	}
	return nil
}

func (r *subscriber) isTimers() bool { return r.Name == progress.Timers }

// react gives a commit's events to their handlers, in order and in today's shape. It decodes
// them all first, so that no handler runs for a commit which this build cannot finish.
func (e *Engine) react(ctx context.Context, r *subscriber, filter *core.Filter, commit *store.Record, scope any) error {
	type pending struct {
		*spec.Reaction
		spec.Delivery
	}
	shown := filter.Binding().ShownRecord(commit)
	return panics.Catch(func() error {
		all := make([]pending, 0, 2)
		for i, stored := range commit.Events {
			if !filter.Wants(r.Subscription, commit.Ref.Kind, stored.Name) {
				continue
			}
			if r.saga != nil && filter.IsBlanked(r.Subscription, commit, stored.Name) {
				return errErased
			}
			reaction := r.declared.ReactionTo(shown.Ref.Kind, stored.Name)
			body, err := readEvent(filter.Binding(), reaction, stored)
			if errors.Is(err, declarations.ErrOutdated) {
				return outdatedError{core.Outdated(filter.Binding(), err)}
			} else if err != nil {
				return err
			}
			all = append(all, pending{reaction, spec.Delivery{Commit: shown, Index: i, Body: body, Scope: scope}})
		}
		for _, next := range all {
			var err error
			if h, isSaga := scope.(*handling); isSaga && filter.Binding().OthersGiveUp(r.Name, next.Kind, next.Event) {
				err = h.handleUnlessGivenUp(ctx, next.Reaction, next.Delivery)
			} else {
				err = next.Handle(ctx, next.Delivery)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// readEvent decodes an event for its reaction, which is nil if only another build has one.
func readEvent(b *declarations.Binding, reaction *spec.Reaction, stored store.Event) (any, error) {
	if reaction == nil {
		return nil, fmt.Errorf("%w the event %q, or a handler for it", declarations.ErrOutdated, stored.Name)
	}
	body, err := reaction.Event.Read(stored.Name, stored.Data, nil)
	if err != nil {
		body, err = b.Reread(reaction.Kind, reaction.Event, stored.Name, stored.Data)
	}
	if err != nil {
		return nil, fmt.Errorf("event %q: %w", stored.Name, err)
	}
	return body, nil
}
