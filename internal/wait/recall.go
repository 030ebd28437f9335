package wait

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// maxBranches bounds the commits that one wait looks up.
const maxBranches = 64

// Handling is what the store says of a record that a subscription is done with.
type Handling struct {
	Kind HandlingKind
	// Err, if set, is how a wait ends for a commit that was parked or skipped.
	Err *domain.Error
	// Calls are set for [Handled], in the order in which they were decided.
	Calls []message.Outcome
}

// HandlingKind says how a subscription has dealt with a record.
type HandlingKind uint8

// The values of HandlingKind.
const (
	Handled      HandlingKind = iota
	CallsUnknown              // a saga has handled it, and what it called is not stored
	Ignored                   // it has no handler for the commit's events
	NoCommit                  // the record has no events
)

// recall follows a chain through the service's store, and turns what it finds there into signals. A
// repeat gets no others, since its commit carries the first request's wait. A first request may have lost some.
type recall struct {
	subscriptions Subscriptions
	box           *inbox
	// root is the client's own command.
	root message.Outcome
	// open are the branches that may still give a signal, and opened counts all that there have been.
	open   []branch
	opened int
	// noCommit says that the root is the repeat of a command that made no events.
	noCommit bool
}

// branch is a commit on the chain with the hops that it has yet to reach. The first is a subscription's.
type branch struct {
	commit message.Outcome
	hops   []domain.Hop
	// overdue says that the subscription's own signals should have come by now.
	overdue bool
}

// follow opens a branch, if the commit is in this service and the subscription follows it.
func (r *recall) follow(commit message.Outcome, hops []domain.Hop) {
	if commit.Err != nil || commit.Position == 0 || len(hops) == 0 || r.opened == maxBranches {
		return
	}
	var follows bool
	if commit.Hop, commit.Projected, follows = r.subscriptions.Follower(hops[0], commit.Ref.Kind); follows {
		r.open, r.opened = append(r.open, branch{commit, hops, r.root.Duplicate}), r.opened+1
	}
}

// advance looks up each open branch, and those that these lead to.
func (r *recall) advance(ctx context.Context) {
	var still []branch
	for len(r.open) > 0 {
		b := r.open[0]
		r.open = r.open[1:]
		switch handling := r.subscriptions.Recall(ctx, b.commit.Hop, b.commit.Ref, b.commit.Position); {
		case handling == nil:
			still = append(still, b)
		case !b.overdue:
			b.overdue = true // the signal has more detail, and may still arrive
			still = append(still, b)
		default:
			r.settle(b, handling)
		}
	}
	r.open = still
}

func (r *recall) settle(b branch, handling *Handling) {
	handled, later := b.commit, b.hops[1:]
	isRoot := handled.CommandID == r.root.CommandID
	switch handled.Err = handling.Err; {
	case handled.Err != nil:
		r.box.put(handled)
	case handling.Kind == NoCommit:
		r.noCommit = r.noCommit || isRoot
	case handling.Kind == Ignored && !isRoot: // the wait may be meant for another call of the same saga
	case handling.Kind == CallsUnknown:
		if len(later) == 0 || r.root.Duplicate { // otherwise it would hide a late signal that names the calls
			r.box.put(handled)
		}
	default:
		for i := range handling.Calls {
			handling.Calls[i].Duplicate = r.root.Duplicate
		}
		for _, signal := range Signals(handled, handling.Calls, later) {
			r.box.put(signal)
		}
		_, rest := split(later)
		for _, call := range onwardCalls(handled.Ref.Tenant, handling.Calls, later) {
			r.follow(call, rest)
		}
	}
}

// exhausted reports whether the wait has all the signals that it will ever get.
func (r *recall) exhausted() bool { return r.root.Duplicate && len(r.open) == 0 }
