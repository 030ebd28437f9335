package mongo

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/base/async"
)

const (
	// yieldAfter is how many rounds appends take before they ask other writers to yield.
	yieldAfter = 2
	maxYield   = 250 * time.Millisecond
)

// yield asks other writers to leave some partitions alone for a moment.
//
// A stand-in needs more round trips to find a log's end than a busy owner needs to move it, and could lose
// every race. So it leaves a yield in the label when it draws a number, where the owner's next draw finds
// it. The owner then pauses for two of the stand-in's rounds. Only speed depends on that.
type yield struct {
	ID         int64         `bson:"id"`
	Partitions []int         `bson:"partitions"`
	For        time.Duration `bson:"nanoseconds"`
	// until is counted from when this process first saw it.
	until time.Time
}

func newYield(partitions []int, round time.Duration) *yield {
	return &yield{ID: rand.Int64(), Partitions: partitions, For: 2 * round} //nolint:gosec // nothing is secret
}

// noteYield takes in the one that the label has, if any.
func (s *Store) noteYield(found *yield) {
	if last := s.yield.Load(); found != nil && (last == nil || last.ID != found.ID) {
		found.until = time.Now().Add(min(found.For, maxYield))
		s.yield.CompareAndSwap(last, found)
	}
}

func (s *Store) awaitYield(ctx context.Context, appends []*appending) {
	y := s.yield.Load()
	if y != nil && time.Until(y.until) > 0 && slices.ContainsFunc(appends, func(a *appending) bool { return slices.Contains(y.Partitions, a.Partition) }) {
		async.Sleep(ctx, time.Until(y.until))
	}
}
