// Package wait lets a client wait for a chain of hops: its command's commit,
// the saga that handles it, the commands that this saga calls, and so on.
//
// The wait travels in the origin of each command and is stored with its commit,
// so whichever node handles that commit can signal the node where the client
// waits. Signals are best effort. They only ever end a wait: nothing that is
// decided or stored depends on them. A repeated request gets none, and follows
// its chain through the store instead.
package wait

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
)

// maxOpen limits a node's open waits, which are the commands with explicit hops or a listener.
const maxOpen = 16384

// Config configures [Waits].
type Config struct {
	// Service and Address say where signals for this node go. Address may be empty.
	Service, Address string
	Route            func(context.Context, *message.Command) message.Outcome
	// Send posts a signal to another node, without blocking.
	Send func(address, waitID string, outcome message.Outcome)
	// Rules may be nil if no command is an end user's.
	Rules Rules
	// MaxOpen, if set, replaces the limit of open waits.
	MaxOpen int
}

// Rules says which aggregates the sender of a command may read.
type Rules interface {
	MayRead(cmd *message.Command, kind domain.Kind) bool
	MayReadAll(cmd *message.Command) bool
}

// Subscriptions is what waits need to know of a service's sagas.
type Subscriptions interface {
	// Follower looks up the subscription that hop names. It returns the hop with its context filled in, and whether
	// the subscription is a projection. It reports ok only if the subscription follows the given kind of aggregate.
	Follower(hop domain.Hop, kind domain.Kind) (whole domain.Hop, projected, ok bool)
	// Recall looks up how that subscription has dealt with the aggregate's record
	// at a position. It returns nil if the store does not say so yet.
	Recall(ctx context.Context, hop domain.Hop, ref domain.Ref, position uint64) *Handling
}

// Waits runs commands for the clients of one node.
type Waits struct {
	config        Config
	subscriptions Subscriptions
	node          string
	open          *async.Limit
	tasks         *async.Tasks
	// inboxes maps the id of each open wait to its *inbox.
	inboxes sync.Map
}

// New returns the waits of a node.
func New(config Config) *Waits {
	return &Waits{config: config, node: rand.Text(), open: async.NewLimit(cmp.Or(config.MaxOpen, maxOpen), 0), tasks: async.NewTasks()}
}

// Watch sets the subscriptions that can be waited for. It must be called before the first wait. They cannot be in
// the config, because they depend on the waits too.
func (w *Waits) Watch(subscriptions Subscriptions) { w.subscriptions = subscriptions }

// Listener follows a wait as it happens. Its methods are called on the waiting goroutine.
type Listener interface {
	// Accepted says that the command was admitted. It comes first, or not at all.
	Accepted()
	// Reached is given each hop before the last one, in order.
	Reached(message.Outcome)
}

// Follow runs a command and waits for its chain of hops, by default its commit.
// It returns the outcome of the last hop, or of the error that ended the chain.
// The listener may be nil. The command must not be changed afterwards.
func (w *Waits) Follow(ctx context.Context, cmd *message.Command, hops []domain.Hop, listener Listener) message.Outcome {
	if len(hops) == 0 {
		if listener == nil {
			return w.config.Route(ctx, cmd)
		}
		hops = []domain.Hop{domain.Committed(cmd.Ref.Kind.Context)}
	}
	refusal := w.check(hops, cmd.Ref.Kind)
	if refusal == nil && !w.open.Acquire(0) {
		refusal = domain.ErrBusy.Withf("the node has too many open waits and event streams")
	}
	if refusal != nil {
		return cmd.EndsWith(refusal)
	}
	defer w.open.Release(0)
	if cmd.Deadline.IsZero() {
		cmd.Deadline = time.Now().Add(message.DefaultWait)
	}
	return (&follower{waits: w, cmd: cmd, hops: hops, listener: listener}).run(ctx)
}

func (w *Waits) check(hops []domain.Hop, kind domain.Kind) *domain.Error {
	if refusal := checkOrder(hops); refusal != nil {
		return refusal
	}
	own, rest := split(hops)
	for _, hop := range own {
		if hop.Context != "" && hop.Context != kind.Context {
			return domain.ErrWaitInvalid.Withf("the command is not in the context %q, and no saga's hop leads there", hop.Context)
		}
	}
	if len(rest) > 0 {
		if _, _, ok := w.subscriptions.Follower(rest[0], kind); !ok {
			return domain.ErrWaitInvalid.Withf("no subscription %q follows %s", rest[0].Subscription, kind)
		}
	}
	return nil
}

// Announce signals the hops that a called command reached, if it carries a wait. An error that the saga will retry
// does not end the wait, and is not signalled.
func (w *Waits) Announce(carried *domain.Wait, outcome message.Outcome) {
	if carried == nil || !Concerns(carried.Remaining, outcome.Ref.Kind.Context) || outcome.Err != nil && !outcome.Err.Decided() {
		return
	}
	for _, signal := range ownSignals(outcome, carried.Remaining) {
		w.Signal(carried, signal)
	}
}

// Signal takes an outcome to the node where the client waits. It does not block.
func (w *Waits) Signal(to *domain.Wait, outcome message.Outcome) {
	outcome.Reply = nil // the client gets its own command's, so signals stay small
	if to.Node == w.node {
		w.Receive(to.ID, outcome)
	} else if to.Address != "" {
		w.config.Send(to.Address, to.ID, outcome)
	}
}

// Receive takes in a signal. It is dropped if nobody waits for it.
func (w *Waits) Receive(waitID string, outcome message.Outcome) {
	if box, ok := w.inboxes.Load(waitID); ok {
		box.(*inbox).put(outcome)
	}
}

// Stop ends all open waits. The channel is closed when their background tasks have returned.
func (w *Waits) Stop() <-chan struct{} { return w.tasks.Stop() }
