package troupe

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/erasure"
	"github.com/troupe/troupe/internal/feeds"
	"github.com/troupe/troupe/internal/live/reads"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/caller"
	"github.com/troupe/troupe/remote/channel"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/signal"
	"github.com/troupe/troupe/store"
)

// Node is one running node of a service. It is safe for concurrent use.
type Node struct {
	settings *settings
	ready    atomic.Bool
	view     atomic.Pointer[cluster.View]
	stop     sync.Once
	stopErr  error
	// stopping ends as soon as a stop begins. Reads that never end by themselves end with it.
	stopping  context.Context //nolint:containedctx // the node's lifetime
	beginStop context.CancelFunc

	// These are the node's parts, in the order in which they start. A part that is not needed is nil.
	instruments      instruments
	store            store.Store
	public, internal *gateway.Port
	caller           *caller.Caller
	signals          *signal.Sender
	fetcher          *signal.Fetcher
	watches          *reads.Watches
	feeds            *feeds.Feeds
	subscriptions    *subscription.Engine
	host             *partition.Host
	duty             *cluster.Duty
	router           *partition.Router
	waits            *wait.Waits
	channels         *channel.Server
	handler          http.Handler
	cluster          *cluster.Cluster
	scrubber         *erasure.Scrubber
	admin            adminPort

	// route is the router's Route, wrapped in telemetry.
	route routeFunc
}

func newNode(s *settings) *Node {
	n := &Node{settings: s}
	n.stopping, n.beginStop = context.WithCancel(context.Background())
	return n
}

// Send sends a request to the node that owns its aggregate, and waits for the outcome. A nil error means that the
// outcome is synced to disk.
//
// A non-nil error is a [*domain.Error]. If it is [domain.Error.Retryable], send the request again under the
// result's request id, so that it takes effect only once.
//
// The sender is the service itself, unless ctx is from [As].
//
// Send waits until the deadline of ctx, but at most a minute. If ctx has no deadline, it waits for 10 s.
func (n *Node) Send(ctx context.Context, request domain.Request) (domain.Result, error) {
	cmd := commands.Get().(*message.Command)
	refusal := cmd.FromRequest(request)
	if refusal == nil {
		refusal = message.CheckClientRequestID(cmd.RequestID)
	}
	if refusal == nil {
		refusal = n.admit(ctx, cmd)
	}
	if refusal != nil {
		return cmd.EndsWith(refusal).Unpack()
	}
	outcome := n.waits.Follow(ctx, cmd, request.Hops, nil)
	if outcome.Err == nil && request.Hops == nil { // otherwise something may still refer to cmd
		*cmd = message.Command{}
		commands.Put(cmd)
	}
	return outcome.Unpack()
}

var commands = sync.Pool{New: func() any { return new(message.Command) }}

// admit gives a Go caller's command its deadline and its sender, unless the node takes no commands.
func (n *Node) admit(ctx context.Context, cmd *message.Command) *domain.Error {
	if !n.ready.Load() {
		return message.Stopping()
	}
	if deadline, ok := ctx.Deadline(); ok {
		cmd.Deadline = deadline
		if time.Until(deadline) > message.MaxWait {
			cmd.Deadline = time.Now().Add(message.MaxWait)
		}
	}
	return identify(ctx, cmd)
}

// Handler returns the public port's handler, for use in the program's own HTTP server. The node then needs no
// public port. To mount it under a prefix, use [http.StripPrefix]. Middleware that wraps the response writer must
// implement Unwrap, or events are not streamed.
//
// Without Authenticate or Open, the handler answers only on loopback, like the public port.
func (n *Node) Handler() http.Handler { return n.handler }

// Addresses holds the addresses on which a node listens. A field is empty if the node has no such port.
type Addresses struct {
	Public, Internal, Gossip, Admin string
}

// Addresses returns where the node listens.
func (n *Node) Addresses() (addresses Addresses) {
	if n.public != nil {
		addresses.Public = n.public.Address().String()
	}
	if n.internal != nil {
		addresses.Internal = n.internal.Address().String()
	}
	if n.cluster != nil {
		addresses.Gossip = n.cluster.Address()
	}
	if n.admin.port != nil {
		addresses.Admin = n.admin.port.Address().String()
	}
	return addresses
}

// Members lists the advertised internal addresses of the nodes that this node considers alive, including itself. It
// is empty if the node does not gossip.
func (n *Node) Members() []string {
	if view := n.view.Load(); view != nil {
		return view.Members()
	}
	return nil
}
