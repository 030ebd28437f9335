package subscription

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/troupe/troupe/deploy"

	"github.com/troupe/troupe/internal/message"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/store"
)

// maxDerived bounds the calls that a wait is told of.
const maxDerived = 1000

// Waits takes reports to the clients that wait for them, without blocking.
type Waits interface {
	Announce(carried *domain.Wait, outcome message.Outcome)
	Signal(to *domain.Wait, outcome message.Outcome)
}

// relay is what a handling tells the client that waits for it.
type relay struct {
	// The ids of the calls that carried the wait, and of the others.
	carriers, others        []string
	toldSuccess, toldReject bool
}

// note takes in a decided call, and passes on the first success and the first
// rejection. Another service signals its own hops too, but may have no way back,
// and would race with the saga's signal: a rejection must not arrive after the
// wait has ended.
func (r *relay) note(waits Waits, cmd *message.Command, outcome message.Outcome) {
	told := &r.toldSuccess
	if outcome.Err != nil {
		told = &r.toldReject
	}
	switch {
	case cmd.Origin.Wait == nil:
		r.others = append(r.others, cmd.ID)
	case *told:
		r.carriers = append(r.carriers, cmd.ID)
	default:
		*told = true
		r.carriers = append([]string{cmd.ID}, r.carriers...) // first, so that it is never cut off
		waits.Announce(cmd.Origin.Wait, outcome)
	}
}

// report says that a subscription has handled a commit. Beyond is what is left of the wait.
func (r *relay) report(hop domain.Hop, commit *store.Record, origin *domain.Origin, beyond *domain.Wait) message.Outcome {
	cmd := &message.Command{Ref: commit.Ref, Name: commit.Command, ID: commit.CommandID, RequestID: commit.RequestID, Origin: origin}
	outcome := cmd.EndsWith(nil)
	outcome.Version, outcome.Hop, outcome.Derived = commit.Version, hop, slices.Concat(r.carriers, r.others)
	outcome.Derived = outcome.Derived[:min(len(outcome.Derived), maxDerived)]
	if len(r.carriers) == 0 {
		outcome.Pending = beyond.Remaining
	}
	return outcome
}

// settle ends a client's wait for a subscriber at a commit that caused no call. Err is set if the commit is parked.
func (e *Engine) settle(r *subscriber, commit *store.Record, err *domain.Error) {
	origin, _ := message.DecodeOrigin(commit.Origin) // an unreadable one holds no wait
	e.settleWait(r, commit, &origin, err)
}

func (e *Engine) settleWait(r *subscriber, commit *store.Record, origin *domain.Origin, err *domain.Error) {
	hop, beyond := e.awaited(r, origin.Wait)
	if beyond == nil {
		return
	}
	commit = e.binding().ShownRecord(commit)
	outcome := new(relay).report(hop, commit, origin, beyond)
	if outcome.Err, outcome.Projected = err, r.Revision > 0; err != nil {
		outcome.Pending = nil
	}
	e.config.Waits.Signal(beyond, outcome)
}

// awaited returns a subscriber's hop as a wait names it, and what is left of the wait after that. The
// client's node may know it by another name. Beyond is nil if the wait is not for this subscriber.
func (e *Engine) awaited(r *subscriber, w *domain.Wait) (hop domain.Hop, beyond *domain.Wait) {
	if w == nil {
		return hop, nil
	}
	for _, hop := range e.hops(r) {
		if beyond := wait.Beyond(w, hop); beyond != nil {
			return hop, beyond
		}
	}
	return hop, nil
}

// hops has a subscriber's hop under each name that it has had.
func (e *Engine) hops(r *subscriber) (hops []domain.Hop) {
	for _, name := range e.binding().Names(sortOf(r.Revision), r.Name) {
		context, name, _ := strings.Cut(name, "/")
		hops = append(hops, domain.Handled(context, name))
	}
	return hops
}

// settleIgnored ends a wait for a subscription that has no handler for a commit, as soon as that is stored.
func (e *Engine) settleIgnored(commit *store.Record) {
	origin, _ := message.DecodeOrigin(commit.Origin)
	if origin.Depth > 0 { // further down a chain, the wait may be meant for another call of the same saga
		return
	}
	filter := e.filter.Load()
	for _, r := range e.subscribers {
		if filter.Follows(r.Subscription, commit.Ref.Kind) && e.isServed(r) && !filter.Takes(r.Subscription, commit) {
			e.settleWait(r, commit, &origin, nil)
		}
	}
}

// isServed is false for a variant of a projection whose rows nobody reads.
func (e *Engine) isServed(r *subscriber) bool {
	return r.Revision == 0 || e.view(r.Name).last.Load().IsLike(r.Edition)
}

// Follower implements [wait.Subscriptions].
func (e *Engine) Follower(hop domain.Hop, kind domain.Kind) (whole domain.Hop, projected, ok bool) {
	filter, kind := e.filter.Load(), e.binding().StoredRef(domain.Ref{Kind: kind}).Kind
	for _, r := range e.subscribers {
		if !filter.Follows(r.Subscription, kind) {
			continue
		}
		for _, own := range e.hops(r) {
			if own.Subscription == hop.Subscription && own.Context == cmp.Or(hop.Context, own.Context) {
				return own, r.Revision > 0, true
			}
		}
	}
	return hop, false, false
}

// Passed implements [wait.Subscriptions]. After an error it reports false, and the wait asks again.
func (e *Engine) Passed(ctx context.Context, hop domain.Hop, ref domain.Ref, position uint64) (bool, *domain.Error) {
	name := progress.Name{Base: e.binding().Stored(deploy.Saga, hop.Context+"/"+hop.Subscription)}
	if v := e.view(hop.Context + "/" + hop.Subscription); v != nil {
		cells, err := e.forReaders.Get(ctx, []string{v.ViewKey()})
		if err != nil {
			return false, nil
		}
		stored, err := v.note(cells[0])
		if err != nil {
			return false, nil
		}
		name = v.served(stored)
	}
	passed, parked, _ := progress.Passed(ctx, e.forReaders, name, e.binding().StoredRef(ref), position)
	if parked != nil {
		return true, parked.WaitError(e.shown(name))
	}
	return passed, nil
}
