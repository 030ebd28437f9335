package partition_test

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/partition"
)

// errUnsent is the error with which a forwarder says that the peer has certainly not run a command.
var errUnsent = errors.New("forward unsent")

// forwarder has a peer run a checked command, and returns the outcome. It must return when ctx ends.
type forwarder func(ctx context.Context, address string, cmd *message.Command) (message.Outcome, error)

// dialMinimal makes channels from a function that can only forward. They are always connected, have no limit on forwards, and give no grace.
func dialMinimal(forward forwarder) partition.Dial {
	return func(address string, report func(router.Report)) partition.Channel {
		return &minimal{address: address, forward: forward, report: report, tasks: async.NewTasks(), sending: async.NewLimit(async.MaxLimitCount, 0)}
	}
}

type minimal struct {
	address string
	forward forwarder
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
			case errors.Is(err, errUnsent):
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
