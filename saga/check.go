package saga

import (
	"errors"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
)

// Check reports every mistake in the sagas and projections of a service with
// the given aggregates, which reaches the other contexts that reaches says.
func Check(sagas []*Saga, projections []AnyProjection, catalog *partition.Catalog, reaches func(context string) bool) (faults []error) {
	revisions := map[domain.Hop][]int{}
	report := func(what string, s *subscription, own ...error) {
		for _, revision := range revisions[s.hop()] {
			// Two revisions of a projection may run side by side.
			if revision == s.revision || revision == 0 {
				own = append(own, errors.New("its name is declared twice"))
			}
		}
		revisions[s.hop()] = append(revisions[s.hop()], s.revision)
		for _, fault := range append(own, s.check(catalog)...) {
			if fault != nil {
				faults = append(faults, fmt.Errorf("%s %s: %w", what, s, fault))
			}
		}
	}
	for i, s := range sagas {
		if s == nil {
			faults = append(faults, fmt.Errorf("saga %d is nil", i))
			continue
		}
		report("saga", &s.subscription, s.checkCalls(catalog, reaches)...)
	}
	for i, p := range projections {
		if p == nil {
			faults = append(faults, fmt.Errorf("projection %d is nil", i))
			continue
		}
		report("projection", &p.erased().subscription)
	}
	return faults
}

func (s *Saga) checkCalls(catalog *partition.Catalog, reaches func(context string) bool) (faults []error) {
	for _, contract := range s.calls {
		switch context := contract.Kind.Context; {
		case !catalog.Serves(context) && !reaches(context):
			faults = append(faults, fmt.Errorf("it calls %s, but no URL is known for the context %q", contract, context))
		case catalog.Serves(context) && catalog.Contract(contract.Kind, contract.Name) == nil:
			faults = append(faults, fmt.Errorf("it calls %s, which no aggregate of this service handles", contract))
		}
	}
	return faults
}
