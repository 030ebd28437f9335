package partition

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

// Channel is the way to one peer, as the [Router] needs it. Only the router's actor calls its methods, and none may block.
type Channel interface {
	// Send takes forwards. Each is ended exactly once, by its deadline and the grace at the latest, and never sent twice.
	Send(forwards []*router.Forward)
	// Cancel ends a forward at once, if the channel still has it. The peer goes on with one that was sent.
	Cancel(forward *router.Forward)
	// Close ends the forwards that are not sent yet, and waits for the replies to the others until ctx ends. Then it reports that it is closed.
	Close(ctx context.Context)
}

// Dial returns a channel to the peer at an address, which connects by itself. The channel passes each
// forward that it ends to report, which does not block. For one that has succeeded, it may call Done itself instead.
type Dial func(address string, report func(router.Report)) Channel

// ErrUnsent is the error with which a [Forwarder] says that the peer has certainly not run a command.
var ErrUnsent = errors.New("forward unsent")

// Forwarder has a peer run a checked command, and returns the outcome. It must return when ctx ends.
type Forwarder func(ctx context.Context, address string, cmd *message.Command) (message.Outcome, error)

// Minimal makes channels from a function that can only forward. They are always connected, have no limit on forwards, and give no grace.
func Minimal(forward Forwarder) Dial {
	return func(address string, report func(router.Report)) Channel {
		return &minimal{address: address, forward: forward, report: report, tasks: async.NewTasks(), sending: async.NewLimit(async.MaxLimitCount, 0)}
	}
}

type minimal struct {
	address string
	forward Forwarder
	report  func(router.Report)
	tasks   *async.Tasks
	sending *async.Limit
	cancels sync.Map // by the id of each open forward
}

func (m *minimal) Send(forwards []*router.Forward) {
	for _, f := range forwards {
		f.Deadline = time.Now().Add(min(f.Budget, time.Until(f.Command.Deadline)))
		ctx, cancel := context.WithDeadline(m.tasks.Context(), f.Deadline)
		m.cancels.Store(f.ID, cancel)
		m.sending.Acquire(0)
		m.tasks.Go(func(context.Context) {
			defer m.sending.Release(0)
			defer cancel()
			if f.Command.Accepted != nil {
				f.Command.Accepted()
			}
			var err error
			f.Outcome, err = m.forward(ctx, m.address, f.Command)
			switch f.Budget = time.Until(f.Deadline); {
			case err == nil:
				f.Fate = router.Answered
			case errors.Is(err, ErrUnsent):
				f.Fate = router.Unsent
			default:
				f.Fate = router.Unanswered
			}
			m.cancels.Delete(f.ID)
			m.report(router.Report{Ended: []*router.Forward{f}})
		})
	}
}

func (m *minimal) Cancel(f *router.Forward) {
	if cancel, open := m.cancels.Load(f.ID); open {
		cancel.(context.CancelFunc)()
	}
}

func (m *minimal) Close(ctx context.Context) {
	go func() {
		_ = async.Await(ctx, m.sending.Close()) // stopping the tasks cuts short what is left
		<-m.tasks.Stop()
		m.report(router.Report{Closed: true})
	}()
}
