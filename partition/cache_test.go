package partition_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

// crowded is a service of one partition, whose nodes have room for a dozen
// cache entries, or for many more on the shelf. They never poll.
func crowded(t *testing.T) *rig.Service {
	s := rig.New(t).Service("bank", 0, func(c *troupe.Config) {
		rig.Portless(c)
		c.Limits.CacheBytes, c.Timeouts.Poll = 8<<10, time.Hour
	})
	var err error
	s.Store, err = memory.NewPartitioned(1)
	require.NoError(t, err)
	return s
}

func countLoads(n *rig.Node) *atomic.Int64 {
	loads := new(atomic.Int64)
	n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Load" {
			loads.Add(1)
		}
		return call()
	})
	return loads
}

// pushOut makes a node evict whatever it has used before.
func pushOut(s *rig.Service, n *rig.Node) {
	for i := range 30 {
		n.Must(s.Add.To(fmt.Sprint("crowd-", i), rig.Step{By: 1}))
	}
}

func TestSmallAggregateComesBackFromTheShelfWithoutTheStore(t *testing.T) {
	t.Parallel()
	s := crowded(t)
	n, first := s.Start(nil), s.Add.To("c", rig.Step{By: 5, Text: "kept"}).WithRequestID("first")
	n.Must(first)
	before, err := troupe.State(t.Context(), n.Node, n.Aggregate, "c")
	require.NoError(t, err)
	pushOut(s, n)
	loads := countLoads(n)

	after, err := troupe.State(t.Context(), n.Node, n.Aggregate, "c")
	require.NoError(t, err)
	require.Equal(t, before, after)
	pushOut(s, n)
	require.Zero(t, loads.Load())
	require.True(t, n.Must(first).Duplicate)
}

func TestRivalsRecordVoidsAShelvedAggregate(t *testing.T) {
	t.Parallel()
	for name, records := range map[string]int{"in the tail that is read": 0, "beyond a tail that is too long": 5000} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := crowded(t)
			n, rival := s.Start(nil), s.Start(nil)
			n.Must(s.Add.To("c", rig.Step{By: 1}))
			pushOut(s, n)
			for range records {
				rival.Must(s.Add.To("busy", rig.Step{By: 1}))
			}
			rival.Must(s.Add.To("c", rig.Step{By: 10}))
			n.Must(s.Add.To("other", rig.Step{By: 1})) // which moves the head past the rival's records
			n.Must(s.Add.To("other", rig.Step{By: 1}))

			require.EqualValues(t, 11, n.Total("c"))
		})
	}
}

func TestFailedDecisionDoesNotSurviveOnTheShelf(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := crowded(t)
		n := s.Start(nil)
		n.Must(s.Add.To("c", rig.Step{By: 1, Text: strings.Repeat("x", 2000)})) // so that evicting it makes room
		fail := make(chan struct{})
		n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method != "Append" {
				return call()
			}
			<-fail
			return store.ErrUnavailable
		})
		send := func(id string, step rig.Step) func() (domain.Result, error) {
			defer synctest.Wait()
			return rig.Go(func() (domain.Result, error) { return n.Send(t.Context(), s.Add.To(id, step)) })
		}
		failed := send("c", rig.Step{By: 100})
		// The owner is held while the append fails, so it evicts before it hears of that.
		release := s.Hold("held")
		send("held", rig.Step{By: 1, Tag: "held"})
		for i := range 12 { // just too many, so that the shelf itself is not thinned
			send(fmt.Sprint("crowd-", i), rig.Step{By: 1})
		}
		n.Store.Intercept(nil)
		close(fail)
		_, err := failed()
		require.ErrorIs(t, err, domain.ErrStorageUnavailable)
		release()
		synctest.Wait()

		require.EqualValues(t, 1, n.Total("c"))
	})
}

func TestAggregateThatLacksRequestIDsIsNotShelved(t *testing.T) {
	t.Parallel()
	s := crowded(t)
	writer := s.Start(func(c *troupe.Config) { c.Limits.CacheBytes = 0 })
	for range 1100 { // too many for a snapshot to hold their request ids
		writer.Must(s.Add.To("c", rig.Step{By: 1}))
	}
	n := s.Start(func(c *troupe.Config) { c.Limits.CacheBytes = 128 << 10 })
	request := func(i int) domain.Request { return s.Add.To("c", rig.Step{By: 1}).WithRequestID(fmt.Sprint(i)) }
	n.Must(request(0))
	for i := range 2000 {
		n.Must(s.Add.To(fmt.Sprint("crowd-", i), rig.Step{By: 1}))
	}
	loads := countLoads(n)

	n.Total("c")
	require.Positive(t, loads.Load(), "it is loaded again")
	require.True(t, n.Must(request(0)).Duplicate)
}

func TestTheCacheEvictsBeyondItsBudgetAndLosesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		budget int64
		evicts bool
	}{"roomy": {0, false}, "tight": {1, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := rig.New(t).Service("bank", 1, func(config *troupe.Config) { config.Limits.CacheBytes = c.budget })
			n, ids := s.Nodes[0], neighbours(s, 8)
			var sending sync.WaitGroup
			for sender := range 16 {
				sending.Go(func() {
					for i := range 40 {
						_, err := n.Send(t.Context(), s.Add.To(ids[(sender+i)%8], rig.Step{By: 1}).WithRequestID(fmt.Sprint(sender, "-", i)))
						assert.NoError(t, err)
					}
				})
			}
			sending.Wait()

			loads := countLoads(n)
			for _, id := range ids {
				assert.EqualValues(t, 80, n.Total(id))
				assert.EqualValues(t, 80, s.Log(id)[79].Version)
			}
			assert.Equal(t, c.evicts, loads.Load() > 0)
		})
	}
}

func TestLargeStateFromASmallEventCountsAgainstTheCache(t *testing.T) {
	t.Parallel()
	s := crowded(t)
	halls := domain.NewAggregate(s.Kind,
		domain.Handle(s.Add, func(_ []bool, step rig.Step) (domain.Events, error) { return s.Added.Of(step), nil }),
		domain.Apply(s.Added, func(seats *[]bool, step rig.Step) { *seats = make([]bool, step.By) }))
	n := s.Start(func(c *troupe.Config) { c.Aggregates = []domain.Definition{halls} })
	for _, id := range []string{"a", "b", "c"} {
		n.Must(s.Add.To(id, rig.Step{By: 10_000}))
	}
	loads := countLoads(n)
	n.Must(s.Add.To("a", rig.Step{By: 1}))
	assert.Positive(t, loads.Load())
}
