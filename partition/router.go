package partition

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/actor"
)

// Routes is one node's view of the cluster. Nodes are known by their addresses.
type Routes interface {
	// Peers lists all other live nodes.
	Peers() []string
	// Ahead lists the peers that rank before this node for a partition, best
	// first. It is empty if this node is the owner.
	Ahead(partition int) []string
}

// RouterConfig is what a [Router] is made from.
type RouterConfig struct {
	System *actor.System
	Host   *Host
	Logger *slog.Logger
	// Dial returns a channel to a peer, which is not connected yet.
	Dial func(address string) Channel
	// OnOutage, if set, is told when a peer has been out of reach for more than a
	// moment. What it returns is called when the peer is back, or has left the routes.
	OnOutage func(address string) (over func())

	// ForwardTimeout is the time that one command may spend with peers, all
	// candidates together, apart from connecting.
	ForwardTimeout time.Duration
	// ForwardsPerPeer and ForwardBytesPerPeer bound the forwards in flight to one
	// peer, those without a slot included.
	ForwardsPerPeer     int
	ForwardBytesPerPeer int64
}

// Router is the partitioned router: it takes each command to the node that owns
// its partition, or to the next one that can be reached.
//
// Its actor owns the peers. It opens and closes their channels as routes
// change, and publishes a table that never changes. Commands follow that table
// on their senders' goroutines, which wait anyway, so no mailbox sees them all.
type Router struct {
	config RouterConfig
	self   *actor.Ref[switchboard]
	tasks  *actor.Tasks
	// closing counts the channels that still wait for replies from peers that have gone.
	closing *actor.Limit
	table   atomic.Pointer[[][]*peer] // candidates by partition
}

// switchboard is the state of the router's actor.
type switchboard struct {
	*Router
	peers map[string]*peer
}

// NewRouter returns a router that runs everything on its own host until it is given routes.
func NewRouter(config RouterConfig) *Router {
	r := &Router{config: config, tasks: actor.NewTasks(), closing: actor.NewLimit(actor.MaxLimitCount, 0)}
	table := make([][]*peer, len(config.Host.owners))
	r.table.Store(&table)
	r.self = actor.Spawn(config.System, "router", &switchboard{Router: r, peers: map[string]*peer{}})
	return r
}

// Route checks and completes a command, has it decided and returns its outcome.
// It returns when ctx ends, and otherwise by the command's deadline or, if a
// peer has the command then, by the end of the channel's grace.
func (r *Router) Route(ctx context.Context, cmd *Command) Outcome {
	host := r.config.Host
	handler, refusal := host.prepare(cmd)
	if refusal != nil {
		return Failure(refusal)
	}
	if ctx.Err() != nil {
		return host.turnAway(cmd, errNotInTime().WithCause(ctx.Err()))
	}
	owner, key := host.locate(cmd.Ref)
	budget := r.config.ForwardTimeout
	candidates := (*r.table.Load())[owner.partition]
	if cmd.Accepted != nil && len(candidates) > 0 {
		// The owner would refuse a malformed body only after it was called accepted.
		if refusal := (&job{cmd: cmd, handler: handler}).unpack(); refusal != nil {
			return host.turnAway(cmd, refusal)
		}
	}
	if cmd.Punctual && len(candidates) > 0 { // the gate sees to it here, with no timer for each command
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, cmd.Deadline)
		defer cancel()
	}
	for _, candidate := range candidates {
		if candidate.down.Load() {
			continue
		}
		if outcome, final := r.forward(ctx, candidate, cmd, &budget); final {
			return outcome
		}
	}
	return owner.await(ctx, cmd, handler, key)
}

// Update makes the router follow new routes from the time it returns.
func (r *Router) Update(routes Routes) {
	// It fails only on a stopped router, which needs no routes.
	_, _ = actor.Ask(context.Background(), r.self, func(s *switchboard) bool {
		s.update(routes)
		return true
	})
}

// Stop closes all channels. Forwards that were sent get their replies until ctx ends.
func (r *Router) Stop(ctx context.Context) {
	// Asking fails only if the router has stopped before.
	_, _ = actor.Ask(context.WithoutCancel(ctx), r.self, func(s *switchboard) bool {
		s.retire(s.peers)
		s.peers = nil
		return true
	})
	r.self.Stop()
	_ = actor.Await(ctx, r.closing.Close()) // stopping the tasks cuts short what is left
	<-r.tasks.Stop()
}

func (s *switchboard) update(routes Routes) {
	if s.peers == nil {
		return // stopped
	}
	former := s.peers
	s.peers = map[string]*peer{}
	for _, address := range routes.Peers() {
		if s.peers[address] = former[address]; s.peers[address] == nil {
			s.peers[address] = s.open(address)
		}
		delete(former, address)
	}
	table := make([][]*peer, len(s.config.Host.owners))
	for partition := range table {
		for _, address := range routes.Ahead(partition) {
			table[partition] = append(table[partition], s.peers[address])
		}
	}
	s.table.Store(&table)
	s.retire(former)
}

// retire closes the peers' channels, each when its forwards have their replies.
func (s *switchboard) retire(peers map[string]*peer) {
	for _, p := range peers {
		p.inFlight.Close()
		s.closing.Acquire(0) // it closes only after the last peer is retired
		s.tasks.Go(func(ctx context.Context) {
			defer s.closing.Release(0)
			p.channel.Close(ctx)
		})
	}
}
