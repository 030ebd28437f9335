package owner

import (
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

var errChanged = errors.New("its state may have changed other than by its events, so its latest commands are decided again")

// prepare reports whether an entry has all that its next job needs. If not, it starts the load or the lookup.
func (c *Core) prepare(e *entry, j *Job) bool {
	if e.instance.HasOldMarks() && !e.instance.Unverified() {
		e.unload()
	}
	if !e.instance.Loaded() && !c.unshelve(e, j.Handler.Type) {
		c.load(e, j.Handler.Type)
		return false
	}
	if len(e.missed) > 0 && !c.foldMissed(e) {
		return false
	}
	if e.needsLookup(j) {
		c.lookUp(e)
		return false
	}
	return true
}

// foldMissed applies other writers' records to an instance. A waiting job whose request id is among them
// gets that record, since its own lookup may be older.
func (c *Core) foldMissed(e *entry) bool {
	decided := make(map[string]*store.Record, len(e.missed))
	for i := range e.missed {
		if err := e.instance.Fold(&e.missed[i], c.Watch); err != nil {
			e.unload() // a load says why, if it fails too
			return false
		}
		decided[e.missed[i].RequestID] = &e.missed[i]
	}
	for j := range e.waiting.all {
		if first := decided[j.Command.RequestID]; first != nil {
			j.First, j.lookedUp = first, true
		}
	}
	e.missed = nil
	return true
}

func callOf(j *Job) aggregate.Call {
	return aggregate.Call{Ref: j.Command.Ref, Command: j.Command.Name}
}

// decide adds the decision of an entry's first job to this turn's batch.
func (c *Core) decide(e *entry, now time.Time) {
	j := e.waiting.pop()
	if !j.claim() {
		return
	}
	if now.After(j.Command.Deadline) {
		c.finish(j, message.NotInTime())
		return
	}
	c.deciding, j.Last = j, e.waiting.empty()
	stillRuns := c.Watch.Enter(callOf(j))
	if stillRuns == nil {
		e.instance.Decide(&j.Decision, now, c.Options)
		c.Watch.Leave()
	}
	if c.deciding = nil; stillRuns != nil {
		c.finish(j, domain.ErrFailed.Withf("%s %v", callOf(j), stillRuns))
		return
	}
	c.log(slog.LevelError, "command failed", e.ref, j.Command.Name, j.Failure)
	c.log(slog.LevelError, "an apply function is not deterministic", e.ref, "", j.Mistake)
	c.log(slog.LevelWarn, "an aggregate gets no snapshot, and is replayed whole", e.ref, "", j.NoSnapshot)
	if j.Condition == aggregate.Unconditional {
		c.finish(j, j.Outcome.Err)
		return
	}
	if c.addToBatch(j); j.Spoiled {
		c.discard(e)
	}
}

// verify sees that no decide function has changed a state in this turn, before any outcome leaves.
func (c *Core) verify() {
	for _, e := range c.batch.entries {
		if !e.instance.Unverified() {
			continue
		}
		intact := false
		if c.withState(e, func() { intact = e.instance.Verify() }); !intact {
			c.discard(e)
		}
		c.wake(e)
	}
}

// discard unloads an instance that is wrong. Its decisions in this turn that are not verified yet are made
// again on a fresh one, each verified by itself, so that only a command that is at fault fails.
func (c *Core) discard(e *entry) {
	unverified := e.instance.Unverified()
	if e.unload(); !unverified {
		return
	}
	c.log(slog.LevelError, "an aggregate is loaded again", e.ref, "", errChanged)
	var redone []*Job
	c.batch.jobs = slices.DeleteFunc(c.batch.jobs, func(j *Job) bool {
		isRedone := j.entry == e && (!j.Suspect || redone != nil) // a later decision rests on the earlier ones
		if isRedone {
			redone = append(redone, j)
		}
		return isRedone
	})
	for _, j := range slices.Backward(redone) {
		c.batch.bytes, c.pendingBytes, j.Suspect = c.batch.bytes-j.Size(), c.pendingBytes-j.Size(), true
		j.requeue()
		e.waiting.pushFront(j)
	}
}
