package wait

import (
	"context"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// send routes the command, and returns a function that waits for its outcome. If the client wants to know when the
// command is accepted, send returns at that point.
func (f *follower) send(ctx context.Context) (await func() message.Outcome, accepted bool) {
	if f.listener == nil && f.hops[0].Stage != domain.StageAccepted {
		return settled(f.waits.config.Route(ctx, f.cmd)), false
	}
	admitted, outcomes := f.start(ctx)
	select {
	case <-admitted:
		return func() message.Outcome { return <-outcomes }, true
	case outcome := <-outcomes:
		return settled(outcome), isClosed(admitted)
	}
}

func settled(outcome message.Outcome) func() message.Outcome {
	return func() message.Outcome { return outcome }
}

// start routes the command in the background. If the client waits only for acceptance, an accepted command keeps
// running after the wait has ended.
func (f *follower) start(ctx context.Context) (<-chan struct{}, <-chan message.Outcome) {
	accepted, outcomes := make(chan struct{}), make(chan message.Outcome, 1)
	outlives := len(f.hops) == 1 && f.hops[0].Stage == domain.StageAccepted
	route := func(node context.Context) {
		routing, detach := ctx, func() bool { return false }
		if outlives && ctx.Err() == nil {
			var cancel context.CancelFunc
			routing, cancel = context.WithCancel(context.WithoutCancel(ctx)) // which keeps the caller's trace
			defer cancel()
			defer context.AfterFunc(node, cancel)()
			detach = context.AfterFunc(ctx, cancel)
		}
		f.cmd.Accepted = sync.OnceFunc(func() {
			detach()
			close(accepted)
		})
		outcomes <- f.waits.config.Route(routing, f.cmd)
	}
	if !f.waits.tasks.Go(route) {
		outcomes <- f.cmd.EndsWith(message.Stopping())
	}
	return accepted, outcomes
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
