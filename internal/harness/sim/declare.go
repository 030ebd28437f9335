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

// declare has the store accept the process's build, as a node does first at its start. It has no catalog if the store refuses some things.
func (p *process) declare() (refused []string) {
	aggregates, writes := p.build.aggregates(false), p.db.Writes()
	set := p.build.set(aggregates)
	if p.ledger.byID[set.ID] == nil {
		p.ledger.byID[set.ID] = p.build
	}
	binding, plan, err := declarations.Accept(context.Background(), p.db, set, p.now)
	if p.checkVerdict(set.ID, err, p.db.Writes() > writes); err == nil {
		p.catalog = must(aggregate.NewCatalog(aggregates))
		p.catalog.Bind(p.breakMarks(binding), p.breakExecutable(uint64(p.build.number)))
	}
	for _, finding := range plan.Refused {
		refused = append(refused, fmt.Sprint(finding.Sort, " ", finding.Name))
	}
	return refused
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
	for _, declared := range s.build.subscriptions() {
		if declared.Revision == 0 {
			add(deploy.Saga, declared)
			continue
		}
		for _, variant := range binding.Variants(declared.Name, declared.Revision) {
			r := add(deploy.Projection, declared)
			r.Revision, r.Variant, r.Events = declared.Revision, variant.ID(), variant.Events
			s.service.variants[r.Variant] = variant
		}
	}
	s.filter = core.NewFilter(all, binding)
}

// read decodes the events of a commit that a subscription wants, and returns their first names. It fails if only another build can handle one.
func (s *subscriptionShell) read(r *core.Subscription, filter *core.Filter, commit *store.Record) (events []string, _ error) {
	binding := filter.Binding()
	kind := binding.ShownRef(commit.Ref).Kind
	for _, stored := range commit.Events {
		if r.Name == progress.Timers || !filter.Wants(r, commit.Ref.Kind, stored.Name) {
			continue
		}
		lineage := s.catalog.Event(kind, stored.Name)
		if lineage == nil || !slices.Contains(s.declared[r.Index].Events, kind.String()+"."+lineage.FirstName) {
			return nil, fmt.Errorf("%w the event %q, or a handler for it", declarations.ErrOutdated, stored.Name)
		}
		_, err := lineage.Read(stored.Name, stored.Data, nil)
		if err != nil {
			_, err = binding.Reread(kind, lineage, stored.Name, stored.Data)
		}
		if can := s.build.canRead(stored, hasHeardOfFee(binding)); can != (err == nil) {
			s.violate("%s should read %s: %t, but gets the error %v", s.name, nameOf(commit), can, err)
		}
		if err != nil {
			return nil, err
		}
		events = append(events, lineage.FirstName)
	}
	return events, nil
}
