package troupe

import (
	"context"
	"fmt"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/erasure"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/remote/caller"
	"github.com/troupe/troupe/remote/channel"
	"github.com/troupe/troupe/remote/signal"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble"
)

// Start starts a node, which takes commands from the time Start returns until [Node.Stop]. The context applies only
// to the start. If the start fails, nothing is left running.
func Start(ctx context.Context, config Config) (*Node, error) {
	s, err := newSettings(config)
	if err != nil {
		return nil, err
	}
	n := newNode(s)
	for _, step := range []func(context.Context) error{n.instrument, n.listen, n.openStore, n.checkStore, n.declare, n.startActors, n.serve, n.join, n.startScrubber, n.serveAdmin} {
		if err := step(ctx); err != nil {
			_ = n.Stop(context.WithoutCancel(ctx)) // the start's error is the one to report
			return nil, fmt.Errorf("troupe: %w", err)
		}
	}
	n.ready.Store(true)
	return n, nil
}

func (n *Node) openStore(context.Context) error {
	if n.store = n.settings.Store; n.store != nil {
		return nil
	}
	own, err := pebble.Open(n.settings.Dir, pebble.Options{Logger: n.settings.Logger})
	if err == nil {
		n.store = own
	}
	return err
}

func (n *Node) checkStore(ctx context.Context) error { return store.CheckComplete(ctx, n.store) }

// startActors starts the parts that a command passes through. They depend on each other in a cycle: commits feed
// sagas, which call the router. So the sagas reach the router indirectly, through n.
func (n *Node) startActors(ctx context.Context) (err error) {
	s := n.settings
	system, logs := actor.NewSystem(s.Logger), n.instruments.store(n.store)
	n.route = n.instruments.route(func(ctx context.Context, cmd *message.Command) message.Outcome { return n.router.Route(ctx, cmd) })
	dialer, err := channel.NewDialer(channel.Config{
		System: system, Logger: s.Logger, Service: n.storedService(), Cluster: n.store.Info().ID,
		Slots: s.Limits.SlotsPerPeer, MaxForwards: s.Limits.ForwardsPerPeer, MaxBytes: s.Limits.CommandBytes,
		Grace: s.Timeouts.Grace, ConnectTimeout: s.Timeouts.Connect, Silence: s.Timeouts.Silence, TLS: s.InternalTLS,
	})
	if err != nil {
		return err
	}
	n.caller = caller.New(caller.Config{
		Service: s.Service, Resolver: s.Resolver, Client: s.HTTPClient, TLS: s.InternalTLS, IdleConnections: s.Limits.CallsPerContext,
		Timeout: s.Timeouts.Call, Timeouts: s.CallTimeouts, Grace: s.Timeouts.Grace, ConnectTimeout: s.Timeouts.CallConnect,
	})
	n.signals = signal.NewSender(s.Service, s.InternalTLS, s.Logger)
	n.waits = wait.New(wait.Config{Service: s.Service, Address: n.advertisedAddress(), Route: n.route, Send: n.signals.Send, Rules: s.catalog})
	n.prepareWatches()
	if n.subscriptions, err = subscription.Start(ctx, subscription.Config{
		Sagas: s.Sagas, Projections: s.Projections, Policy: s.Subscriptions, Node: n.clusterAddress(), Nudge: n.signals.Nudge,
		System: system, Catalog: s.catalog, Store: n.store, Logger: s.Logger,
		Route: n.route, CallTimeout: s.Timeouts.Call, Caller: n.instruments.caller(n.caller), CallsInFlight: s.Limits.CallsPerContext, Waits: n.waits,
		Watch: n.instruments.watch(), Track: n.watches.Hub.Track,
	}); err != nil {
		return err
	}
	n.waits.Watch(n.subscriptions)
	n.watches.Views = n.subscriptions
	if n.host, err = partition.StartHost(ctx, partition.HostConfig{
		System: system, Catalog: s.catalog, Store: erasure.Guard(logs, s.catalog), Observer: n.startFeeds(observers{n.subscriptions, n.watches.Hub}), Logger: s.Logger,
		InFlight: s.Limits.Commands, InFlightPerAggregate: s.Limits.CommandsPerAggregate, InFlightBytes: s.Limits.CommandBytes,
		CacheBytes: s.Limits.CacheBytes, SnapshotInterval: s.SnapshotInterval, StateCheck: aggregate.StateCheck(s.StateCheck), PollInterval: s.Timeouts.Poll,
	}); err != nil {
		return err
	}
	n.duty = cluster.NewDuty(s.Timeouts.Probe, func(view cluster.View) { n.subscriptions.Assign(view) })
	n.router = partition.NewRouter(partition.RouterConfig{
		System: system, Host: n.host, Logger: s.Logger, Dial: dialer.Dial, OnOutage: n.duty.StandIn,
		ForwardTimeout: s.Timeouts.Forward,
	})
	return nil
}

// clusterAddress is how the node is known in its cluster. It is empty if the node does not gossip.
func (n *Node) clusterAddress() string {
	if !n.settings.gossip.IsValid() {
		return ""
	}
	return n.advertisedAddress()
}

func (n *Node) join(ctx context.Context) (err error) {
	s := n.settings
	if !s.gossip.IsValid() {
		n.subscriptions.Assign(n.members())
		return nil
	}
	info := n.store.Info()
	n.cluster, err = cluster.Join(ctx, cluster.Config{
		Identity: cluster.Identity{
			Service: n.storedService(), Address: n.advertisedAddress(), StoreID: info.ID, Partitions: info.Partitions,
			Build: s.catalog.Binding().Set.ID, Started: time.Now().UnixMilli(),
		},
		Bind: s.gossip, Advertise: s.advertised.gossip, Keys: s.GossipKeys, Seeds: s.Seeds,
		ProbeInterval: s.Timeouts.Probe, Logger: s.Logger,
		OnChange: func(view cluster.View) {
			n.router.Update(view)
			n.duty.Follow(view)
			n.view.Store(&view)
		},
	})
	return err
}

// members is the latest view. A node that does not gossip, or has left, sees only itself.
func (n *Node) members() cluster.View {
	if view := n.view.Load(); view != nil && len(view.Members()) > 0 {
		return *view
	}
	return cluster.NewView(admin.Alone, []string{admin.Alone}).WithBuilds(map[string]string{admin.Alone: n.settings.catalog.Binding().Set.ID})
}
