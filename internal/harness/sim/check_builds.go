package sim

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// ledger is what the checks know of the stored declarations.
type ledger struct {
	revision []byte
	// byID has the builds that have started, by the ids of their declarations. Accepted lists those that the store has now, in its order.
	byID     map[string]*build
	accepted []*build
	// retiredAt has the tick since which the saga mail or the timer is retired, and everRetired whether it ever was.
	retiredAt   map[string]uint64
	everRetired map[string]bool
	// disputed says that an operator has retired or revived mail, or that the store has accepted a build after a later one.
	disputed bool
}

func newLedger() *ledger {
	return &ledger{byID: map[string]*build{}, retiredAt: map[string]uint64{}, everRetired: map[string]bool{}}
}

func (l *ledger) isRetired(name string) bool { return l.retiredAt[name] > 0 }

// readLedger runs after every change to the cells.
func (w *World) readLedger() {
	l, ctx := w.ledger, context.Background()
	revision := must(w.db.Get(ctx, []string{declarations.RevisionKey}))[0].Value
	if bytes.Equal(revision, l.revision) {
		return
	}
	stored := must(declarations.Read(ctx, w.db))
	l.revision, l.accepted = revision, nil
	for _, b := range stored.Builds {
		l.accepted = append(l.accepted, l.byID[b.ID])
	}
	l.disputed = l.disputed || !slices.IsSortedFunc(l.accepted, func(a, b *build) int { return a.number - b.number })
	for _, key := range []declarations.Key{{Sort: deploy.Saga, Name: mail}, {Sort: deploy.Timer, Name: alarmName}} {
		if !stored.IsRetired(stored.Find(key)) {
			delete(l.retiredAt, key.Name)
		} else if !l.isRetired(key.Name) {
			l.retiredAt[key.Name], l.everRetired[key.Name] = w.tick(), true
		}
	}
}

// checkVerdict sees that the store refuses an unsafe build and writes nothing then, and that it takes back any that it has accepted.
func (p *process) checkVerdict(id string, refusal error, wrote bool) {
	switch b := p.build; {
	case refusal == nil && b.has(unsafeEdits...):
		p.violate("the store accepts a build with %v", b.edits)
	case refusal == nil:
	case !errors.Is(refusal, deploy.ErrRefused) || wrote:
		p.violate("a start has failed, and has written: %t: %v", wrote, refusal)
	case slices.Contains(p.ledger.accepted, p.ledger.byID[id]):
		p.violate("the store refuses build %d, which it has accepted: %v", b.number, refusal)
	}
}

// checkRetired sees that a process runs nothing that has been retired since before its start.
func (p *process) checkRetired(name string) {
	if p.ledger.isRetired(name) && p.ledger.retiredAt[name] < p.startedAt {
		p.violate("%s runs %s, which is retired", p.name, name)
	}
}

// checkFiring sees that a setting is dropped only if its timer was retired.
func (p *process) checkFiring(firing *message.Command) {
	if !isDropping(firing) {
		p.checkRetired(alarmName)
	} else if !p.ledger.everRetired[alarmName] {
		p.violate("%s drops a setting of %s, whose timer was never retired", p.name, label(firing.Ref))
	}
}

// owedToMail lists the events of a new commit that mail must handle. All are, for which any build has a handler, but for
// one limit: a handler that is added to an existing event is owed nothing while the store has no build with it.
func (w *World) owedToMail(commit *store.Record) (events []string) {
	for _, stored := range commit.Events {
		event := firstName(stored)
		handles := func(b *build) bool {
			return b.hasMail() && (event == changed || event == refunded && b.has(newEvent) || (event == ignored || event == evened) && b.has(newHandler))
		}
		// The refund is an existing event only if a build has it while mail is retired.
		isAdded := event != changed && slices.ContainsFunc(w.builds, func(b *build) bool { return !handles(b) && (event != refunded || b.has(newEvent)) })
		if !isAdded || slices.ContainsFunc(w.ledger.accepted, handles) {
			events = append(events, event)
		}
	}
	return events
}

// owed lists the events of a commit that a saga must handle in the end.
func (w *World) owed(saga string, commit *store.Record) []string {
	switch {
	case saga == mail:
		return w.history.commands[commit.CommandID].owedToMail
	case (saga == notes || saga == late) && has(commit, changed, refunded):
		return []string{firstName(commit.Events[0])}
	}
	return nil
}

// hasHandled reports whether a saga has handled all that it must of a commit.
func (w *World) hasHandled(saga string, commit *store.Record) bool {
	return !slices.ContainsFunc(w.owed(saga, commit), func(event string) bool { return !w.service.handled[reaction{saga, commit.CommandID, event}] })
}

// hasHeardOfFee reports whether the declarations that a node has read have that field.
func hasHeardOfFee(b *declarations.Binding) bool {
	return b.Ledger.Find(declarations.Key{Sort: deploy.Event, Name: account.String() + "." + changed}).Shape.Fields["fee"] != nil
}
