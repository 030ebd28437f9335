package partition

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

// keepLineBelow is the size of a buffer beyond which it is not used again.
const keepLineBelow = 4 << 10

// RouterConfig configures a [Router].
type RouterConfig struct {
	System *actor.System
	Host   *Host
	Logger *slog.Logger
	Dial   Dial
	// OnOutage, if set, is told when a peer has been out of reach for more than a
	// moment. What it returns is called when the peer is back, or has left the routes. Neither may block.
	OnOutage func(address string) (over func())
	// ForwardTimeout is the total time that one command may spend with all the peers that it is offered to, not
	// counting the time to connect.
	ForwardTimeout time.Duration
}

// Router is the PartitionedRouter: it takes each command to the node that owns its partition, or to
// the next one that can be reached. Every forward passes its actor. A command for this node skips that.
type Router struct {
	config   RouterConfig
	actor    *actor.Ref[routerActor]
	forwards *actor.Batch[routerActor, *router.Forward]
	// local says, by partition, whether commands stay here. The actor replaces it.
	local    atomic.Pointer[[]bool]
	lastID   atomic.Uint64
	carriers *sync.Pool
	// users counts the senders and the channels that still need the actor.
	users *async.Limit
	// lifetime ends when a stop runs out of time. Closing channels then give up on their replies.
	lifetime *async.Tasks
}

// NewRouter returns a router that runs everything on its own host until it is given routes.
func NewRouter(config RouterConfig) *Router {
	r := &Router{config: config, carriers: &sync.Pool{New: newCarrier}, users: async.NewLimit(async.MaxLimitCount, 0), lifetime: async.NewTasks()}
	r.actor = spawnRouter(r)
	r.forwards = actor.NewBatch(r.actor, (*routerActor).route)
	r.do(func(*routerActor) {})
	return r
}

// Route validates and completes a command, sends it to its owner and returns its outcome. It returns when ctx ends,
// and otherwise by the command's deadline. If a peer has the command at the deadline, it may also wait for the
// channel's grace period.
func (r *Router) Route(ctx context.Context, cmd *message.Command) (outcome message.Outcome) {
	host, now := r.config.Host, time.Now()
	handler, refusal := host.check(now, cmd)
	if refusal == nil && ctx.Err() != nil {
		refusal = message.NotInTime().WithCause(ctx.Err())
	}
	if outcome.Err = refusal; refusal != nil {
		host.inboxOf(cmd.Ref).refused(cmd, refusal)
	} else if r.deliver(ctx, now, handler.Stored(cmd), handler, &outcome); outcome.Err != nil {
		outcome.Err = host.config.Catalog.Binding().ErrorFor(cmd.Ref.Kind, outcome.Err)
	}
	outcome.Describe(cmd)
	return outcome
}

// deliver takes a command that has its stored names to the first node that can decide it.
func (r *Router) deliver(ctx context.Context, now time.Time, cmd *message.Command, handler *aggregate.Handler, outcome *message.Outcome) {
	in, fate := r.config.Host.inboxOf(cmd.Ref), router.Local
	if !(*r.local.Load())[in.partition] {
		fate = r.forward(ctx, cmd, in.partition, false, outcome)
	}
	switch fate {
	case router.Refused:
		in.refused(cmd, outcome.Err)
	case router.Local:
		if in.decide(ctx, now, cmd, handler, outcome); outcome.Err == nil || !outcome.Err.Is(domain.ErrOutdated) {
			return
		}
		if own := outcome.Err; r.forward(ctx, cmd, in.partition, true, outcome) == router.Local {
			*outcome = message.Outcome{Err: own}
		}
	default:
	}
}

// carrier is a forward with the Go channel on which its sender waits for it. Carriers are pooled.
type carrier struct {
	router.Forward
	back chan struct{}
}

func newCarrier() any {
	c := &carrier{back: make(chan struct{}, 1)}
	c.Done = func() { c.back <- struct{}{} }
	return c
}

func (r *Router) forward(ctx context.Context, cmd *message.Command, partition int, fallback bool, outcome *message.Outcome) router.Fate {
	c := r.carriers.Get().(*carrier)
	f := &c.Forward
	f.ID, f.Partition, f.Command, f.Fallback, f.Budget = r.lastID.Add(1), partition, cmd, fallback, r.config.ForwardTimeout
	var err error
	if f.Line, err = channel.EncodeForward(f.Line[:0], f.ID, cmd); err != nil || !r.users.Acquire(0) {
		return router.Local // no peer could get it, or the node is stopping
	}
	defer r.users.Release(0)
	if cmd.Punctual {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, cmd.Deadline)
		defer cancel()
	}
	r.forwards.Add(f)
	_, isBack := async.Receive(ctx, c.back)
	if cause := ctx.Err(); !isBack {
		r.actor.Do(func(a *routerActor) { a.cancel(f, cause) })
		<-c.back // this is prompt, since neither the router nor a channel ever blocks
	}
	fate := f.Fate
	if *outcome = f.Outcome; isBack && cap(f.Line) < keepLineBelow { // after a cancel, an actor may still look at it
		*f = router.Forward{Line: f.Line, Done: f.Done}
		r.carriers.Put(c)
	}
	return fate
}

// Update makes the router follow new routes from the time it returns.
func (r *Router) Update(routes router.Routes) { r.do(func(a *routerActor) { a.core.Update(routes) }) }

// do changes the core, and returns when the effects are carried out. It does nothing once the router has stopped.
func (r *Router) do(change func(*routerActor)) {
	r.actor.Call(func(a *routerActor) {
		change(a)
		a.flush(time.Now())
	})
}

// Stop closes all channels. Forwards that were sent get their replies until ctx ends.
func (r *Router) Stop(ctx context.Context) {
	r.do(func(a *routerActor) { a.core.Stop() })
	unused := r.users.Close()
	_ = async.Await(ctx, unused) // ending the lifetime cuts short what is left
	r.lifetime.Stop()
	<-unused
	r.actor.Stop()
	<-r.actor.Stopped()
}
