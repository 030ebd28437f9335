package partition_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

// beforeEachLoad calls f with the number of each of the node's loads, from 1.
func beforeEachLoad(n *rig.Node, f func(load int64)) *atomic.Int64 {
	var loads atomic.Int64
	n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Load" {
			f(loads.Add(1))
		}
		return call()
	})
	return &loads
}

func TestALookupFromBeforeAReloadIsNotTrusted(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 2, func(c *troupe.Config) {
			rig.Portless(c)
			c.Timeouts.Poll, c.Limits.CacheBytes = time.Hour, 512 // so that each request id is looked up
		})
		n, rival := s.Nodes[0], s.Nodes[1]
		for range 100 {
			rival.Must(s.Add.To("c", rig.Step{By: 1}))
		}
		request := s.Add.To("c", rig.Step{By: 1}).WithRequestID("r")
		queued := make(chan struct{})
		const load, reload = 1, 3 // between them, one lookup serves both commands
		beforeEachLoad(n, func(number int64) {
			switch number {
			case load:
				<-queued
			case reload:
				_, err := rival.Send(t.Context(), request)
				assert.NoError(t, err)
			}
		})
		spoiler := rig.Go(func() (domain.Result, error) {
			return n.Send(t.Context(), s.Add.To("c", rig.Step{By: 1, Fault: rig.PanicInApply}))
		})
		synctest.Wait()
		repeat := rig.Go(func() (domain.Result, error) { return n.Send(t.Context(), request) })
		synctest.Wait()
		close(queued)

		_, err := spoiler()
		require.ErrorIs(t, err, domain.ErrFailed)
		result, err := repeat()
		require.NoError(t, err)
		assert.True(t, result.Duplicate)
		assert.Len(t, s.Log("c"), 101)
	})
}

func TestABusyAggregateReadsBackTheRequestIDsThatItsSnapshotLacks(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 1, rig.Portless)
		add := func(n *rig.Node, from, to int) (duplicates int) {
			for i := from; i < to; i++ {
				if n.Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID(fmt.Sprint(i))).Duplicate {
					duplicates++
				}
			}
			return duplicates
		}
		add(s.Nodes[0], 0, 1000)
		s.Nodes[0].Leave()

		n := s.Start(nil)
		loads := beforeEachLoad(n, func(int64) {})
		assert.Zero(t, add(n, 1000, 1100))
		synctest.Wait()
		loads.Store(0)
		assert.Zero(t, add(n, 1100, 1200))
		assert.Less(t, loads.Load(), int64(2), "a fresh id is looked up only if its hash collides")
		assert.Equal(t, 1200, add(n, 0, 1200))
	})
}
