package async

import (
	"context"
	"time"
)

// Tasks runs the blocking work that a component starts in the background, and
// ends it with the component. Unlike with a WaitGroup, starting a task may race
// with stopping. It is safe for concurrent use.
type Tasks struct {
	ctx     context.Context //nolint:containedctx // the tasks' shared lifetime
	cancel  context.CancelFunc
	running *Limit
}

// NewTasks returns an empty set of tasks.
func NewTasks() *Tasks {
	ctx, cancel := context.WithCancel(context.Background())
	return &Tasks{ctx: ctx, cancel: cancel, running: NewLimit(MaxLimitCount, 0)}
}

// Context ends when the tasks are stopped.
func (t *Tasks) Context() context.Context { return t.ctx }

// Go runs task on its own goroutine. After [Tasks.Stop] it does nothing and returns false.
func (t *Tasks) Go(task func(ctx context.Context)) bool {
	if !t.running.Acquire(0) {
		return false
	}
	go func() {
		defer t.running.Release(0)
		task(t.ctx)
	}()
	return true
}

// Every runs task at each interval, never twice at once.
func (t *Tasks) Every(interval time.Duration, task func(ctx context.Context)) {
	t.Go(func(ctx context.Context) {
		for Sleep(ctx, interval) {
			task(ctx)
		}
	})
}

// Stop cancels the tasks. The channel is closed when all have returned.
func (t *Tasks) Stop() <-chan struct{} {
	t.cancel()
	return t.running.Close()
}
