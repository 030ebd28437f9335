package core

import (
	"encoding/binary"
	"log/slog"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// Config is what a [Core] is made from.
type Config struct {
	// Node is the node's address in its cluster, or empty if it is alone.
	Node string
	// Seed must differ for each start of each node. Stamps and jitter derive from it.
	Seed       uint64
	Partitions int
	// Policy is the node's own, with no zero field.
	Policy spec.Policy
	Sizes  Sizes
	// Filter holds the subscriptions, which are enrolled in the store. The core replaces it when the declarations change.
	Filter *Filter
}

// Assignment says what a node is to run.
type Assignment interface {
	// Owns reports whether it runs a partition's sagas and timers.
	Owns(partition int) bool
	// Self is the node's address, and Candidates ranks those of all members for a projection.
	Self() string
	Candidates(projection string) []string
	// Build returns the id of a member's declarations.
	Build(node string) string
	// Reaches reports whether another node is alive, as far as this one knows.
	Reaches(node string) bool
}

// Core is the state of one node's subscriptions. It runs nothing until [Core.Assign].
// Its methods take the current time, and are not safe for concurrent use.
type Core struct {
	config     Config
	started    time.Time
	now        time.Time
	stamps     uint64
	assignment Assignment
	stopping   bool

	alarms  alarms
	saveAll *alarm
	// effects are those for the next Ready, and returned those of the last.
	effects, returned []Effect

	logs        []logCache
	sagas       sagas
	projections projections
	audit       audit
	redeclaring redeclaring
}

// New returns the core of a node that has just enrolled its subscriptions.
func New(now time.Time, config Config) *Core {
	c := &Core{config: config, started: now, now: now, alarms: newAlarms(), logs: make([]logCache, config.Partitions)}
	for i := range c.logs {
		c.logs[i].limit = config.Sizes.CacheBytes
	}
	c.saveAll = c.alarms.new(func() {
		c.sagas.saveChanged()
		c.projections.saveChanged()
	})
	c.sagas.init(c)
	c.projections.init(c)
	return c
}

// Filter returns the one for the latest declarations that the core has read. The shell makes its segments with that.
func (c *Core) Filter() *Filter { return c.config.Filter }

// Assign makes the node run what it is assigned, and hand over the rest.
func (c *Core) Assign(now time.Time, assignment Assignment) {
	c.now, c.assignment = now, assignment
	c.sagas.assign()
	c.projections.assign()
}

// Stop hands over everything. Running handlers get the stop timeout.
func (c *Core) Stop(now time.Time) {
	c.stopping = true
	c.Assign(now, c.assignment)
}

// Stopped reports whether everything is handed over after [Core.Stop].
func (c *Core) Stopped() bool { return c.stopping && c.sagas.idle() && c.projections.idle() }

// Appended takes in records that this node has appended. They only save it from reading them back.
func (c *Core) Appended(now time.Time, segment *Segment) {
	c.now = now
	current := segment.filter == c.config.Filter
	if current {
		c.logs[segment.Partition].add(segment)
	}
	c.sagas.grown(segment.Partition, segment.End)
	if segment.projected || !current {
		c.projections.grown()
	}
	c.trim(segment.Partition)
}

// Grown says that the logs may have records that this node has not seen, as when a peer says so.
func (c *Core) Grown(now time.Time) {
	c.now = now
	c.projections.grown()
}

// Polled takes in the heads of all logs, which the shell reads at intervals. That is how the
// core learns of other nodes' records, of operators' changes, and of what the store has lost.
func (c *Core) Polled(now time.Time, heads []store.Head) {
	c.now = now
	c.sagas.polled(heads)
	c.projections.polled(heads)
	c.Audit(now)
}

// Done takes back a [Call], an [Attempt], a [Project] or a [Probe], with its results filled in.
func (c *Core) Done(now time.Time, effect Effect) {
	c.now = now
	effect.done()
}

// Ready does what is due, and returns the effects to carry out, in no particular order.
// The slice is valid until the next call.
func (c *Core) Ready(now time.Time) []Effect {
	c.now = now
	for c.alarms.ring(now); ; c.alarms.ring(now) {
		c.sagas.step()
		c.projections.step()
		if next := c.Deadline(); (next.IsZero() || next.After(now)) && c.sagas.settled() && c.projections.settled() {
			clear(c.returned)
			c.effects, c.returned = c.returned[:0], c.effects
			return c.returned
		}
	}
}

// Deadline returns when [Core.Ready] must be called at the latest, or zero if nothing is due.
func (c *Core) Deadline() time.Time { return c.alarms.next() }

// saveLater has all progress that has changed saved together, at the next interval.
func (c *Core) saveLater() { c.saveAll.ringBy(c.now.Add(c.config.Policy.SaveInterval)) }

// trim drops a partition's cached segments that every reader has passed.
func (c *Core) trim(partition int) {
	c.logs[partition].dropThrough(min(c.sagas.position(partition), c.projections.position(partition)))
}

// stamp returns a number that no other call, on any node, is likely to return.
func (c *Core) stamp() uint64 {
	c.stamps++
	return xxh3.HashSeed(binary.LittleEndian.AppendUint64(nil, c.stamps), c.config.Seed)
}

func (c *Core) enrolment() progress.Enrolment {
	return progress.Enrolment{Stamp: c.stamp(), Since: c.started}
}

func (c *Core) log(level slog.Level, message, subscription string, attributes ...any) {
	c.emit(&Log{Level: level, Message: message, Subscription: subscription, Attributes: attributes})
}

func (c *Core) emit(effect Effect) { c.effects = append(c.effects, effect) }

// call emits a call to the store, and runs then when it is done.
func (c *Core) call(call Call, then func()) {
	call.await(then)
	c.emit(call)
}
