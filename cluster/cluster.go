// Package cluster finds the other nodes of a service by gossip, and ranks them
// for each partition.
//
// A view may be stale or wrong, and two nodes may disagree. That only costs time, because correctness comes from
// the store alone.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
	"golang.org/x/time/rate"

	"github.com/troupe/troupe/internal/base/async"
)

// Config configures how a node joins a cluster.
type Config struct {
	Identity
	// Bind is where gossip listens, on UDP and TCP. Port 0 picks a free one.
	Bind netip.AddrPort
	// Advertise, if valid, is where the others reach Bind. Port 0 stands for Bind's.
	Advertise netip.AddrPort
	// Keys, if any, encrypt gossip. The first is used for sending, and all are accepted for receiving.
	Keys [][]byte
	// Seeds are gossip addresses of other nodes. They may include this node's
	// own, and those of nodes that are not up yet. A name stands for all its addresses.
	Seeds []string
	// Lookup resolves the seeds' names. It defaults to [net.Resolver.LookupHost].
	Lookup func(ctx context.Context, host string) ([]string, error)
	// ProbeInterval is how often a node probes one peer, and sets the pace of all gossip. A dead node is dropped after
	// five to ten intervals. A shorter interval detects failures sooner, but mistakes more pauses for failures.
	ProbeInterval time.Duration
	Logger        *slog.Logger
	// OnChange is called with the first view before Join returns, and then with each new one. Calls never overlap.
	// One may block, and the views in between are then skipped.
	OnChange func(View)
}

// Cluster is one node's membership.
type Cluster struct {
	config  Config
	bootID  string
	address string
	list    *memberlist.Memberlist
	roster  *roster
	tasks   *async.Tasks
	// aloneWarning keeps a node that finds no seed from flooding the log.
	aloneWarning rate.Sometimes
	// ending serialises Leave and Close, since memberlist panics on a leave after its shutdown.
	ending sync.Mutex
}

const (
	// rejoinProbes is how many probe intervals pass between tries to reach the
	// seeds and former peers that are not members.
	rejoinProbes = 3
	// resyncProbes is how many probe intervals pass between exchanges of the full member list with one peer. Until
	// then, a node that missed some gossip, as after a restart, routes by an incomplete view.
	resyncProbes = 5
	// joinTimeout is how long a round of joins waits for seeds that do not respond.
	joinTimeout = time.Second
)

// Join starts gossiping and contacts the seeds. It fails if those that answer
// all belong to another cluster; seeds that do not answer are tried again later.
func Join(ctx context.Context, config Config) (*Cluster, error) {
	return joinWith(ctx, config, func(*memberlist.Config) {})
}

// joinWith lets tests put a faulty network under memberlist.
func joinWith(ctx context.Context, config Config, adjust func(*memberlist.Config)) (*Cluster, error) {
	meta, err := config.encode()
	if err != nil {
		return nil, err
	}
	if config.Lookup == nil {
		config.Lookup = net.DefaultResolver.LookupHost
	}
	c := &Cluster{config: config, bootID: rand.Text(), roster: newRoster(config.Identity, meta, config.Logger), tasks: async.NewTasks()}
	c.aloneWarning.Interval = time.Minute
	if err := c.listen(adjust); err != nil {
		return nil, fmt.Errorf("gossip on %s: %w", config.Bind, err)
	}

	patience, cancel := context.WithTimeout(ctx, joinTimeout)
	refusal := c.join(patience)
	cancel()
	view := c.roster.view()
	if refusal != nil && len(view.Peers()) == 0 {
		return nil, errors.Join(refusal, c.Close())
	}
	config.OnChange(view)
	c.tasks.Go(func(ctx context.Context) { c.watch(ctx, view) })
	c.tasks.Every(rejoinProbes*config.ProbeInterval, func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, joinTimeout)
		defer cancel()
		_ = c.join(ctx) // the roster logs refusals
	})
	return c, nil
}

// Address returns where this node listens for gossip.
func (c *Cluster) Address() string { return c.address }

func (c *Cluster) watch(ctx context.Context, last View) {
	for {
		select {
		case <-c.roster.changed:
		case <-ctx.Done():
			return
		}
		if view := c.roster.view(); ctx.Err() == nil && (!slices.Equal(view.members, last.members) || !maps.Equal(view.builds, last.builds)) {
			last = view
			c.config.OnChange(view)
			c.config.Logger.Info("cluster changed", "members", view.members)
		}
	}
}

// Leave tells the other nodes that this one is leaving, so that they take over its partitions at once. It waits
// until the message has been broadcast, for at most a second. After [Cluster.Close] it does nothing.
func (c *Cluster) Leave() {
	c.ending.Lock()
	defer c.ending.Unlock()
	if c.tasks.Context().Err() != nil {
		return
	}
	c.sayFarewell()
	if err := c.list.Leave(time.Second); err != nil {
		c.config.Logger.Debug("peers may have missed the leave", "error", err)
	}
}

// Close stops gossiping. Unless the node has called Leave, the others will consider it dead. Close does not wait
// for a call of OnChange. Nor does it wait for a join to a frozen seed or a probe of a dead peer, which cannot be
// cancelled and time out by themselves.
func (c *Cluster) Close() error {
	c.ending.Lock()
	defer c.ending.Unlock()
	c.tasks.Stop()
	return c.list.Shutdown()
}
