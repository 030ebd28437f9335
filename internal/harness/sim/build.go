package sim

import (
	"reflect"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// build is one version of the service's code. Any node can be started with any build.
type build struct {
	// number names it in traces and scripts, and stands for its executable. A later build has a higher one.
	number        int
	aggregates    []domain.Definition
	subscriptions []subscription
	// catalog is for the checks. Each process binds one of its own.
	catalog *aggregate.Catalog
}

// subscription is a saga, or one revision of the projection.
type subscription struct {
	declarations.Subscription
	fromStart bool
}

// builds lists them by their numbers, from 1. The model runs the last, so that one must have every command and event of the others.
var builds = []*build{newBuild(1, declareAggregates(), declareSubscriptions(changed)), secondBuild()}

func newBuild(number int, aggregates []domain.Definition, subscriptions []subscription) *build {
	return &build{number, aggregates, subscriptions, must(aggregate.NewCatalog(aggregates))}
}

// secondBuild adds the command "refund" with its event, the saga "late", which starts at the beginning, and a second revision of the projection.
func secondBuild() *build {
	return newBuild(2, declareAggregates(moving(refund, refunded)...), append(declareSubscriptions(changed, refunded),
		subscription{declarations.Subscription{Name: late, Events: eventsOf(account, changed, refunded)}, true},
		declareTrail(2, changed, refunded),
	))
}

// declareSubscriptions returns those that all builds have, for the events that move money.
func declareSubscriptions(movements ...string) []subscription {
	return []subscription{
		{Subscription: declarations.Subscription{Name: notes, Events: eventsOf(account, movements...)}},
		{Subscription: declarations.Subscription{Name: mail, Events: eventsOf(account, movements...)}},
		{Subscription: declarations.Subscription{Name: idle, Events: eventsOf(diary, ignored)}},
		{Subscription: declarations.Subscription{Name: progress.Timers}},
		declareTrail(1, movements...),
	}
}

func declareTrail(revision int, movements ...string) subscription {
	events := append(eventsOf(account, movements...), eventsOf(diary, noted)...)
	return subscription{declarations.Subscription{Name: trail, Revision: revision, Events: events, Row: declarations.ShapeOf(reflect.TypeFor[string]())}, true}
}

func eventsOf(kind domain.Kind, names ...string) (events []string) {
	for _, name := range names {
		events = append(events, kind.String()+"."+name)
	}
	return events
}

func (b *build) set() *declarations.Set {
	var all []declarations.Subscription
	for _, s := range b.subscriptions {
		if s.Name != progress.Timers {
			all = append(all, s.Subscription)
		}
	}
	return declarations.NewSet("bank", b.aggregates, all, nil)
}

// canRead reports whether the build knows all events of a record.
func (b *build) canRead(record *store.Record) bool {
	return !slices.ContainsFunc(record.Events, func(event store.Event) bool {
		return event.Name != aggregate.TimerEvent && b.catalog.Event(record.Ref.Kind, event.Name) == nil
	})
}
