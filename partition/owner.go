package partition

import (
	"errors"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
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
	stalled    []*resident   // blocked until the catch-up ends
	unreturned map[call]bool // the decisions that were given up on, and still run
}

// Deliver puts the job at the end of its aggregate's queue.
func (j *job) Deliver(o *owner) {
	r := o.cache.admit(j)
	r.waiting.push(j)
	o.advance(r)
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
	now := time.Now()
	if now.After(j.cmd.Deadline) {
		o.refuse(j, errNotInTime())
		return
	}
	if o.stillRuns(j) {
		o.refuse(j, errStillRuns(j.cmd))
		return
	}
	d, m := decision{job: j, resident: r}, r.image
	var refusal *domain.Error
	var err error
	attended := o.attend(j, func() {
		if refusal = j.unpack(); refusal != nil {
			return
		}
		if err = d.decide(m, now); d.basis == recorded && m.snapshotDue(o.host.snapshotInterval) {
			d.snapshot = o.host.snapshot(j.cmd.Ref, m)
		}
	})
	switch {
	case !attended:
		return
	case refusal != nil:
		o.gate.finish(j, Failure(refusal))
		return
	case err == nil:
	case errors.Is(err, errMeddled):
		o.host.logMistake(r.ref, "an aggregate is loaded again", err)
		r.unload()
		j.reset()
		r.waiting.pushFront(j)
		return
	default:
		o.host.logFailure(j.cmd, err)
		if errors.Is(err, errSpoiled) {
			r.unload()
		}
	}
	if d.trial != nil {
		o.host.try(r.ref, d.trial)
	}
	o.host.backlog.add(&d)
	r.decided = o.lane.push(d)
}

// claim moves a job that has left its queue to a phase, unless it was withdrawn.
func (o *owner) claim(j *job, phase int32) bool {
	if j.move(queued, phase) {
		return true
	}
	o.gate.discard(j)
	return false
}

// refuse answers a job that has left its queue, without deciding it.
func (o *owner) refuse(j *job, err *domain.Error) {
	if o.claim(j, claimed) {
		o.gate.finish(j, Failure(err))
	}
}

// failWaiting answers all of the resident's waiting jobs with err.
func (o *owner) failWaiting(r *resident, err *domain.Error) {
	for !r.waiting.empty() {
		o.refuse(r.waiting.pop(), err)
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
