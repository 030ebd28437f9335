package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// declare has the store accept the process's build, as a node does first at its start.
func (p *process) declare() error {
	binding, _, err := declarations.Accept(context.Background(), p.db, p.build.set(), p.now)
	if err == nil {
		p.catalog = must(aggregate.NewCatalog(p.build.aggregates))
		p.catalog.Bind(binding, uint64(p.build.number))
	}
	return err
}

// subscribe makes the filter, with a subscriber for each variant that the projection's functions can run.
func (s *subscriptionShell) subscribe() {
	binding := s.catalog.Binding()
	var all []*core.Subscription
	add := func(sort deploy.Sort, declared subscription) *core.Subscription {
		all = append(all, &core.Subscription{Name: binding.Stored(sort, declared.Name), FromStart: declared.fromStart, Policy: s.Policy})
		s.declared = append(s.declared, declared)
		return all[len(all)-1]
	}
	for _, declared := range s.build.subscriptions {
		if declared.Revision == 0 {
			add(deploy.Saga, declared)
			continue
		}
		for _, variant := range binding.Variants(declared.Name, declared.Revision) {
			r := add(deploy.Projection, declared)
			r.Revision, r.Variant, r.Events = declared.Revision, variant.ID(), variant.Events
			s.service.variants[r.Variant] = variant.Events
		}
	}
	s.filter = core.NewFilter(all, binding)
}

// read decodes the events of a commit that a subscription wants, and reports whether there are any. It fails if only another build can handle one.
func (s *subscriptionShell) read(r *core.Subscription, commit *store.Record) (handles bool, _ error) {
	binding := s.filter.Binding()
	kind := binding.ShownRef(commit.Ref).Kind
	for _, stored := range commit.Events {
		if r.Name == progress.Timers || !s.filter.Wants(r, commit.Ref.Kind, stored.Name) {
			continue
		}
		lineage := s.catalog.Event(kind, stored.Name)
		if lineage == nil || !slices.Contains(s.declared[r.Index].Events, kind.String()+"."+lineage.FirstName) {
			return false, fmt.Errorf("%w the event %q, or a handler for it", declarations.ErrOutdated, stored.Name)
		}
		if _, err := lineage.Read(stored.Name, stored.Data, nil); err != nil {
			if _, err = binding.Reread(kind, lineage, stored.Name, stored.Data); err != nil {
				return false, err
			}
		}
		handles = true
	}
	return handles, nil
}
