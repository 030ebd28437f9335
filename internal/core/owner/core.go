package owner

import (
	"log/slog"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Config is what a [Core] is made from.
type Config struct {
	Partition int
	// Seed must differ for each core of each node. KeySeed is that of the jobs' keys.
	Seed, KeySeed uint64
	Options       *aggregate.Options
	Watch         aggregate.Watch
	// CacheBytes is the size down to which [Core.Trim] evicts at most.
	CacheBytes int
	// PendingBytes bounds the decisions that wait for the store, since a small command can make large events.
	PendingBytes int
	// MaxReads bounds the loads and lookups under way, and MaxTail the records that a catch-up reads.
	MaxReads, MaxTail int
	// OptimisticAfter is how many creates in a row must find no aggregate, before the next ones skip their load.
	OptimisticAfter int
}

// Core is the state of one partition's owner. A turn is any calls of [Core.Submit] and [Core.Step],
// then any of [Core.Decide] and [Core.Trim], and last [Core.Ready]. Only the last three run users' code.
type Core struct {
	Config
	ids   sequence
	cache cache
	// runnable lists the entries that have a job to decide and wait for nothing. They take turns.
	runnable entryQueue
	deciding *Job // while users' code runs for it
	reads    int
	// created counts the latest loads for creates that have found no record.
	created int

	// head is how far the core knows the log. Its pending batches go on from there.
	head       store.Head
	generation uint64
	// batch has this turn's decisions, and pending those of earlier turns, oldest first.
	batch        *Batch
	pending      []*Batch
	spare        []*Batch
	pendingBytes int
	// settled counts the batches that have left pending. Batches are numbered from 1, so those up to this number have settled.
	settled uint64
	// unsettled lists the entries that cannot be read from the store before their pending decisions are there.
	unsettled []*entry
	catchUp   *CatchUp // nil unless the core is behind the log

	effects Effects
}

// Input is a [Batch], [Read] or [CatchUp] that comes back, a [Polled] head, or a [Withdrawal].
type Input interface{ applyTo(c *Core) }

// Effects is what the shell must do after a turn. It is valid until the next.
type Effects struct {
	// Batch, if not nil, goes to the commit queue.
	Batch *Batch
	// Finished are the jobs whose outcomes need no word from the store.
	Finished []*Job
	// Reads and CatchUp are for the shell to fill in from the store, and to give back.
	Reads   []*Read
	CatchUp *CatchUp
	Logs    []Log
	// Waiting says that the core cannot go on before a batch comes back. Otherwise a stored batch can wait for the next turn.
	Waiting bool
}

// Log is a line about one aggregate for the node's log. The same message may come many times a second.
type Log struct {
	Level   slog.Level
	Message string
	Ref     domain.Ref
	Command string
	Err     error
}

// New returns a core that knows no aggregate yet. The head need not be the latest.
func New(config Config, head store.Head) *Core {
	c := &Core{Config: config, ids: sequence(config.Seed), cache: newCache(config.CacheBytes)}
	c.batch = &Batch{}
	c.beginGeneration(head)
	return c
}

// Submit queues an admitted job behind the others of its aggregate.
func (c *Core) Submit(j *Job) {
	j.entry = c.cache.entryFor(j)
	j.entry.waiting.push(j)
	c.wake(j.entry)
}

// Step takes an input.
func (c *Core) Step(input Input) { input.applyTo(c) }

// Decide takes the next job one step further, and reports whether there was one.
func (c *Core) Decide(now time.Time) bool {
	if c.runnable.empty() || c.isPaused() {
		return false
	}
	e := c.runnable.pop()
	if j := e.next(); j != nil && c.prepare(e, j) {
		c.decide(e, now)
	}
	c.wake(e)
	return true
}

func (c *Core) isPaused() bool { return c.catchUp != nil || c.pendingBytes > c.PendingBytes }

// Ready ends a turn.
func (c *Core) Ready() Effects {
	c.verify()
	effects := c.effects
	c.effects = Effects{Finished: effects.Finished[:0]}
	effects.Batch, effects.CatchUp = c.seal(), c.startCatchUp()
	effects.Waiting = len(c.pending) > 0 && (c.isPaused() || len(c.unsettled) > 0)
	return effects
}

// HasWork reports whether another turn would decide something, with no further input.
func (c *Core) HasWork() bool { return !c.runnable.empty() && !c.isPaused() }

// wake is called whenever an entry has changed. It lets the entry run if it can, and counts its size.
func (c *Core) wake(e *entry) {
	if !e.waiting.empty() && !e.isBlocked() && !e.runnable {
		c.runnable.push(e)
	}
	c.cache.update(e, c.settled)
}

// fail finishes a job that has left its entry's queue, unless it was withdrawn.
func (c *Core) fail(j *Job, err *domain.Error) {
	if j.claim() {
		c.finish(j, err)
	}
}

func (c *Core) finish(j *Job, err *domain.Error) {
	j.Outcome = message.Outcome{Err: err}
	c.effects.Finished = append(c.effects.Finished, j)
}

func (c *Core) failWaiting(e *entry, err *domain.Error) {
	for !e.waiting.empty() {
		c.fail(e.waiting.pop(), err)
	}
}

func (c *Core) log(level slog.Level, text string, ref domain.Ref, command string, err error) {
	if err != nil {
		c.effects.Logs = append(c.effects.Logs, Log{level, text, ref, command, err})
	}
}

// Withdrawal has the core let go of an aggregate's withdrawn jobs, even while that waits for the store.
type Withdrawal Key

func (w Withdrawal) applyTo(c *Core) {
	if e := c.cache.entries[Key(w)]; e != nil {
		e.waiting.keep(func(j *Job) bool { return !j.IsWithdrawn() })
		c.wake(e)
	}
}

// sequence yields numbers that no sequence with another start is likely to yield. It is SplitMix64.
type sequence uint64

func (s *sequence) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	n := uint64(*s)
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}
