package partition_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/rig"
)

const roundTrip = 20 * time.Millisecond

// moveAway makes each of a node's calls to its store take a round trip.
func moveAway(n *rig.Node) {
	n.Store.Intercept(func(ctx context.Context, _ string, call func() error) error {
		async.Sleep(ctx, roundTrip/2)
		defer async.Sleep(ctx, roundTrip/2)
		return call()
	})
}

func timed(n *rig.Node, request domain.Request) time.Duration {
	began := time.Now()
	n.Must(request)
	return time.Since(began)
}

func TestAStuckAppendHoldsUpOnlyItsPartition(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 1, rig.Portless)
		n := s.Nodes[0]
		var isStuck atomic.Bool
		n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Append" && !isStuck.Swap(true) {
				time.Sleep(time.Second)
			}
			return call()
		})
		stuck := rig.Go(func() (domain.Result, error) { return n.Send(t.Context(), s.Add.To("stuck", rig.Step{By: 1})) })
		synctest.Wait()
		for i := range 100 {
			if id := fmt.Sprint(i); s.Partition(id) != s.Partition("stuck") {
				assert.Less(t, timed(n, s.Add.To(id, rig.Step{By: 1})), 5*time.Millisecond)
			}
		}
		_, err := stuck()
		require.NoError(t, err)
	})
}

func TestACommandDoesNotWaitForTheAnswerToTheLastAppend(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 1, rig.Portless)
		n := s.Nodes[0]
		moveAway(n)
		n.Must(s.Add.To("hot", rig.Step{By: 1}))
		var senders sync.WaitGroup
		for range 200 {
			senders.Go(func() { assert.Less(t, timed(n, s.Add.To("hot", rig.Step{By: 1})), roundTrip*3/2) })
			time.Sleep(time.Millisecond)
		}
		senders.Wait()
		assert.EqualValues(t, 201, n.Total("hot"))
	})
}

func TestCreatesSkipTheirLoadWhileTheyFindNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 1, rig.Portless)
		create := func(i int) domain.Request { return s.Add.To(fmt.Sprint(i), rig.Step{By: 1}).WithRequestID("first") }
		s.Nodes[0].Must(create(0))
		s.Nodes[0].Leave()
		n := s.Start(rig.Portless)
		for i := 1; i < 3000; i++ {
			n.Must(create(i))
		}
		moveAway(n)
		assert.Equal(t, roundTrip, timed(n, create(3000)))

		repeat := n.Must(create(0))
		assert.True(t, repeat.Duplicate, "the aggregate is not new after all")
		assert.EqualValues(t, 1, n.Total("0"))
	})
}
