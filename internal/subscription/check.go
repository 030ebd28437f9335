package subscription

import (
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/saga"
)

// Check reports every mistake in the sagas and projections of a service with the given aggregates. The function
// reaches reports whether the service can call another context.
func Check(sagas []*saga.Saga, projections []saga.AnyProjection, catalog *aggregate.Catalog, reaches func(context string) bool) (faults []error) {
	revisions := map[domain.Hop][]int{}
	report := func(what string, s *spec.Subscription, own ...error) {
		for _, revision := range revisions[s.Hop()] {
			// Two revisions of a projection may run side by side.
			if revision == s.Revision || revision == 0 {
				own = append(own, errors.New("its name is declared twice"))
			}
		}
		revisions[s.Hop()] = append(revisions[s.Hop()], s.Revision)
		for _, fault := range append(own, checkReactions(s, catalog)...) {
			if fault != nil {
				faults = append(faults, fmt.Errorf("%s %s: %w", what, s.NameAt(s.Revision), fault))
			}
		}
	}
	for i, s := range sagas {
		if s == nil {
			faults = append(faults, fmt.Errorf("saga %d is nil", i))
			continue
		}
		report("saga", &s.Spec().Subscription, checkCalls(s.Spec(), catalog, reaches)...)
	}
	for i, p := range projections {
		if p == nil {
			faults = append(faults, fmt.Errorf("projection %d is nil", i))
			continue
		}
		report("projection", &p.Spec().Subscription)
	}
	return faults
}

func checkCalls(s *spec.Saga, catalog *aggregate.Catalog, reaches func(context string) bool) (faults []error) {
	for _, contract := range s.Calls {
		switch context := contract.Kind.Context; {
		case !catalog.Serves(context) && !reaches(context):
			faults = append(faults, fmt.Errorf("it calls %s, but no URL is known for the context %q", contract, context))
		case catalog.Serves(context) && catalog.Contract(contract.Kind, contract.Name) == nil:
			faults = append(faults, fmt.Errorf("it calls %s, which no aggregate of this service handles", contract))
		}
	}
	return faults
}

func checkReactions(s *spec.Subscription, catalog *aggregate.Catalog) []error {
	faults := slices.Clone(s.Faults)
	for _, r := range s.Reactions {
		faults = append(faults, r.Event.Faults...)
		switch today := catalog.Event(r.Kind, r.Event.Stored); {
		case today == nil:
			faults = append(faults, fmt.Errorf("it handles %s.%s, which no aggregate of this service applies", r.Kind, r.Event.Stored))
		case !slices.Equal(today.StoredNames(), r.Event.StoredNames()):
			faults = append(faults, fmt.Errorf("it handles %s.%s, but its aggregate knows that event as %q", r.Kind, r.Event.Stored, today.StoredNames()))
		}
	}
	return faults
}
