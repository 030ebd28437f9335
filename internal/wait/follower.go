package wait

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
)

// progressInterval is how often a wait looks up the stored progress of its
// first saga, in case no signal comes: the command may be a duplicate, or the
// signal lost. A duplicate looks at once.
const progressInterval = 500 * time.Millisecond

// follower is one client's wait.
type follower struct {
	waits    *Waits
	cmd      *partition.Command
	hops     []domain.Hop // those not yet reached
	listener Listener
	last     Report // of the last hop reached
	// overdue says that the first saga's signal should have come by now.
	overdue bool
}

func (f *follower) run(ctx context.Context) Report {
	ctx, cancel := context.WithDeadline(ctx, f.cmd.Deadline)
	defer cancel()
	defer context.AfterFunc(f.waits.tasks.Context(), cancel)()

	box := newInbox()
	own, rest := split(f.hops)
	if len(rest) > 0 {
		defer f.waits.inboxes.Delete(f.attach(box))
	}
	var outcome partition.Outcome
	if f.listener == nil && f.hops[0].Stage != domain.StageAccepted {
		outcome = f.waits.config.Route(ctx, f.cmd) // nobody is to hear of it sooner
	} else if await, refused := f.accept(ctx); refused {
		return ReportOf(f.cmd, await())
	} else {
		if len(own) > 0 && own[0].Stage == domain.StageAccepted {
			if f.reach(ReportOf(f.cmd, partition.Outcome{}).at(own[0])) {
				return f.last
			}
			own = own[1:]
		}
		outcome = await()
	}
	committed := ReportOf(f.cmd, outcome)
	if committed.Err != nil {
		return committed
	}
	f.last = committed
	for _, hop := range own {
		if f.reach(committed.at(hop)) {
			return f.last
		}
	}
	if outcome.Position == 0 {
		f.last.Pending = f.hops // there is no commit to handle
		return f.last
	}
	return f.followSagas(ctx, box, outcome.Position)
}

// accept returns once the command is accepted or refused, with a way to await its outcome.
func (f *follower) accept(ctx context.Context) (await func() partition.Outcome, refused bool) {
	accepted, outcomes := f.start(ctx)
	await = func() partition.Outcome { return <-outcomes }
	select {
	case <-accepted:
	case outcome := <-outcomes:
		await, refused = func() partition.Outcome { return outcome }, !isClosed(accepted)
	}
	if f.listener != nil && !refused {
		f.listener.Accepted()
	}
	return await, refused
}

// attach makes the command carry the wait, and returns the wait's id.
func (f *follower) attach(box *inbox) string {
	config := f.waits.config
	var origin domain.Origin
	if f.cmd.Origin != nil {
		origin = *f.cmd.Origin
	}
	origin.Wait = &domain.Wait{
		ID: rand.Text(), Node: f.waits.node, Address: config.Address, Service: config.Service,
		Remaining: f.hops, Deadline: f.cmd.Deadline.UnixMilli(),
	}
	f.cmd.Origin = &origin
	f.waits.inboxes.Store(origin.Wait.ID, box)
	return origin.Wait.ID
}

// start routes the command in the background. If the client only waits for it
// to be accepted, it outlives the wait from then on.
func (f *follower) start(ctx context.Context) (<-chan struct{}, <-chan partition.Outcome) {
	accepted, outcomes := make(chan struct{}), make(chan partition.Outcome, 1)
	outlives := len(f.hops) == 1 && f.hops[0].Stage == domain.StageAccepted
	route := func(node context.Context) {
		routing, detach := ctx, func() bool { return false }
		if outlives && ctx.Err() == nil {
			var cancel context.CancelFunc
			routing, cancel = context.WithCancel(context.WithoutCancel(ctx)) // which keeps the caller's trace
			defer cancel()
			defer context.AfterFunc(node, cancel)()
			detach = context.AfterFunc(ctx, cancel)
		}
		f.cmd.Accepted = sync.OnceFunc(func() {
			detach()
			close(accepted)
		})
		outcomes <- f.waits.config.Route(routing, f.cmd)
	}
	if !f.waits.tasks.Go(route) {
		outcomes <- partition.Failure(domain.ErrClosing.Withf("the node is stopping"))
	}
	return accepted, outcomes
}

// reach notes the next hop, and reports whether the wait ends there.
func (f *follower) reach(report Report) (ended bool) {
	f.last, f.hops = report, f.hops[1:]
	if report.Err != nil || len(report.Pending) > 0 || len(f.hops) == 0 {
		return true
	}
	if f.listener != nil {
		f.listener.Reached(report)
	}
	return false
}

// followSagas waits for the hops after the command's own. A report counts only
// if it is about the command itself or, after a saga's hop, one that it called.
func (f *follower) followSagas(ctx context.Context, box *inbox, position uint64) Report {
	committed, commandIDs := f.last, []string{f.cmd.ID}
	lookup := time.NewTimer(progressInterval)
	defer lookup.Stop()
	if f.overdue = f.last.Duplicate; f.overdue {
		f.lookUp(ctx, box, position)
	}
	for {
		if report, ok := box.find(f.hops[0], commandIDs); ok {
			if f.reach(report) {
				return f.last
			}
			if !isOwn(report.Hop) {
				commandIDs = report.Derived
				lookup.Stop()
			}
			continue
		}
		select {
		case <-box.arrived:
		case <-lookup.C:
			f.lookUp(ctx, box, position)
			lookup.Reset(progressInterval)
		case <-ctx.Done():
			// The report names the client's own command, since that is what it can repeat.
			committed.Hop = f.last.Hop
			committed.Err = domain.ErrWaitTimeout.Withf("the command committed, but the wait ended before its last hop").WithCause(ctx.Err())
			return committed
		}
	}
}

// lookUp stands in for the first saga's signal. What that saga called is not
// stored, so the chain ends there.
func (f *follower) lookUp(ctx context.Context, box *inbox, position uint64) {
	subscriptions := f.waits.subscriptions
	report := f.last
	report.Hop, report.Projected, _ = subscriptions.Follower(f.hops[0], f.cmd.Ref.Kind)
	var passed bool
	if passed, report.Err = subscriptions.Passed(ctx, report.Hop, f.cmd.Ref, position); !passed {
		return
	}
	if !f.overdue {
		f.overdue = true // the signal, which says more, may be on its way
		return
	}
	if report.Err == nil {
		report.Pending = f.hops[1:]
	}
	box.put(report)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
