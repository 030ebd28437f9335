package bank

import (
	"context"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Views is the rows of the projections, by their keys.
type Views struct {
	Tallies map[string]Tally
	Ranks   map[string]Rank
	// Unranked says that the service is [Soaked], which has no ranks.
	Unranked bool
}

// ReadViews reads all rows that are served.
func ReadViews(ctx context.Context, node *troupe.Node, unranked bool) (views Views, err error) {
	views.Unranked = unranked
	if views.Tallies, err = rows(ctx, node, tallies); err == nil && !unranked {
		views.Ranks, err = rows(ctx, node, ranks)
	}
	return views, err
}

func rows[R any](ctx context.Context, node *troupe.Node, projection *saga.Projection[R]) (map[string]R, error) {
	all := map[string]R{}
	for next := (domain.Range{Limit: 1000}); ; {
		page, err := troupe.View(node, projection).List(ctx, next)
		for _, row := range page.Rows {
			all[row.Key] = row.Value
		}
		if next.After = page.Next; err != nil || page.Next == "" {
			return all, err
		}
	}
}

// Rebuild asks for all projections to be built anew.
func Rebuild(ctx context.Context, node *troupe.Node) error {
	statuses, err := node.Projections(ctx)
	for i := 0; err == nil && i < len(statuses); i++ {
		err = node.Rebuild(ctx, statuses[i].Name)
	}
	return err
}
