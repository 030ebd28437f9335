package partition

import (
	"context"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
)

// All in this file runs on the goroutine of a command's sender.

// Accept runs a command that a peer's router has prepared, and never passes it
// on. It does not block. Unless it refuses the command with an error, it calls
// reply exactly once, on any goroutine; reply must not block either.
//
// A command that is still queued at its deadline is withdrawn. One that is being
// decided then is answered when its outcome is known.
func (h *Host) Accept(cmd *Command, reply func(Outcome)) error {
	handler, refusal := h.catalog.handler(cmd.Ref.Kind, cmd.Name)
	if refusal == nil {
		refusal = checkIDs(cmd)
	}
	if refusal != nil {
		return refusal
	}
	if !time.Now().Before(cmd.Deadline) {
		return errNotInTime()
	}
	o, key := h.locate(cmd.Ref)
	if refusal = o.submit(&job{cmd: cmd, handler: handler, key: key, patient: true, reply: reply}); refusal != nil {
		if !refusal.Is(domain.ErrBusy) {
			return refusal
		}
		reply(Failure(refusal))
	}
	return nil
}

// waiter is where a local sender gets its reply.
type waiter struct {
	job     *job // spare, from a command that succeeded
	outcome chan Outcome
	reply   func(Outcome)
}

func newWaiter() any {
	w := &waiter{outcome: make(chan Outcome, 1)}
	w.reply = func(outcome Outcome) { w.outcome <- outcome }
	return w
}

// await decides a prepared command here, and waits until its deadline at most.
func (o *owner) await(ctx context.Context, cmd *Command, handler *handler, key key) Outcome {
	// A job is answered exactly once, and that answer is always received below,
	// so the waiter goes back empty.
	w := o.host.waiters.Get().(*waiter)
	defer o.host.waiters.Put(w)
	j := w.job
	w.job = nil
	if j == nil {
		j = new(job)
	}
	j.cmd, j.handler, j.key, j.reply = cmd, handler, key, w.reply
	if refusal := j.unpack(); refusal != nil {
		return o.host.turnAway(cmd, refusal)
	}
	if refusal := o.submit(j); refusal != nil {
		return Failure(refusal)
	}
	cmd.accept()
	outcome, answered := actor.Receive(ctx, w.outcome)
	if !answered {
		o.gate.abandon(j, errGaveUp(ctx))
		return <-w.outcome
	}
	if outcome.Err == nil {
		*j, w.job = job{}, j
	}
	return outcome
}

func (o *owner) submit(j *job) *domain.Error {
	if refusal := o.gate.admit(j); refusal != nil {
		return refusal
	}
	o.self.Tell(j)
	return nil
}
