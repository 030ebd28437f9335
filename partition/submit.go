package partition

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Everything in this file runs on the goroutine of a command's sender.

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
	w := h.waiterFor(cmd, handler)
	w.peer, w.job.Patient = reply, true
	if refusal = h.inboxOf(cmd.Ref).submit(now, &w.job); refusal != nil {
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
	if refusal == nil && !cmd.IsRead() && (cmd.Accepted != nil || handler.HasRules()) {
		refusal = h.checkBody(cmd, handler)
	}
	return handler, refusal
}

// checkBody decodes and validates a body ahead of the owner. So a client is never told that a malformed
// command was accepted, and validation takes none of the owner's time.
func (h *Host) checkBody(cmd *message.Command, handler *aggregate.Handler) *domain.Error {
	call := aggregate.Call{Ref: cmd.Ref, Command: cmd.Name}
	var refusal *domain.Error
	if _, why := h.watchdog.Run(func(watch *actor.Watch[aggregate.Call]) {
		if watch.Enter(call) == nil { // otherwise the owner refuses it too
			malformed := handler.Validate(cmd)
			watch.Leave()
			refusal, cmd.Validated = malformed, malformed == nil
		}
	}); why != nil {
		h.log.write(owner.Log{Level: slog.LevelError, Message: "command failed", Ref: cmd.Ref, Command: cmd.Name, Err: fmt.Errorf("decoding its body %w", why)})
		return domain.ErrFailed.Withf("%s failed", call).WithCause(why)
	}
	if refusal != nil && refusal.Is(domain.ErrFailed) {
		h.log.write(owner.Log{Level: slog.LevelError, Message: "command failed", Ref: cmd.Ref, Command: cmd.Name, Err: refusal.Unwrap()})
	}
	return refusal
}

// waiter is a job with the way back to its sender: a function for a peer, and otherwise a Go channel. Waiters are pooled.
type waiter struct {
	job    owner.Job
	pool   *sync.Pool
	peer   func(*message.Outcome)
	answer chan *message.Outcome
}

func (h *Host) waiterFor(cmd *message.Command, handler *aggregate.Handler) *waiter {
	w, pooled := h.waiters.Get().(*waiter)
	if !pooled {
		w = &waiter{pool: &h.waiters, answer: make(chan *message.Outcome, 1)}
		w.job.Reply = w.reply
	}
	w.job.Command, w.job.Handler, w.job.Key = cmd, handler, owner.KeyOf(cmd.Ref, h.keySeed)
	return w
}

func (w *waiter) reply(answer *message.Outcome) {
	if w.peer == nil {
		w.answer <- answer
		return
	}
	w.peer(answer)
	w.release(answer)
}

// release pools a waiter, unless its answer shows that the owner may still have the job.
func (w *waiter) release(answer *message.Outcome) {
	if answer == &w.job.Outcome {
		w.job, w.peer = owner.Job{Reply: w.job.Reply}, nil
		w.pool.Put(w)
	}
}

// decide has a checked command decided here, and waits until its deadline at most.
func (in *inbox) decide(ctx context.Context, now time.Time, cmd *message.Command, handler *aggregate.Handler, outcome *message.Outcome) {
	w := in.host.waiterFor(cmd, handler)
	if outcome.Err = in.submit(now, &w.job); outcome.Err != nil {
		w.release(&w.job.Outcome) // no owner has seen it
		return
	}
	if cmd.Accepted != nil {
		cmd.Accepted()
	}
	answer, answered := async.Receive(ctx, w.answer)
	if !answered {
		in.abandon(&w.job, ctx.Err())
		answer = <-w.answer
	}
	*outcome = *answer
	w.release(answer)
}
