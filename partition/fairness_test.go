package partition_test

import (
	"context"
	"slices"
	"strconv"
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

const (
	decisionTime = 100 * time.Millisecond
	slowCapacity = store.DefaultPartitions * int(time.Second/decisionTime)
)

// slowNode is one whose every decision takes the same time.
type slowNode struct {
	*rig.Service
	sent atomic.Int64
}

func startSlowNode(t *testing.T) *slowNode {
	s := rig.New(t).Service("bank", 0, rig.Portless)
	s.Start(func(c *troupe.Config) {
		c.Limits.Commands = 512
		c.Aggregates = []domain.Definition{domain.NewAggregate(s.Kind,
			domain.Handle(s.Add, func(_ int64, step rig.Step) (domain.Events, error) {
				time.Sleep(decisionTime)
				return s.Added.Of(step), nil
			}),
			domain.Apply(s.Added, func(*int64, rig.Step) {}))}
	})
	return &slowNode{Service: s}
}

// offer sends a number of commands a second, and returns the sorted times of those that were not refused.
func (n *slowNode) offer(t *testing.T, tenant string, perSecond int, duration time.Duration) (times []time.Duration, busy int) {
	var mu sync.Mutex
	var senders sync.WaitGroup
	for range perSecond * int(duration/time.Second) {
		senders.Go(func() {
			began, id := time.Now(), strconv.FormatInt(n.sent.Add(1), 10)
			_, err := n.Nodes[0].Send(t.Context(), n.Add.To(id, rig.Step{By: 1}).ForTenant(tenant))
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				times = append(times, time.Since(began))
			} else if assert.ErrorIs(t, err, domain.ErrBusy) {
				busy++
			}
		})
		time.Sleep(time.Second / time.Duration(perSecond))
	}
	senders.Wait()
	slices.Sort(times)
	return times, busy
}

func TestAQuietTenantBesideAFloodIsNeverBusyAndHardlySlower(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := startSlowNode(t)
		var flooding sync.WaitGroup
		flooding.Go(func() { n.offer(t, "loud", 10*slowCapacity, 5*time.Second) })
		_, busyAtFirst := n.offer(t, "quiet", 20, 2*time.Second)
		times, busy := n.offer(t, "quiet", 20, 2*time.Second)
		flooding.Wait()
		assert.Zero(t, busyAtFirst+busy)
		assert.LessOrEqual(t, slices.Max(times), 3*decisionTime)

		n.offer(t, "loud", slowCapacity/2, 2*time.Second)
		_, busy = n.offer(t, "loud", slowCapacity/2, time.Second)
		assert.Zero(t, busy, "a tenant that the node can keep up with is let go")
	})
}

func TestAFloodWithNoNeighbourHasTheWholeNode(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		times, _ := startSlowNode(t).offer(t, "loud", 3*slowCapacity, 4*time.Second)
		assert.Greater(t, len(times), 4*slowCapacity*8/10)
	})
}

func TestATenantThatFillsTheOwnerOrTheChannelLeavesRoomForAnother(t *testing.T) {
	t.Parallel()
	const limit = 32
	for name, configure := range map[string]func(*troupe.Config){
		"owner":   func(c *troupe.Config) { c.Limits.Commands = limit },
		"channel": func(c *troupe.Config) { c.Limits.ForwardsPerPeer = limit },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := rig.New(t).Service("bank", 2, configure)
			id, order := s.Roles()
			owner, entry := order[0], order[1]
			flushing, release := context.WithCancel(t.Context())
			defer release()
			beforeEachAppend(owner, func() { <-flushing.Done() })
			for range limit {
				_, err := entry.Send(s.Within(time.Minute), s.Add.To(id, rig.Step{By: 1}).WaitFor(domain.Accepted()))
				require.NoError(t, err)
			}
			_, err := entry.Send(s.Within(time.Minute), s.Add.To(id, rig.Step{By: 1}))
			require.ErrorIs(t, err, domain.ErrBusy)

			neighbour := s.IDs(1, func(other string) bool {
				return store.PartitionOf(domain.Ref{Kind: s.Kind, Tenant: "quiet", ID: other}, store.DefaultPartitions) == s.Partition(id)
			})[0]
			finish := s.SendInBackground(entry, s.Tagged(neighbour, "quiet").ForTenant("quiet"))
			s.AwaitDecision("quiet")
			release()
			_, err = finish()
			require.NoError(t, err)
			s.RequireDecidedBy("quiet", owner)
		})
	}
}
