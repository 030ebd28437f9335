package erasure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// lookBack allows for the time since a commit was decided, and for clocks that differ.
const lookBack = time.Minute

// Guard returns a store that stores no erasing commit before the subscriptions are bound to
// come to it. Every commit passes it, however it was sent. So a service that never erases need not follow its logs.
func Guard(s store.Store, catalog *aggregate.Catalog) store.Store { return guard{s, catalog} }

type guard struct {
	store.Store
	catalog *aggregate.Catalog
}

func (g guard) Append(ctx context.Context, appends []store.Append) ([]store.Appended, error) {
	if !slices.ContainsFunc(appends, erases) {
		return g.Store.Append(ctx, appends)
	}
	now := time.Now()
	if err := Enable(ctx, g.Store, g.catalog.Binding(), now); err != nil {
		return nil, fmt.Errorf("%w: enable erasure: %s", store.ErrUnavailable, err.Error())
	}
	results, err := g.Store.Append(ctx, appends)
	// A failover between the two calls may have lost the first. Nobody is told of the commit before that is fixed.
	if again := Enable(ctx, g.Store, g.catalog.Binding(), now); err == nil && again != nil {
		return nil, errors.New("enable erasure: " + again.Error())
	}
	return results, err
}

func erases(a store.Append) bool {
	for i := range a.Records {
		if _, is := aggregate.ErasureOf(&a.Records[i]); is {
			return true
		}
	}
	return false
}

// Enable has the subscriptions of all nodes leave notices, from shortly before a time. It asks
// the store even if the binding says that they do, since a failover may have lost that.
func Enable(ctx context.Context, in store.Store, binding *declarations.Binding, now time.Time) error {
	if current, err := binding.IsCurrent(ctx, in); err != nil || current && binding.Ledger.Erasing {
		return err
	}
	if _, err := (progress.Enrolment{Since: now.Add(-lookBack)}).EnrolSagas(ctx, in, []progress.Saga{{Name: progress.Erasures}}); err != nil {
		return err
	}
	return declarations.EnableErasure(ctx, in)
}
