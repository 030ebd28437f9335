package sim

import (
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
)

// service is how users' code behaves for now, and what it has done beyond the store.
type service struct {
	*World
	// newest is the latest build that has run.
	newest *build
	// variants has those of the projection, by their ids.
	variants map[string]declarations.Variant
	// handled holds what the successful attempts have done.
	handled map[reaction]bool
	// wasHeld holds what a parked cursor of a projection has covered at some time.
	wasHeld map[delivery]bool
	// skips are those that the store has, and everSkipped includes those that it has lost.
	skips       []skip
	everSkipped map[delivery]bool
	// tombstoned has the commands whose commits the scrubber has ever emptied. Whoever comes to one later passes over it.
	tombstoned map[string]bool

	// Handlers fail for the poisoned aggregates and hang for the hung ones, by their ids.
	poisoned, hung   []string
	clumsy, mailDown bool
	// afterCall holds, by id, how long an aggregate's handler goes on once its call has succeeded.
	afterCall map[string]time.Duration
	// The next decide function of each jammed aggregate gets stuck. While sticky is set, any call that an owner makes may.
	jammed   []domain.Ref
	sticky   bool
	gotStuck map[domain.Ref]bool
	// unawaited says that no client waits for a subscription, so nothing makes a node save early.
	unawaited bool
	// calm says that nothing has happened that excuses handling a commit twice. MailMayRepeat excuses only that saga.
	calm, mailMayRepeat bool
	// wasStuck says that a decide or apply function has hung.
	wasStuck bool
}

// delivery is a commit, or one of its timers, for one subscription.
type delivery struct {
	subscription progress.Name
	commandID    string
	event        int
}

// reaction is one event of a commit, for one saga.
type reaction struct{ saga, commandID, event string }

type skip struct {
	delivery
	write int
}

func newService(w *World) *service {
	return &service{
		World: w, handled: map[reaction]bool{}, wasHeld: map[delivery]bool{}, everSkipped: map[delivery]bool{},
		tombstoned: map[string]bool{}, gotStuck: map[domain.Ref]bool{}, calm: true, newest: w.builds[0], variants: map[string]declarations.Variant{},
	}
}

func (s *service) getsStuck(call aggregate.Call) bool {
	if i := slices.Index(s.jammed, call.Ref); i >= 0 && call.Command != "" {
		s.jammed = slices.Delete(s.jammed, i, i+1)
	} else if !s.sticky || !s.oneIn(12) {
		return false
	}
	s.gotStuck[call.Ref] = true
	return true
}
