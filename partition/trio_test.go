package partition_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store/memory"
)

const (
	forwardTimeout = 3 * time.Second // less than a host waits for a held handler
	// A short wait ends before the forward timeout, and a long one well after it.
	shortWait, longWait = 2 * time.Second, time.Minute
)

// trio is the hosts "entry", "owner" and "next" on one store, in a bubble. Commands enter at the router
// of "entry", which ranks last. Its channels are minimal ones, and hand forwards straight to the other hosts.
type trio struct {
	*rig.Rig
	rig.Counter
	store  *rig.Store
	hosts  map[string]*partition.Host
	router *partition.Router
	start  time.Time
	// before, if set, runs before a forward arrives. If it fails, so does the forward.
	before func(ctx context.Context, address string) error
	// reports lets a test speak for a channel.
	reports sync.Map
	outages atomic.Int32 // that are not over
}

// ranking puts the same peers ahead of a node in every partition.
type ranking []string

func (r ranking) Peers() []string    { return r }
func (r ranking) Ahead(int) []string { return r }

func withTrio(t *testing.T, test func(*trio)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := &trio{Rig: rig.New(t), Counter: rig.NewCounter("bank"), hosts: map[string]*partition.Host{}, start: time.Now()}
		c.store = c.Wrap(memory.New())
		for _, name := range []string{"entry", "owner", "next"} {
			catalog, err := aggregate.NewCatalog([]domain.Definition{c.Aggregate(c.Counter, name)})
			require.NoError(t, err)
			c.hosts[name], err = partition.StartHost(t.Context(), partition.HostConfig{
				System: actor.NewSystem(c.Logger(name)), Catalog: catalog, Store: c.store, Logger: c.Logger(name),
				InFlight: 64, InFlightPerAggregate: 64, InFlightBytes: 1 << 20, CacheBytes: 1 << 20, PollInterval: time.Hour,
			})
			require.NoError(t, err)
			t.Cleanup(func() { _ = c.hosts[name].Stop(t.Context()) }) // that has ended, so it is cut short
		}
		c.router = c.startRouter("entry", "owner", "next")
		test(c)
	})
}

func (c *trio) startRouter(name string, ahead ...string) *partition.Router {
	r := partition.NewRouter(partition.RouterConfig{
		System: actor.NewSystem(c.Logger(name)), Host: c.hosts[name], Logger: c.Logger(name), ForwardTimeout: forwardTimeout,
		Dial: func(address string, report func(router.Report)) partition.Channel {
			c.reports.Store(address, report)
			return dialMinimal(c.forward)(address, report)
		},
		OnOutage: func(string) func() {
			c.outages.Add(1)
			return func() { c.outages.Add(-1) }
		},
	})
	c.T.Cleanup(func() { r.Stop(c.T.Context()) })
	r.Update(ranking(ahead))
	return r
}

func (c *trio) forward(ctx context.Context, address string, cmd *message.Command) (message.Outcome, error) {
	arrived := *cmd
	arrived.Deadline, _ = ctx.Deadline()
	if c.before != nil {
		if err := c.before(ctx, address); err != nil {
			return message.Outcome{}, err
		}
	}
	reply, err := c.accept(address, &arrived)
	if err != nil {
		return message.Outcome{}, fmt.Errorf("%w: %w", errUnsent, err)
	}
	outcome, _ := async.Receive(ctx, reply)
	return outcome, ctx.Err()
}

// accept gives a host a command as a peer would.
func (c *trio) accept(host string, cmd *message.Command) (<-chan message.Outcome, error) {
	cmd.Complete(time.Now(), new(message.IDs))
	cmd.Value = nil // only the body travels
	reply := make(chan message.Outcome, 1)
	return reply, c.hosts[host].Accept(cmd, func(outcome *message.Outcome) { reply <- *outcome })
}

func (c *trio) report(address string, report router.Report) {
	tell, _ := c.reports.Load(address)
	tell.(func(router.Report))(report)
	synctest.Wait()
}

// add returns a command whose counter, request id and tag are all id.
func (c *trio) add(id string, wait time.Duration) *message.Command {
	cmd := &message.Command{Deadline: time.Now().Add(wait)}
	require.Nil(c.T, cmd.FromRequest(c.Add.To(id, rig.Step{By: 1, Tag: id}).WithRequestID(id)))
	return cmd
}

// block returns once the owner is stuck on a no-op for the counter, which stores nothing.
func (c *trio) block(id string) (release func()) {
	release = c.Hold("blocker")
	blocker := new(message.Command)
	require.Nil(c.T, blocker.FromRequest(c.Add.To(id, rig.Step{Tag: "blocker"})))
	go c.router.Route(c.T.Context(), blocker)
	c.AwaitDecision("blocker")
	return release
}

func (c *trio) route(id string) message.Outcome {
	return c.router.Route(c.T.Context(), c.add(id, longWait))
}

// routing returns once the command has come as far as it can for now.
func (c *trio) routing(id string) <-chan message.Outcome {
	outcome := make(chan message.Outcome, 1)
	go func() { outcome <- c.route(id) }()
	synctest.Wait()
	return outcome
}

// requireRanOn requires that just these nodes decided the id, and that each stored one record.
func (c *trio) requireRanOn(id string, nodes ...string) {
	c.T.Helper()
	synctest.Wait()
	require.Equal(c.T, nodes, c.Deciders(id))
	require.Len(c.T, c.Records(c.store, c.Kind.Ref(id)), len(nodes))
}

func (c *trio) requireCommitted(outcome message.Outcome, id, node string) {
	c.T.Helper()
	require.Nil(c.T, outcome.Err)
	c.requireRanOn(id, node)
}

// requireFailed requires an error, and that the test is exactly as old as given.
func (c *trio) requireFailed(outcome message.Outcome, code domain.Code, after time.Duration) {
	c.T.Helper()
	require.NotNil(c.T, outcome.Err)
	require.ErrorIs(c.T, outcome.Err, code)
	require.Equal(c.T, after, time.Since(c.start))
}
