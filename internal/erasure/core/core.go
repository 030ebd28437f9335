package core

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/store"
)

const (
	// maxTurns is how many turns a batch gets in one round, so that a long history holds up no other.
	maxTurns = 16
	// maxReady bounds the jobs that share a purge.
	maxReady = 16384
)

// Config is what a [Core] is made from.
type Config struct {
	// Seed must differ for each start of each node.
	Seed       uint64
	Partitions int
	// Interval is the pause after a round in which no job has moved.
	Interval time.Duration
	// Batch is how many jobs are taken at a time, and Page how many records they read together in one turn.
	Batch, Page int
}

// Step is the next thing to do. It has either Perform or Deletions.
type Step struct {
	// Name says what it does, for logs and traces.
	Name string
	// Perform needs only the store. Slow says that it has no time limit.
	Perform func(context.Context, store.Store) error
	Slow    bool
	// Deletions are for the shell to send.
	Deletions []Deletion

	then func() *Step
}

// Deletion is the command that deletes an aggregate of a tenant. Err is its result.
type Deletion struct {
	Ref domain.Ref
	Err *domain.Error
}

// Core is the state of one node's scrubber. Its methods take the current time, and are not safe for concurrent use.
type Core struct {
	Config
	now     time.Time
	stamps  uint64
	members []string
	// step is nil between rounds. The next round is due then, and no purge may begin before purgeDue.
	step          *Step
	due, purgeDue time.Time

	// The declarations and the control cells are as last read.
	ledger   *declarations.Ledger
	revision []byte
	// marks is a hash of all marks in the ledger.
	marks   uint64
	control control

	// In this round: whether a job has moved, whether one needs the next barrier, and those that wait for a purge.
	moved, needsBarrier bool
	ready               []*task
}

// New returns a core whose first round is due.
func New(config Config) *Core { return &Core{Config: config} }

// Runs reports whether a node is the one to run the scrubber: the first of the candidates that has the newest build.
func Runs(self string, candidates []string, buildOf func(node string) string, ledger *declarations.Ledger) bool {
	newer := func(a, b string) int { return ledger.Number(buildOf(a)) - ledger.Number(buildOf(b)) }
	return len(candidates) > 0 && slices.MaxFunc(candidates, newer) == self
}

// Next returns the step to carry out, or nil if none is due. Members are the nodes that are alive, as far as this one knows.
func (c *Core) Next(now time.Time, members []string) *Step {
	if c.now, c.members = now, members; c.step == nil && !now.Before(c.due) {
		c.step = c.list("")
	}
	return c.step
}

// Done takes the result of the step. After an error it begins a new round, in a while.
func (c *Core) Done(now time.Time, err error) {
	if c.now = now; err == nil {
		c.step = c.step.then()
	} else {
		c.step, c.moved = nil, false
	}
	if c.step != nil {
		return
	}
	if c.due = now; !c.moved {
		c.due = now.Add(c.Interval)
	}
	c.moved, c.needsBarrier, c.ready = false, false, nil
}

// Deadline returns when the next round is due.
func (c *Core) Deadline() time.Time { return c.due }

func (c *Core) stamp() uint64 {
	c.stamps++
	return xxh3.HashSeed(binary.LittleEndian.AppendUint64(nil, c.stamps), c.Seed)
}

// list reads the next batch of the round.
func (c *Core) list(after string) *Step {
	b := &batch{Core: c, after: after}
	return &Step{Name: "read the erasures", Perform: b.load, then: func() *Step { return c.turn(b) }}
}

// turn gives each job of a batch one piece of work, and stores what has come of that.
func (c *Core) turn(b *batch) *Step {
	if b.turns++; b.turns <= maxTurns && b.begin() {
		return b.work(0)
	}
	if !b.last {
		return c.list(b.after)
	}
	return c.raise()
}

// raise raises the barrier, if a job waits for the next.
func (c *Core) raise() *Step {
	if !c.needsBarrier {
		return c.purge()
	}
	swap := c.control.raise(c.stamp(), c.members)
	return &Step{Name: "raise the barrier", then: c.purge, Perform: func(ctx context.Context, in store.Store) error {
		return unlessRaced(store.SwapOne(ctx, in, swap))
	}}
}

// purge completes the jobs that are ready. It then rests for as long as it has taken, and further jobs gather.
func (c *Core) purge() *Step {
	began := c.now
	if len(c.ready) == 0 || began.Before(c.purgeDue) {
		return c.reopen()
	}
	return &Step{Name: "purge the store", Slow: true, Perform: func(ctx context.Context, in store.Store) error { return in.Purge(ctx) }, then: func() *Step {
		c.purgeDue = c.now.Add(c.now.Sub(began))
		return c.complete()
	}}
}

func (c *Core) complete() *Step {
	if len(c.ready) == 0 {
		return c.reopen()
	}
	b := &batch{Core: c, tasks: c.ready[:min(len(c.ready), c.Batch)]}
	c.ready = c.ready[len(b.tasks):]
	for _, t := range b.tasks {
		t.proceed()
		t.Completed = c.now.UnixMilli()
	}
	return &Step{Name: "complete the erasures", Perform: b.save, then: c.complete}
}

// reopen goes on with giving a notice to each aggregate that was forgotten before a field was marked.
func (c *Core) reopen() *Step {
	if c.control.reopened == (reopened{Marks: c.marks}) {
		return nil
	}
	c.moved = true
	return &Step{Name: "apply new marks", Perform: c.reopenPage, then: func() *Step { return nil }}
}

// unlessRaced drops the error of a swap that another scrubber has made needless.
func unlessRaced(err error) error {
	if errors.Is(err, store.ErrConflict) {
		return nil
	}
	return err
}
