package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/harness/chaos/bank"
)

// Feed is what a consumer of the feed has got.
type Feed struct {
	// Ops are those of its events in their order, without what it has undone after a lost cursor.
	Ops []bank.Op
	// Lives counts how often it has resumed.
	Lives int
	// Lost has the times at which it was told that its cursor was lost, and Faults all other errors that are not to be retried.
	Lost   []time.Duration
	Faults []error
}

// checkFeed checks that a consumer has got each commit once and in order, and lost no cursor without a failover.
func checkFeed(feed *Feed, commits []Attempt, failovers []Failover) (violations []error) {
	violations = slices.Clone(feed.Faults)
	if len(feed.Lost) > 0 && (len(failovers) == 0 || feed.Lost[0] < failovers[0].From) {
		violations = append(violations, fmt.Errorf("its cursor was lost at %.4f s, before any failover", feed.Lost[0].Seconds()))
	}
	ranks := map[string]bank.Rank{bank.LastRank: {Place: len(feed.Ops)}}
	for i, op := range feed.Ops {
		if first, repeated := ranks[op.String()]; repeated {
			return append(violations, fmt.Errorf("op %d is both event %d and event %d", op, first.Place, i+1))
		}
		ranks[op.String()] = bank.Rank{Place: i + 1}
	}
	if err := checkOrder(commits, ranks); err != nil {
		violations = append(violations, err)
	}
	return violations
}
