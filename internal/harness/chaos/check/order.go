package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe/troupe/internal/harness/chaos/bank"
)

// checkOrder checks that a projection ranked each commit once, and none before
// one that had been acknowledged when it was sent. Each commit is given as one operation.
func checkOrder(commits []Attempt, ranks map[string]bank.Rank) error {
	type ranked struct {
		*Attempt
		place int
	}
	order := make([]ranked, len(commits))
	for i := range commits {
		rank, found := ranks[commits[i].Request.Op.String()]
		if !found {
			return fmt.Errorf("%s has no rank", commits[i].Request)
		}
		order[i] = ranked{&commits[i], rank.Place}
	}
	if drawn := ranks[bank.LastRank].Place; drawn != len(commits) || len(ranks) > drawn+1 {
		return fmt.Errorf("%d ranks were drawn and %d rows stored, for %d commits", drawn, len(ranks), len(commits))
	}
	slices.SortFunc(order, func(a, b ranked) int { return cmp.Compare(a.place, b.place) })

	var late int
	var example string
	var lastSent ranked // of those so far
	for i, c := range order {
		switch {
		case c.place != i+1:
			return fmt.Errorf("%s has rank %d, where %d is due", c.Request, c.place, i+1)
		case i == 0 || c.Call > lastSent.Call:
			lastSent = c
		case c.Return < lastSent.Call:
			if late++; late == 1 {
				example = fmt.Sprintf("%s and has rank %d, but %s and has rank %d", c.Attempt, c.place, lastSent.Attempt, lastSent.place)
			}
		}
	}
	if late > 0 {
		return fmt.Errorf("%d commits are out of order: %s", late, example)
	}
	return nil
}
