package partition

import (
	"context"
	"errors"
	"time"
)

// ErrUnsent marks the error of a forward that the peer certainly did not run:
// it never left this node, or the peer refused it. Any other error of a forward
// leaves its outcome unknown.
var ErrUnsent = errors.New("forward unsent")

// Forwarder carries commands to one peer.
type Forwarder interface {
	// Forward has the peer run a prepared command, and returns the outcome.
	// The peer withdraws the command if it is still queued at the deadline.
	//
	// Forward has no timeout of its own: it ends with the reply, with ctx, or
	// when the deadline and the grace are over. Cancelling ctx leaves the peer's
	// execution running. It never sends a command twice.
	Forward(ctx context.Context, cmd *Command, deadline time.Time) (Outcome, error)
}

// Channel is the way to one peer, as the [Router] needs it. A forward goes
// connect, reserve, send, so that the router can tell time spent connecting or
// queueing, during which nothing was sent, from time in which the peer may run.
// All methods are safe for concurrent use.
type Channel interface {
	// Connect returns once the channel is usable, and costs nothing if it is.
	// It bounds its own time, and its error matches [ErrUnsent]. If ctx ends
	// first it returns, while the opening carries on for the next caller.
	Connect(ctx context.Context) error

	// Reserve waits for a slot: the permission for one open forward. Slots are
	// granted first come, first served. It fails only if ctx ends or the channel
	// is closed, and then takes nothing.
	Reserve(ctx context.Context) (Stream, error)

	// TryReserve returns a slot if the channel is usable and one is free, and
	// otherwise nil. It stands for Connect and Reserve where neither would wait.
	TryReserve() Stream

	// OnLoss has lost called each time a connection ends, before the forwards on it
	// do. Lost must not block. OnLoss is called at most once, before any other method.
	OnLoss(lost func(cause error))

	// Grace is how long after a forward's deadline its reply still counts.
	Grace() time.Duration

	// Close ends all calls as unsent, but lets forwards that were sent get their
	// replies until ctx ends. It may be called more than once.
	Close(ctx context.Context)
}

// Stream is a reserved slot. Its Forward works once, and frees the slot when the
// peer is done with it.
type Stream interface {
	Forwarder
	// Release gives the slot back unused. After Forward it does nothing.
	Release()
}

// Minimal makes a [Channel] of what can only forward: connecting does nothing,
// there is always a slot, and the grace is zero.
func Minimal(forwarder Forwarder) Channel { return minimal{forwarder} }

type minimal struct{ Forwarder }

func (minimal) Connect(context.Context) error             { return nil }
func (m minimal) Reserve(context.Context) (Stream, error) { return m, nil }
func (m minimal) TryReserve() Stream                      { return m }
func (minimal) OnLoss(func(error))                        {}
func (minimal) Grace() time.Duration                      { return 0 }
func (minimal) Close(context.Context)                     {}
func (minimal) Release()                                  {}

func (m minimal) Forward(ctx context.Context, cmd *Command, deadline time.Time) (Outcome, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return m.Forwarder.Forward(ctx, cmd, deadline)
}
