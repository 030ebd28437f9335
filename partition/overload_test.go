package partition_test

import (
	"context"
	"runtime"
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
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// It is not parallel, since it measures the process's memory.
func TestMemoryLevelsOffUnderAHundredfoldOverload(t *testing.T) {
	const limit = 64
	s := rig.New(t).Service("bank", 3, func(c *troupe.Config) { c.Limits.Commands = limit })
	id, order := s.Roles()
	flushing, release := context.WithCancel(t.Context())
	defer release()
	order[0].Store.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Append" {
			<-flushing.Done()
		}
		return call()
	})
	step := rig.Step{By: 1, Text: strings.Repeat("x", 8<<10)}

	for range limit {
		_, err := order[0].Send(s.Within(time.Minute), s.Add.To(id, step).WaitFor(domain.Accepted()))
		require.NoError(t, err)
	}
	flood := func(commands int) int64 {
		for i := range commands {
			_, err := order[i%3].Send(t.Context(), s.Add.To(id, step))
			require.ErrorIs(t, err, domain.ErrBusy)
		}
		return liveHeap()
	}
	before, after := flood(10*limit), flood(90*limit)
	assert.Less(t, after-before, int64(4<<20), "the refused bodies alone have 45 MiB")

	release()
	s.Await("the admitted commands", func() bool { return len(s.Log(id)) == limit })
}

func TestAStuckPartitionCannotFillTheNode(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 1, func(c *troupe.Config) {
			rig.Portless(c)
			c.Limits.Commands = 8
		})
		n := s.Nodes[0]
		release := s.Hold("stuck")
		_, err := n.Send(s.Within(time.Second), s.Add.To("c", rig.Step{By: 1, Tag: "stuck"}))
		require.ErrorIs(t, err, domain.ErrWaitTimeout)

		for range 2000 {
			_, err = n.Send(s.Within(time.Millisecond), s.Add.To("c", rig.Step{By: 1, Tag: "queued"}))
			require.ErrorIs(t, err, domain.ErrWaitTimeout, "those that were withdrawn take no room")
		}
		n.Must(s.Add.To(s.IDs(1, func(id string) bool { return s.Partition(id) != s.Partition("c") })[0], rig.Step{By: 1}))

		release()
		synctest.Wait()
		assert.EqualValues(t, 2, n.Must(s.Add.To("c", rig.Step{By: 1})).Version)
		assert.Empty(t, s.Deciders("queued"))
	})
}

func TestSmallCommandsWithLargeEventsWaitForTheStore(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const commands, eventSize, limit = 200, 100 << 10, 64 << 20
		s := rig.New(t).Service("bank", 0, rig.Portless)
		var decided atomic.Int64
		n := s.Start(func(c *troupe.Config) {
			c.Limits.CommandBytes = limit
			c.Aggregates = []domain.Definition{domain.NewAggregate(s.Kind,
				domain.Handle(s.Add, func(int64, rig.Step) (domain.Events, error) {
					decided.Add(1)
					return s.Added.Of(rig.Step{Text: strings.Repeat("x", eventSize)}), nil
				}),
				domain.Apply(s.Added, func(*int64, rig.Step) {}))}
		})
		flush := make(chan struct{})
		beforeEachAppend(n, func() { <-flush })
		var sending sync.WaitGroup
		for range commands {
			sending.Go(func() {
				_, err := n.Send(t.Context(), s.Add.To("c", rig.Step{}))
				assert.NoError(t, err)
			})
		}
		synctest.Wait()
		assert.EqualValues(t, limit/store.DefaultPartitions/eventSize+1, decided.Load())
		close(flush)
		sending.Wait()
		assert.Len(t, s.Log("c"), commands)
	})
}
