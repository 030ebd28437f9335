package operations_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store/pebble"
)

func TestNodeDescribesItsServiceAndCluster(t *testing.T) {
	f, ctx := newFixture(t, 3, nil), t.Context()
	c := f.client(1)
	require.Equal(t, admin.Service{
		Name: "bank", StoreID: f.Store.Info().ID, Partitions: 64, Aggregates: []domain.Kind{bank.Kind, alarm},
		Subscriptions: []admin.Declared{{Name: relay, Kind: "saga"}, {Name: "bank/totals@1", Kind: "projection"}, {Name: "wow/timers", Kind: "timers"}},
		Projections:   []admin.Projection{{Name: "bank/totals", Indexes: []admin.Index{}}},
	}, must(c.Service(ctx)))

	f.Nodes[0].Must(bank.Add.To("a", rig.Step{By: 1, Tag: "who"}))
	cluster := must(c.Cluster(ctx))
	owner := slices.IndexFunc(f.Nodes, func(n *rig.Node) bool { return n.Name == f.Deciders("who")[0] })
	require.Equal(t, f.Nodes[owner].Addresses().Internal, cluster.Members[cluster.Owners[f.Partition("a")]].Node)
	require.EqualValues(t, 1, cluster.Records[f.Partition("a")])
	owned := 0
	for _, member := range cluster.Members {
		require.Equal(t, member.Node == f.Nodes[1].Addresses().Internal, member.Self)
		owned += member.Partitions
	}
	require.Equal(t, 64, owned)

	alone := newFixture(t, 1, rig.Alone)
	require.Equal(t, []admin.Member{{Node: admin.Alone, Self: true, Partitions: 64}}, must(alone.client(0).Cluster(ctx)).Members)
}

// sumOfStats asks until all nodes have answered in time, which a busy machine may not at once.
func (f *fixture) sumOfStats(c *admin.Client) (sum admin.Counts, inFlight int, samples uint64) {
	var nodes []admin.NodeStats
	require.Eventually(f.T, func() bool {
		nodes = must(c.Stats(f.T.Context())).Nodes
		return !slices.ContainsFunc(nodes, func(n admin.NodeStats) bool { return n.Unreachable != "" })
	}, rig.Patience, time.Millisecond)
	for _, n := range nodes {
		one := n.Commands
		sum = admin.Counts{
			Committed: sum.Committed + one.Committed, Rejected: sum.Rejected + one.Rejected,
			Duplicate: sum.Duplicate + one.Duplicate, Failed: sum.Failed + one.Failed, Busy: sum.Busy + one.Busy,
		}
		inFlight += n.InFlight
		for _, count := range n.Latency.Counts {
			samples += count
		}
	}
	return sum, inFlight, samples
}

func TestEachCommandIsCountedOnceInTheCluster(t *testing.T) {
	f, ctx := newFixture(t, 2, func(c *troupe.Config) { c.Limits.CommandsPerAggregate = 1 }), t.Context()
	f.Start(func(c *troupe.Config) { c.Admin.Address = "" })
	f.AwaitAgreement()
	c := f.client(0)
	for i, n := range slices.Repeat(f.Nodes, 4) {
		request := step("a", "")
		request.RequestID = fmt.Sprint("r", i)
		n.Must(request)
		n.Must(request)
		n.Must(step("a", ""))
		n.Total("a")
		_, _ = n.Send(ctx, bank.Add.To("a", rig.Step{By: -100}))
		_, _ = n.Send(ctx, step("not/an/id", ""))
		_, _ = n.Send(ctx, bank.Add.To("a", rig.Step{Fault: rig.PlainError}))
	}
	sum, inFlight, samples := f.sumOfStats(c)
	require.Equal(t, admin.Counts{Committed: 24, Duplicate: 12, Rejected: 24, Failed: 12}, sum)
	require.Zero(t, inFlight)
	require.EqualValues(t, 4, samples, "one in 16 of the 60 that were admitted")

	release := f.Hold("slow")
	slow := rig.Go(func() (domain.Result, error) {
		return f.Nodes[0].Send(ctx, bank.Add.To("a", rig.Step{By: 1, Tag: "slow"}))
	})
	f.AwaitDecision("slow")
	for _, n := range f.Nodes {
		_, err := n.Send(ctx, step("a", ""))
		require.ErrorIs(t, err, domain.ErrBusy)
	}
	sum, inFlight, _ = f.sumOfStats(c)
	require.EqualValues(t, 3, sum.Busy)
	require.Equal(t, 1, inFlight)
	release()
	must(slow())
}

func TestUnreachablePeerIsShownAsSuch(t *testing.T) {
	f := newFixture(t, 2, nil)
	address := f.Nodes[1].Addresses().Internal
	f.Nodes[1].Crash()
	why := func() string {
		nodes := must(f.client(0).Stats(t.Context())).Nodes
		require.Len(t, nodes, 2)
		gone := slices.IndexFunc(nodes, func(n admin.NodeStats) bool { return n.Node == address })
		require.Empty(t, nodes[1-gone].Unreachable)
		return nodes[gone].Unreachable
	}
	require.NotEmpty(t, why())

	frozen := must(new(net.ListenConfig).Listen(t.Context(), "tcp", address))
	defer frozen.Close()
	require.Equal(t, "no answer within 1s", why())
}

func TestBackupUnderLoadRestoresAllThatWasAcknowledged(t *testing.T) {
	inDir := func(dir string) func(*troupe.Config) {
		return func(c *troupe.Config) { rig.Alone(c); c.Store, c.Dir = nil, dir }
	}
	f := newFixture(t, 1, inDir(t.TempDir()))
	var acknowledged, before [8]atomic.Int64
	var senders sync.WaitGroup
	sending, stop := context.WithCancel(t.Context())
	for i := range acknowledged {
		senders.Go(func() {
			for sending.Err() == nil {
				if _, err := f.Nodes[0].Send(t.Context(), step(fmt.Sprint("a", i), fmt.Sprint("echo", i))); err == nil {
					f.Change(func() { acknowledged[i].Add(1) })
				}
			}
		})
	}
	for i := range acknowledged {
		f.Await("load", func() bool { return acknowledged[i].Load() >= 20 })
	}
	for i := range acknowledged {
		before[i].Store(acknowledged[i].Load())
	}
	var archive bytes.Buffer
	size, err := f.client(0).Backup(t.Context(), &archive)
	stop()
	senders.Wait()
	require.NoError(t, err)
	require.Len(t, f.Logs("action=backup", fmt.Sprint("bytes=", size)), 1)

	dir := t.TempDir()
	require.NoError(t, pebble.Restore(&archive, dir))
	restored := f.Start(inDir(dir))
	require.Equal(t, must(f.client(0).Service(t.Context())), must(f.client(1).Service(t.Context())))
	for i := range before {
		total := restored.Total(fmt.Sprint("a", i))
		require.GreaterOrEqual(t, total, before[i].Load())
		// The saga goes on from its restored progress, and echoes each commit once.
		restored.Must(bank.Add.To(fmt.Sprint("a", i), rig.Step{By: 1}).WaitFor(domain.Handled("bank", "relay")))
		require.Equal(t, total, restored.Total(fmt.Sprint("echo", i)))
	}
}

func TestBackupOfAnotherStoreNamesItsOwnTools(t *testing.T) {
	_, err := newFixture(t, 1, nil).client(0).Backup(t.Context(), io.Discard)
	require.ErrorIs(t, err, domain.ErrRefused)
	require.ErrorContains(t, err, "database's own tools")
}
