package partition

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// All in this file runs on the goroutine of a command's sender.

// Accept runs a command that a peer's router has checked, and never passes it
// on. It does not block. Unless it refuses the command with an error, it calls
// reply exactly once, on any goroutine; reply must not block either, nor keep the outcome.
//
// A command that is still queued at its deadline is withdrawn. One that is being
// decided then is answered when its outcome is known.
func (h *Host) Accept(cmd *message.Command, reply func(*message.Outcome)) error {
	handler, refusal := h.config.Catalog.Handler(cmd.Ref.Kind, cmd.Name)
	if refusal == nil {
		refusal = cmd.CheckIDs()
	}
	if refusal != nil {
		return refusal
	}
	now := time.Now()
	if !now.Before(cmd.Deadline) {
		return message.NotInTime()
	}
	j := &owner.Job{Key: owner.KeyOf(cmd.Ref, h.keySeed), Reply: reply, Patient: true}
	j.Command, j.Handler = cmd, handler
	if refusal = h.inboxOf(cmd.Ref).submit(now, j); refusal != nil {
		if !refusal.Is(domain.ErrBusy) {
			return refusal
		}
		reply(&message.Outcome{Err: refusal})
	}
	return nil
}

func (h *Host) inboxOf(ref domain.Ref) *inbox {
	return h.inboxes[store.PartitionOf(ref, len(h.inboxes))]
}

// check completes a command where it enters the cluster, or refuses it. Go calls, sagas and both HTTP ports all pass through here.
func (h *Host) check(now time.Time, cmd *message.Command) (*aggregate.Handler, *domain.Error) {
	cmd.Complete(now, &h.ids)
	handler, refusal := h.config.Catalog.Check(cmd)
	if refusal == nil && cmd.Accepted != nil && !cmd.IsRead() {
		refusal = h.checkBody(cmd, handler)
	}
	return handler, refusal
}

// checkBody decodes a body ahead of the owner, so that a client is never told that a malformed command was accepted.
func (h *Host) checkBody(cmd *message.Command, handler *aggregate.Handler) *domain.Error {
	call := aggregate.Call{Ref: cmd.Ref, Command: cmd.Name}
	var refusal *domain.Error
	if _, why := h.watchdog.Run(func(watch *actor.Watch[aggregate.Call]) {
		if watch.Enter(call) == nil { // otherwise the owner refuses it too
			_, malformed := handler.Decode(cmd)
			watch.Leave()
			refusal = malformed
		}
	}); why != nil {
		h.log.write(owner.Log{Level: slog.LevelError, Message: "command failed", Ref: cmd.Ref, Command: cmd.Name, Err: fmt.Errorf("decoding its body %w", why)})
		return domain.ErrFailed.Withf("%s failed", call).WithCause(why)
	}
	return refusal
}

// waiter is where a local sender gets its answer.
type waiter struct {
	job    *owner.Job
	answer chan *message.Outcome
	reply  func(*message.Outcome)
}

func newWaiter() any {
	w := &waiter{job: new(owner.Job), answer: make(chan *message.Outcome, 1)}
	w.reply = func(outcome *message.Outcome) { w.answer <- outcome }
	return w
}

// decide has a checked command decided here, and waits until its deadline at most.
func (in *inbox) decide(ctx context.Context, now time.Time, cmd *message.Command, handler *aggregate.Handler, outcome *message.Outcome) {
	w := in.host.waiters.Get().(*waiter)
	j := w.job
	j.Command, j.Handler, j.Key, j.Reply = cmd, handler, owner.KeyOf(cmd.Ref, in.host.keySeed), w.reply
	if outcome.Err = in.submit(now, j); outcome.Err == nil {
		if cmd.Accepted != nil {
			cmd.Accepted()
		}
		answer, answered := async.Receive(ctx, w.answer)
		if !answered {
			in.abandon(j, ctx.Err())
			answer = <-w.answer
		}
		if *outcome = *answer; answer != &j.Outcome { // the owner may still have the job
			return
		}
	}
	*j = owner.Job{}
	in.host.waiters.Put(w)
}
