package partition

import (
	"errors"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// owner is the actor of one partition. Its mailbox serializes the partition's
// commands, and it never blocks: what needs the store goes to the loader or the
// lane, and the aggregate concerned waits, in order, while the others go on.
//
// It decides ahead: an image already holds the decisions that are still in the
// lane. That is safe because of three rules.
//
//   - Every image, shelved or not, is the fold of its aggregate's records up to the lane's head,
//     followed by its decisions in the lane. One that was loaded from beyond
//     that head waits until the head has caught up.
//   - An outcome leaves only through the lane, which has the store check that
//     no other writer touched the aggregate since that head.
//   - The head moves past another writer's records only in [owner.caughtUp],
//     which voids whatever they touch.
type owner struct {
	host      *Host
	partition int
	self      *actor.Ref[owner]
	gate      *gate
	lane      *lane

	// The rest is the actor's alone.
	cache      *cache
	catchingUp bool
	stalled    []*resident // blocked until the catch-up ends
}

// advance decides the resident's waiting jobs for as long as nothing is missing.
func (o *owner) advance(r *resident) {
	for !r.waiting.empty() {
		next := r.waiting.first
		if next.phase.Load() == withdrawn {
			o.gate.discard(r.waiting.pop())
			continue
		}
		if r.blocked {
			break
		}
		switch {
		case o.catchingUp:
			r.blocked = true
			o.stalled = append(o.stalled, r)
		case !r.loaded() || r.needsLookup(next):
			o.fetch(r)
		case r.image.position > o.lane.position.Load(), o.host.backlog.full():
			o.barrier(r)
		default:
			o.run(r, r.waiting.pop())
		}
	}
	o.cache.update(r, o.lane.settled.Load())
}

// withdrew lets go of a withdrawn job without waiting for its resident to be
// unblocked. Any goroutine may call it.
func (o *owner) withdrew(aggregate key) {
	o.self.Do(func(o *owner) {
		if r := o.cache.byKey[aggregate]; r != nil {
			o.advance(r)
		}
	})
}

func (o *owner) unblock(r *resident) {
	r.blocked = false
	o.advance(r)
}

// run decides one job and hands the decision to the lane.
func (o *owner) run(r *resident, j *job) {
	if !o.claim(j) {
		return
	}
	now := time.Now()
	if now.After(j.cmd.Deadline) {
		o.gate.finish(j, Failure(errNotInTime()))
		return
	}
	if refusal := j.unpack(); refusal != nil {
		o.gate.finish(j, Failure(refusal))
		return
	}
	d := decision{job: j, resident: r}
	if err := d.decide(&r.image, now); err != nil {
		r.kind.failed.Do(func() {
			o.host.logger.Error("command failed", "aggregate", r.ref, "command", j.cmd.Name, "error", Explain(err))
		})
		if errors.Is(err, errSpoiled) {
			r.unload()
		}
	}
	if d.basis == recorded && r.image.snapshotDue(o.host.snapshotInterval) {
		d.snapshot = o.snapshot(r)
	}
	o.host.backlog.add(&d)
	r.decided = o.lane.push(d)
}

func (o *owner) snapshot(r *resident) *store.Snapshot {
	snapshot, err := r.image.snapshot()
	if err != nil {
		r.kind.noSnapshot.Do(func() {
			o.host.logger.Warn("an aggregate gets no snapshot, and is replayed whole", "aggregate", r.ref, "error", err)
		})
	}
	return snapshot
}

// claim takes a job that has left its queue, unless it was withdrawn.
func (o *owner) claim(j *job) bool {
	if j.claim() {
		return true
	}
	o.gate.discard(j)
	return false
}

// failWaiting answers all of the resident's waiting jobs with err.
func (o *owner) failWaiting(r *resident, err *domain.Error) {
	for !r.waiting.empty() {
		if j := r.waiting.pop(); o.claim(j) {
			o.gate.finish(j, Failure(err))
		}
	}
}

// barrier blocks the resident until all that is in the lane is settled and the
// lane has compared its head with the store's.
func (o *owner) barrier(r *resident) {
	r.blocked = true
	o.lane.push(decision{resident: r})
}

func (o *owner) passedBarrier(r *resident) {
	if !o.catchingUp && r.loaded() && r.image.position > o.lane.position.Load() {
		r.unload() // it was loaded from a part of the log that the store has lost
	}
	o.unblock(r)
}
