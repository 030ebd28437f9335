package subscription

import (
	"cmp"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/store"
)

// Waits sends signals to waiting clients, without blocking.
type Waits interface {
	Signal(to *domain.Wait, outcome message.Outcome)
}

// handledAt returns the outcome of a commit at a subscription's hop.
func handledAt(hop domain.Hop, commit *store.Record, origin *domain.Origin) message.Outcome {
	cmd := &message.Command{Ref: commit.Ref, Name: commit.Command, ID: commit.CommandID, RequestID: commit.RequestID, Origin: origin}
	outcome := cmd.EndsWith(nil)
	outcome.Version, outcome.Hop = commit.Version, hop
	return outcome
}

// carriesWait reports whether a call takes the commit's wait along. Within the service it
// does so even after the client's deadline, so that the next saga remembers its ending too.
func (h *handling) carriesWait(target domain.Ref) bool {
	w := h.origin.Wait
	return w != nil && target.Tenant == h.source.Ref.Tenant && wait.Concerns(w.Remaining, target.Kind.Context) &&
		(wait.IsOpen(w) || h.engine.config.Catalog.Serves(target.Kind.Context))
}

// tellWait signals a handling that has succeeded to the client that waits for it.
func (h *handling) tellWait(origin *domain.Origin) {
	for _, signal := range wait.Signals(handledAt(h.hop, h.engine.binding().ShownRecord(h.source), origin), h.calls, h.origin.Wait.Remaining) {
		h.engine.config.Waits.Signal(h.origin.Wait, signal)
	}
}

// settle ends a client's wait for a subscriber at a commit that caused no call. Err is set if the commit is parked.
func (e *Engine) settle(r *subscriber, commit *store.Record, err *domain.Error) {
	origin, _ := message.DecodeOrigin(commit.Origin) // an unreadable one holds no wait
	e.settleWait(r, commit, &origin, err)
}

func (e *Engine) settleWait(r *subscriber, commit *store.Record, origin *domain.Origin, err *domain.Error) {
	hop, beyond := e.awaited(r, origin.Wait)
	if !wait.IsOpen(beyond) {
		return
	}
	outcome := handledAt(hop, e.binding().ShownRecord(commit), origin)
	if outcome.Err, outcome.Projected = err, r.Revision > 0; err == nil {
		outcome.Pending = beyond.Remaining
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
