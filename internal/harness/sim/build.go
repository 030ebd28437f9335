package sim

import (
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// build is one version of the service's code. Any node can be started with any build.
type build struct {
	// number names it in traces and scripts. A later build has a higher one.
	number  int
	catalog *aggregate.Catalog
	// subscriptions lack their policy, which each run draws.
	subscriptions []core.Subscription
}

// builds lists them by their numbers, from 1. The model runs the last, so that one must have every command and event of the others.
var builds = []*build{firstBuild(), secondBuild()}

func firstBuild() *build { return &build{1, declareAggregates(), declareSubscriptions(changed)} }

// secondBuild adds the command "refund" with its event, the saga "late", which starts at the beginning, and a second revision of the projection.
func secondBuild() *build {
	return &build{2, declareAggregates(moving(refund, refunded)...), append(declareSubscriptions(changed, refunded),
		core.Subscription{Name: late, FromStart: true, Events: map[domain.Kind][]string{account: {changed, refunded}}},
		declareTrail(2, changed, refunded),
	)}
}

// declareSubscriptions returns those that all builds have, for the events that move money.
func declareSubscriptions(movements ...string) []core.Subscription {
	return []core.Subscription{
		{Name: notes, Events: map[domain.Kind][]string{account: movements}},
		{Name: mail, Events: map[domain.Kind][]string{account: movements}},
		{Name: idle, Events: map[domain.Kind][]string{diary: {ignored}}},
		{Name: progress.Timers},
		declareTrail(1, movements...),
	}
}

func declareTrail(revision int, movements ...string) core.Subscription {
	return core.Subscription{Name: trail, Revision: revision, FromStart: true, Events: map[domain.Kind][]string{account: movements, diary: {noted}}}
}

// filter returns the subscriptions for one process.
func (b *build) filter(policy spec.Policy) *core.Filter {
	var all []*core.Subscription
	for _, s := range b.subscriptions {
		s.Policy = policy
		all = append(all, &s)
	}
	return core.NewFilter(all, b.catalog.Events())
}

// canRead reports whether the build knows all events of a record.
func (b *build) canRead(record *store.Record) bool {
	return !slices.ContainsFunc(record.Events, func(event store.Event) bool {
		return event.Name != aggregate.TimerEvent && b.catalog.Event(record.Ref.Kind, event.Name) == nil
	})
}
