package wait

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// progressInterval is how often a wait looks up its chain in the store, in case no
// signal comes: the command may be a duplicate, or a signal lost. A duplicate looks at once.
const progressInterval = 500 * time.Millisecond

// follower is one client's wait.
type follower struct {
	waits    *Waits
	cmd      *message.Command
	hops     []domain.Hop // those not yet reached
	listener Listener
	last     message.Outcome // of the last hop reached
	box      *inbox          // nil if the command reaches all hops by itself
	stored   recall
}

// run takes the command through its own hops, and then follows its commit.
func (f *follower) run(ctx context.Context) message.Outcome {
	ctx, cancel := context.WithDeadline(ctx, f.cmd.Deadline)
	defer cancel()
	defer context.AfterFunc(f.waits.tasks.Context(), cancel)()
	if _, rest := split(f.hops); len(rest) > 0 {
		defer f.waits.inboxes.Delete(f.attach())
	}

	await, accepted := f.send(ctx)
	if accepted && f.accept() {
		return f.last
	}
	if f.last = await(); f.last.Err != nil {
		return f.last
	}
	for isOwn(f.hops[0]) {
		if f.reach(at(f.last, f.hops[0])) {
			return f.last
		}
	}
	if f.last.Position == 0 {
		return f.endEarly() // there is no commit to handle
	}
	return f.followSagas(ctx)
}

// attach makes the command carry the wait, and returns the wait's id.
func (f *follower) attach() string {
	config := f.waits.config
	var origin domain.Origin
	if f.cmd.Origin != nil {
		origin = *f.cmd.Origin
	}
	origin.Wait = &domain.Wait{
		ID: rand.Text(), Node: f.waits.node, Address: config.Address, Service: config.Service,
		Remaining: f.hops, Deadline: f.cmd.Deadline.UnixMilli(),
	}
	f.cmd.Origin, f.box = &origin, newInbox()
	f.waits.inboxes.Store(origin.Wait.ID, f.box)
	return origin.Wait.ID
}

// accept records that the command was admitted, and reports whether the wait ends there.
func (f *follower) accept() (ended bool) {
	if f.listener != nil {
		f.listener.Accepted()
	}
	return f.hops[0].Stage == domain.StageAccepted && f.reach(at(f.cmd.EndsWith(nil), f.hops[0]))
}

// reach records that the next hop was reached, and reports whether the wait ends there.
func (f *follower) reach(outcome message.Outcome) (ended bool) {
	f.last, f.hops = outcome, f.hops[1:]
	if outcome.Err != nil || len(outcome.Pending) > 0 || len(f.hops) == 0 {
		return true
	}
	if f.listener != nil {
		f.listener.Reached(outcome)
	}
	return false
}

// endEarly ends the wait at the last hop that it reached.
func (f *follower) endEarly() message.Outcome {
	f.last.Pending = f.hops
	return f.last
}

// followSagas waits for the hops after the command's own. It accepts only outcomes of the command itself or, after
// a saga's hop, of the commands that the saga called.
func (f *follower) followSagas(ctx context.Context) message.Outcome {
	committed, commandIDs := f.last, []string{f.cmd.ID}
	lookups := time.NewTicker(progressInterval)
	defer lookups.Stop()
	f.stored = recall{subscriptions: f.waits.subscriptions, box: f.box, root: committed}
	if f.stored.follow(committed, f.hops); committed.Duplicate {
		f.stored.advance(ctx)
	}
	for {
		outcome, missing := f.next(ctx, commandIDs, lookups.C)
		outcome.Reply = committed.Reply // the reply to a saga's call is for the saga alone
		switch {
		case f.stored.noCommit:
			return f.endEarly()
		case missing != nil:
			// The outcome names the client's own command, since that is what it can repeat.
			committed.Hop, committed.Err = f.last.Hop, missing
			return committed
		case outcome.Ref.Tenant != f.cmd.Ref.Tenant:
			return f.endEarly() // a saga may call another tenant, but the client may not see the outcome
		case f.hides(outcome):
			return f.endEarly()
		case f.reach(f.redact(outcome)):
			return f.last
		case !isOwn(outcome.Hop):
			commandIDs = outcome.Derived
		}
	}
}

// next waits for an outcome by which one of the given commands reached the next hop, or says why there is none.
func (f *follower) next(ctx context.Context, commandIDs []string, lookups <-chan time.Time) (_ message.Outcome, missing *domain.Error) {
	for {
		if outcome, found := f.box.find(f.hops[0], commandIDs); found {
			return outcome, nil
		}
		if f.stored.exhausted() {
			return message.Outcome{}, domain.ErrChainUnknown.Withf("the command committed before, and this service has no record of how its chain went on")
		}
		select {
		case <-f.box.arrived:
		case <-lookups:
			f.stored.advance(ctx)
		case <-ctx.Done():
			return message.Outcome{}, domain.ErrWaitTimeout.Withf("the command committed, but the wait ended before its last hop").WithCause(ctx.Err())
		}
	}
}
