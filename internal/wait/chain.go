package wait

import (
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// isOwn reports whether a command reaches the hop by itself, with no subscription.
func isOwn(hop domain.Hop) bool {
	return hop.Stage != domain.StageHandled || hop.Subscription == message.SnapshotHop
}

// split divides a chain into the hops of its first command and the rest.
func split(hops []domain.Hop) (own, rest []domain.Hop) {
	if i := slices.IndexFunc(hops, func(hop domain.Hop) bool { return !isOwn(hop) }); i >= 0 {
		return hops[:i], hops[i:]
	}
	return hops, nil
}

// satisfies reports whether a hop that was reached is the one that is wanted.
func satisfies(reached, wanted domain.Hop) bool {
	return reached.Stage == wanted.Stage && reached.Subscription == wanted.Subscription &&
		(wanted.Context == "" || wanted.Context == reached.Context)
}

// Concerns reports whether a command to the given context can reach the first of some hops.
func Concerns(hops []domain.Hop, context string) bool {
	if len(hops) == 0 {
		return false
	}
	// A saga may handle commits of another context of its service, so its hop matches any context.
	next := hops[0]
	return !isOwn(next) || next.Context == "" || next.Context == context
}

// IsOpen reports whether a client may still be waiting. The wait may be nil.
func IsOpen(w *domain.Wait) bool { return w != nil && time.Now().UnixMilli() < w.Deadline }

// Beyond returns what is left of a wait once a subscription has handled the
// commit that carries it. It returns nil if the wait is for something else.
func Beyond(w *domain.Wait, handled domain.Hop) *domain.Wait {
	if w == nil {
		return nil
	}
	_, rest := split(w.Remaining)
	if len(rest) == 0 || !satisfies(handled, rest[0]) {
		return nil
	}
	beyond := *w
	beyond.Remaining = rest[1:]
	return &beyond
}

// checkOrder refuses a chain that is too long, or that no command could follow.
func checkOrder(hops []domain.Hop) *domain.Error {
	if len(hops) > domain.MaxHops {
		return domain.ErrWaitInvalid.Withf("a wait has at most %d hops, not %d", domain.MaxHops, len(hops))
	}
	stages := []domain.Stage{domain.StageAccepted, domain.StageCommitted, domain.StageHandled}
	last := -1
	for i, hop := range hops {
		rank := slices.Index(stages, hop.Stage)
		switch {
		case rank < 0 || (hop.Stage == domain.StageHandled) != (hop.Subscription != ""):
			return domain.ErrWaitInvalid.Withf("hop %d is neither accepted, committed nor handled by a subscription", i+1)
		case !isOwn(hop):
			last = -1
		case rank <= last:
			return domain.ErrWaitInvalid.Withf("hop %d does not follow the one before it; only a saga's hop leads to another command", i+1)
		default:
			last = rank
		}
	}
	return nil
}

// at returns an outcome for one of its command's own hops.
func at(outcome message.Outcome, hop domain.Hop) message.Outcome {
	outcome.Hop, outcome.Hop.Context = hop, outcome.Ref.Kind.Context
	return outcome
}
