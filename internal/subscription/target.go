package subscription

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
)

// Caller takes calls to other services.
type Caller interface {
	// Call makes one attempt.
	Call(ctx context.Context, contract *domain.Contract, cmd *partition.Command) wait.Report
	// Probe reports, cheaply, whether a context seems to take calls.
	Probe(ctx context.Context, context string) bool
}

// target is a context that sagas call. While aggregates are parked for want of
// it, one probe at a time watches for its return.
type target struct {
	engine  *Engine
	context string
	local   bool
	turns   *semaphore.Weighted

	mu       sync.Mutex
	watching bool
	// A context can answer probes and still fail calls. So unless it was seen to
	// be down, each wake-up that comes soon after another waits twice as long.
	seenDown bool
	lastWake time.Time
	wakes    int
}

func newTarget(e *Engine, context string, local bool, inFlight int) *target {
	return &target{engine: e, context: context, local: local, turns: semaphore.NewWeighted(int64(inFlight))}
}

// call takes a command to the context, when it is its turn. Only another service needs the contract.
func (t *target) call(ctx context.Context, contract *domain.Contract, cmd *partition.Command) wait.Report {
	if err := t.turns.Acquire(ctx, 1); err != nil {
		return wait.ReportOf(cmd, partition.Failure(domain.ErrWaitTimeout.Withf("the call did not get its turn").WithCause(err)))
	}
	defer t.turns.Release(1)
	config := &t.engine.config
	if !t.local {
		return config.Caller.Call(ctx, contract, cmd)
	}
	cmd.Deadline = time.Now().Add(config.CallTimeout)
	return wait.ReportOf(cmd, config.Route(ctx, cmd))
}

// await has the aggregates that await the context woken when it seems well.
func (t *target) await(seenDown bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seenDown = t.seenDown || seenDown
	if !t.watching {
		t.watching = t.engine.tasks.Go(t.watch)
	}
}

func (t *target) watch(ctx context.Context) {
	for actor.Sleep(ctx, t.engine.config.Policy.ProbeInterval) {
		up := t.local
		_ = partition.Guard(func() error { // a user's resolver or client that panics is down
			up = up || t.engine.config.Caller.Probe(ctx, t.context)
			return nil
		})
		if t.mayWake(up) {
			for r := range t.engine.eachRunner {
				r.self.Do(func(r *runner) { r.wake(t.context) })
			}
			return
		}
	}
}

// mayWake takes in a probe's result. If it reports true, the watch has ended.
func (t *target) mayWake(up bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	policy, rested := &t.engine.config.Policy, time.Since(t.lastWake)
	if t.seenDown = t.seenDown || !up; t.seenDown || rested > 2*policy.SlowRetry {
		t.wakes = 0
	}
	if !up || rested < doubled(policy.ProbeInterval, t.wakes, policy.SlowRetry) {
		return false
	}
	t.watching, t.seenDown, t.lastWake = false, false, time.Now()
	t.wakes++
	return true
}
