// Package cluster finds the other nodes of a service by gossip, and ranks them
// for each partition.
//
// A view may be late or wrong, and two nodes may disagree. That costs time but
// never correctness, which comes from the store alone.
package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"

	"github.com/troupe/troupe/actor"
)

// Config is what a node joins with.
type Config struct {
	Identity
	// Bind is where gossip listens, on UDP and TCP. Port 0 picks a free one.
	Bind netip.AddrPort
	// Seeds are gossip addresses of other nodes. They may include this node's
	// own, and those of nodes that are not up yet.
	Seeds []string
	// ProbeInterval is how often a node checks on one peer, and sets the pace of
	// all gossip. A dead node is dropped after about five. Lowering it finds
	// deaths sooner, and mistakes more pauses for them.
	ProbeInterval time.Duration
	Logger        *slog.Logger
	// OnChange is given the first view before Join returns, and then each new
	// one. Calls never overlap, and may block; views are then skipped.
	OnChange func(View)
}

// Cluster is one node's membership.
type Cluster struct {
	config  Config
	bootID  string
	address string
	list    *memberlist.Memberlist
	roster  *roster
	tasks   *actor.Tasks
	// ending keeps Close out of a leave, since memberlist panics at one after its shutdown.
	ending sync.Mutex
}

const (
	// rejoinProbes is how many probe intervals pass between tries to reach the
	// seeds and former peers that are not members.
	rejoinProbes = 3
	// resyncProbes is how many pass between exchanges of the whole list with one peer.
	// Until then a node that missed some gossip, as after a restart, routes by half a view.
	resyncProbes = 5
	// joinPatience is how long a start waits for seeds that neither answer nor refuse.
	joinPatience = time.Second
)

// Join starts gossiping and contacts the seeds. It fails if those that answer
// all belong to another cluster; seeds that do not answer are tried again later.
func Join(ctx context.Context, config Config) (*Cluster, error) {
	return joinWith(ctx, config, memberlist.Create)
}

// joinWith lets tests put a faulty network under memberlist.
func joinWith(ctx context.Context, config Config, create func(*memberlist.Config) (*memberlist.Memberlist, error)) (*Cluster, error) {
	meta, err := json.Marshal(metadata{config.Identity, Protocol})
	if err != nil || len(meta) > memberlist.MetaMaxSize {
		return nil, fmt.Errorf("the service's name and address exceed the %d bytes that gossip carries", memberlist.MetaMaxSize)
	}
	c := &Cluster{config: config, bootID: rand.Text(), roster: newRoster(config.Identity, meta, config.Logger), tasks: actor.NewTasks()}
	if c.list, err = create(c.memberlistConfig()); err != nil {
		return nil, fmt.Errorf("gossip on %s: %w", config.Bind, err)
	}
	c.address = c.roster.gossipAddress(c.bootID)

	patience, cancel := context.WithTimeout(ctx, joinPatience)
	refusal := c.join(patience)
	cancel()
	view := c.roster.view()
	if refusal != nil && len(view.Peers()) == 0 {
		return nil, errors.Join(refusal, c.Close())
	}
	config.OnChange(view)
	c.tasks.Go(func(ctx context.Context) { c.watch(ctx, view) })
	c.tasks.Every(rejoinProbes*config.ProbeInterval, func(ctx context.Context) { _ = c.join(ctx) }) // the roster logs refusals
	return c, nil
}

func (c *Cluster) memberlistConfig() *memberlist.Config {
	list := memberlist.DefaultLANConfig()
	// A boot id as the name lets a restarted node in at once, on any address.
	list.Name = c.bootID
	list.BindAddr, list.BindPort = c.config.Bind.Addr().String(), int(c.config.Bind.Port())
	list.AdvertisePort = list.BindPort
	list.ProbeInterval = c.config.ProbeInterval
	list.ProbeTimeout = c.config.ProbeInterval / 2
	list.GossipInterval = min(c.config.ProbeInterval/10, 100*time.Millisecond)
	list.PushPullInterval = resyncProbes * c.config.ProbeInterval
	list.TCPTimeout = 3 * time.Second
	list.Delegate, list.Events, list.Alive, list.Merge = c.roster, c.roster, c.roster, c.roster
	list.Logger = log.New(gossipLog{c.config.Logger}, "", 0)
	return list
}

// Address returns where this node gossips.
func (c *Cluster) Address() string { return c.address }

// join contacts, all at once, the seeds and former peers that are not members.
// Memberlist forgets a dead node, so without this a long split would never heal.
// It returns the refusal of one that belongs to another cluster.
func (c *Cluster) join(ctx context.Context) (refusal error) {
	missing := c.roster.missing(c.config.Seeds)
	results := make(chan error, len(missing))
	for _, address := range missing {
		c.tasks.Go(func(context.Context) {
			_, err := c.list.Join([]string{address})
			results <- err
		})
	}
	for range missing {
		select {
		case err := <-results:
			// Memberlist keeps only the text of a delegate's error.
			if _, reason, refused := strings.Cut(fmt.Sprint(err), ErrMismatch.Error()); refused {
				refusal = fmt.Errorf("a seed is %w%s", ErrMismatch, strings.TrimSpace(reason))
			}
		case <-ctx.Done():
			return refusal
		}
	}
	return refusal
}

func (c *Cluster) watch(ctx context.Context, last View) {
	for {
		select {
		case <-c.roster.changed:
		case <-ctx.Done():
			return
		}
		if view := c.roster.view(); ctx.Err() == nil && !slices.Equal(view.members, last.members) {
			last = view
			c.config.OnChange(view)
			c.config.Logger.Info("cluster changed", "members", view.members)
		}
	}
}

// Leave tells the others that this node is going, so that they take over its
// partitions at once. It waits until the word is out, one second at most. After
// [Cluster.Close] it does nothing.
func (c *Cluster) Leave() {
	c.ending.Lock()
	defer c.ending.Unlock()
	if c.tasks.Context().Err() != nil {
		return
	}
	if err := c.list.Leave(time.Second); err != nil {
		c.config.Logger.Debug("peers may have missed the leave", "error", err)
	}
}

// Close stops gossiping. Unless the node has left, the others take it for dead.
// It does not wait for a call of OnChange, nor for a join to a frozen seed, which
// cannot be cancelled and ends by itself.
func (c *Cluster) Close() error {
	c.ending.Lock()
	defer c.ending.Unlock()
	c.tasks.Stop()
	return c.list.Shutdown()
}

// gossipLog passes on memberlist's lines. Even its errors are routine, such as
// a peer that died, and what matters of them is logged as a change of members.
type gossipLog struct{ logger *slog.Logger }

func (l gossipLog) Write(line []byte) (int, error) {
	l.logger.Debug("gossip", "message", strings.TrimSpace(string(line)))
	return len(line), nil
}
