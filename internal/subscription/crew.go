package subscription

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/store"
)

// loggedParkings is how many of a subscription are logged before that is paced.
const loggedParkings = 100

// consumer is a subscription with what its commits are for.
type consumer struct {
	*subscription
	// A saga's or a timer's attempts run one by one, each on a goroutine of its
	// own. A projection's run in batches, in its projector.
	attempt   func(ctx context.Context, commit *store.Record, afresh generations) error
	projector *projector
	// deferred says that a commit is handled when its timers are due, instead of when it is read.
	deferred bool

	runners []*runner // by partition
	// These pace the log, since one cause hits all partitions, or thousands of aggregates.
	outages, overruns, parkings, stalls rate.Sometimes
}

// isServed is false for an edition of a projection whose rows nobody reads.
func (c *consumer) isServed() bool {
	return c.projector == nil || c.projector.view.served() == c.edition
}

// crew is the consumers that an engine runs. Editions of projections come and go.
type crew struct {
	members atomic.Pointer[[]*consumer] // replaced, never changed

	mu     sync.Mutex // held to replace members, and guards the rest
	owns   func(partition int) bool
	closed bool
}

func (c *crew) consumers() []*consumer {
	if members := c.members.Load(); members != nil {
		return *members
	}
	return nil
}

func (c *crew) eachRunner(yield func(*runner) bool) {
	for _, member := range c.consumers() {
		for _, r := range member.runners {
			if !yield(r) {
				return
			}
		}
	}
}

// hire starts a consumer that is enrolled, unless the engine is stopping.
func (e *Engine) hire(c *consumer) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	if c.projector != nil {
		c.projector.parts = actor.NewBatcher(1, maxParts, c.projector.project)
	}
	c.outages.Interval, c.overruns.Interval, c.parkings.Interval, c.parkings.First = time.Second, time.Second, time.Second, loggedParkings
	c.stalls.Interval = time.Second
	for partition := range e.partitions {
		c.runners = append(c.runners, newRunner(e, c, partition))
	}
	e.members.Store(new(append(slices.Clone(e.consumers()), c)))
	if e.owns != nil {
		c.own(e.owns)
	}
}

// dismiss ends a projection's consumer at once.
func (e *Engine) dismiss(c *consumer) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	e.members.Store(new(slices.DeleteFunc(slices.Clone(e.consumers()), func(other *consumer) bool { return other == c })))
	for _, r := range c.runners {
		r.self.Do((*runner).abort)
	}
	e.tasks.Go(func(context.Context) { <-c.projector.parts.Close() })
}

// Own makes the engine run in the partitions that owns picks, and wind down in the others.
func (e *Engine) Own(owns func(partition int) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.owns = owns
	for _, c := range e.consumers() {
		c.own(owns)
	}
}

func (c *consumer) own(owns func(partition int) bool) {
	for partition, r := range c.runners {
		owned := owns(partition)
		r.self.Do(func(r *runner) { r.own(owned) })
	}
}

// close keeps the members as they are from now on.
func (c *crew) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
}
