package wait

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/troupe/troupe/internal/message"

	"github.com/troupe/troupe/domain"
)

// progressInterval is how often a wait looks up the stored progress of its
// first saga, in case no signal comes: the command may be a duplicate, or the
// signal lost. A duplicate looks at once.
const progressInterval = 500 * time.Millisecond

// follower is one client's wait.
type follower struct {
	waits    *Waits
	cmd      *message.Command
	hops     []domain.Hop // those not yet reached
	listener Listener
	last     message.Outcome // of the last hop reached
	box      *inbox          // nil if the command reaches all hops by itself
	// overdue says that the first saga's signal should have come by now.
	overdue bool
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
	return f.followSagas(ctx, f.last.Position)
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

// accept notes that the command was admitted, and reports whether the wait ends there.
func (f *follower) accept() (ended bool) {
	if f.listener != nil {
		f.listener.Accepted()
	}
	return f.hops[0].Stage == domain.StageAccepted && f.reach(at(f.cmd.EndsWith(nil), f.hops[0]))
}

// reach notes the next hop, and reports whether the wait ends there.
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

// followSagas waits for the hops after the command's own. An outcome counts only
// if it is about the command itself or, after a saga's hop, one that it called.
func (f *follower) followSagas(ctx context.Context, position uint64) message.Outcome {
	committed, commandIDs := f.last, []string{f.cmd.ID}
	lookups := time.NewTicker(progressInterval)
	defer lookups.Stop()
	if f.overdue = committed.Duplicate; f.overdue {
		f.lookUp(ctx, position)
	}
	for {
		outcome, found := f.next(ctx, commandIDs, lookups.C, position)
		switch {
		case !found:
			// The outcome names the client's own command, since that is what it can repeat.
			committed.Hop = f.last.Hop
			committed.Err = domain.ErrWaitTimeout.Withf("the command committed, but the wait ended before its last hop").WithCause(ctx.Err())
			return committed
		case outcome.Ref.Tenant != f.cmd.Ref.Tenant:
			return f.endEarly() // a saga may call another tenant, but the client may not see what came of it
		case f.reach(outcome):
			return f.last
		case !isOwn(outcome.Hop):
			commandIDs = outcome.Derived
			lookups.Stop()
		}
	}
}

// next waits, until ctx ends, for an outcome by which one of the given commands reached the next hop.
func (f *follower) next(ctx context.Context, commandIDs []string, lookups <-chan time.Time, position uint64) (message.Outcome, bool) {
	for {
		if outcome, found := f.box.find(f.hops[0], commandIDs); found {
			return outcome, true
		}
		select {
		case <-f.box.arrived:
		case <-lookups:
			f.lookUp(ctx, position)
		case <-ctx.Done():
			return message.Outcome{}, false
		}
	}
}

// lookUp stands in for the first subscription's signal.
//
// What a saga called is not stored, so the chain cannot be followed further. A
// duplicate, for which no signal will come, ends there. A first request must not:
// its client would read that the saga called nothing.
func (f *follower) lookUp(ctx context.Context, position uint64) {
	subscriptions, outcome := f.waits.subscriptions, f.last
	outcome.Hop, outcome.Projected, _ = subscriptions.Follower(f.hops[0], f.cmd.Ref.Kind)
	var passed bool
	passed, outcome.Err = subscriptions.Passed(ctx, outcome.Hop, f.cmd.Ref, position)
	switch later := f.hops[1:]; {
	case !passed:
	case !f.overdue:
		f.overdue = true // the signal, which says more, may be on its way
	case outcome.Err != nil || len(later) == 0:
		f.box.put(outcome)
	case outcome.Duplicate || outcome.Projected:
		outcome.Pending = later
		f.box.put(outcome)
	}
}
