package sim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// audit holds the stored progress against the logs and against what has really happened.
type audit struct {
	*World
	*stored
	// held has what the cursors cover, and skipped what the stored skips have dropped.
	held, skipped map[delivery]bool
}

// checkStore runs after every change to the cells.
func (w *World) checkStore() {
	w.readLedger()
	if a := w.newAudit(); a != nil {
		for in := range w.Partitions {
			a.checkLanes(in)
		}
		a.checkErasures()
		for _, e := range a.editions {
			if e.variant != "" {
				a.checkRow(&e)
			}
		}
	}
}

// newAudit returns nil if progress has outlived the records that it names.
func (w *World) newAudit() *audit {
	a := &audit{World: w, stored: w.readStore(), held: map[delivery]bool{}, skipped: map[delivery]bool{}}
	for in := range w.Partitions {
		lanes := a.checkpoints[in].Lanes
		for _, name := range slices.Sorted(maps.Keys(lanes)) {
			if !w.db.holds(in, lanes[name].Head) {
				w.violate("the checkpoint of %s in partition %d is not in the log", name, in)
			}
		}
		for _, e := range a.editions {
			if !w.db.holds(in, e.Heads[in]) {
				w.violate("the progress of %s in partition %d is not in the log", e.name, in)
			}
		}
	}
	if w.violation != nil {
		return nil
	}
	for i := range a.cursors {
		for _, d := range w.covered(&a.cursors[i]) {
			a.held[d], w.service.wasHeld[d] = true, true
		}
	}
	for _, s := range w.service.skips {
		if a.skipped[s.delivery] = true; a.held[s.delivery] {
			w.violate("%s holds %s again, though an operator has skipped it", s.subscription, nameOf(w.db.records[s.commandID]))
		}
	}
	return a
}

// isDone reports whether a saga's work for a commit has had its effect. That of notes must be in the log, even after a failover.
func (a *audit) isDone(d delivery, commit *store.Record) bool {
	if a.service.tombstoned[commit.CommandID] {
		return true
	}
	if d.subscription.Base == notes {
		return a.db.requests[noteOf(commit)] != nil || a.skipped[d]
	}
	return a.hasHandled(d.subscription.Base, commit) || a.skipped[d]
}

// checkLanes sees that no checkpoint has passed what is neither done nor covered, and that it counts its cursors rightly.
func (a *audit) checkLanes(in int) {
	lanes := a.checkpoints[in].Lanes
	for _, base := range slices.Sorted(maps.Keys(lanes)) {
		name, lane := progress.Name{Base: base}, lanes[base]
		for i := range lane.Head.Position {
			commit := &a.db.logs[in][i]
			if d := (delivery{name, commit.CommandID, 0}); len(a.owed(base, commit)) > 0 && !a.isDone(d, commit) && !a.held[d] {
				a.violate("%s has passed over %s", base, nameOf(commit))
			} else if base == progress.Timers && a.isLive(commit) && !a.held[d] && !a.skipped[d] &&
				!slices.ContainsFunc(a.timers, func(t progress.Timer) bool { return t.CommandID == commit.CommandID }) {
				a.violate("the timer of %s is lost", nameOf(commit))
			}
		}
		backlog, parked := int64(0), false
		for _, c := range a.cursors {
			if c.name == name && a.db.partitionOf(c.Ref) == in {
				if parked = parked || c.Parking != nil; c.Parking == nil {
					backlog += c.Held
				}
			}
		}
		if backlog != lane.Backlog || parked && !lane.Parked {
			a.violate("the checkpoint of %s in partition %d has %+v, but the backlog is %d and parked is %t", base, in, lane, backlog, parked)
		}
	}
}

// isLive reports whether a commit has set a timer that is still to fire.
func (w *World) isLive(commit *store.Record) bool {
	for _, live := range w.db.foldOf(commit.Ref).timers {
		if live.setBy == commit.CommandID {
			return true
		}
	}
	return false
}

// checkRow sees that an edition has applied exactly the commits that its progress says, once each and in order.
func (a *audit) checkRow(e *edition) {
	row := a.rows[rowOf(e.name)]
	ids, marks := idsIn(row), 0
	if a.service.variants[e.variant].Row.Fields["Marked"] != nil {
		marks = len(ids)
	}
	if strings.Count(row, rowMark) != marks {
		a.violate("%s has a row of another shape than its own:%s", e.name, row)
	}
	applied := map[string]bool{}
	for _, id := range ids {
		if a.db.records[id] == nil || applied[id] {
			a.violate("%s has applied %s twice, or it is not in the log", e.name, id)
			return
		}
		applied[id] = true
	}
	for in, log := range a.db.logs {
		for i := range log {
			commit := &log[i]
			d := delivery{e.name, commit.CommandID, 0}
			due := a.service.projects(e.variant, commit) && commit.Head.Position <= e.Heads[in].Position && !a.held[d] && !a.skipped[d]
			if due != applied[commit.CommandID] && (!due || !a.service.tombstoned[commit.CommandID]) {
				a.violate("%s has applied %s: %t, but its progress says %t", e.name, nameOf(commit), !due, due)
			}
		}
	}
	a.checkOrder(e, ids)
}

// checkOrder goes backwards, and keeps the earliest acknowledgement among the commits that were applied later.
func (a *audit) checkOrder(e *edition, ids []string) {
	versions := map[domain.Ref]int64{}
	first, firstAt := "", uint64(math.MaxUint64)
	for _, id := range slices.Backward(ids) {
		commit, sent := a.db.records[id], a.history.commands[id]
		if later, seen := versions[commit.Ref]; seen && later < commit.Version {
			a.violate("%s has applied %s before version %d", e.name, nameOf(commit), later)
		}
		if versions[commit.Ref] = commit.Version; firstAt < sent.sentAt {
			a.violate("%s has applied %s before %s, which was acknowledged before that was sent", e.name, nameOf(commit), nameOf(a.db.records[first]))
		}
		excused := e.OutOfOrder && a.service.wasHeld[delivery{e.name, id, 0}]
		if sent.isSettled() && sent.answeredAt < firstAt && !excused {
			first, firstAt = id, sent.answeredAt
		}
	}
}

// checkAttempt runs before each attempt.
func (s *subscriptionShell) checkAttempt(a *attempt) {
	name, commit, running := progress.Name{Base: a.Subscription.Name}, a.Commit, 0
	for _, other := range s.running {
		if other.Subscription == a.Subscription {
			if running++; other.Commit.Ref == commit.Ref {
				s.violate("%s runs twice at once for %s on %s", name, commit.Ref.ID, s.name)
			}
		}
	}
	if running >= s.Policy.Concurrency {
		s.violate("%s runs more than %d handlers on %s", name, running, s.name)
	}
	if name.Base == progress.Timers {
		if must(aggregate.DecodeTimerChange(commit.Events[0].Data)).Due > s.now.UnixMilli() {
			s.violate("the timer of %s fires early", nameOf(commit))
		}
		return
	}
	if s.checkRetired(name.Base); !s.db.holds(a.Partition, commit.Head) {
		return // the node has yet to notice a failover
	}
	for earlier := range s.db.recordsOf(commit.Ref) {
		// A node that has yet to hear of an added handler goes on. It cannot save that, so the event is handled late.
		isDue := func(event string) bool {
			return !s.service.handled[reaction{name.Base, earlier.CommandID, event}] && (event == changed || a.Filter.Wants(a.Subscription, account, event))
		}
		d := delivery{name, earlier.CommandID, 0}
		if earlier.Version < commit.Version && slices.ContainsFunc(s.owed(name.Base, earlier), isDue) && !s.service.everSkipped[d] && !s.service.tombstoned[d.commandID] {
			s.violate("%s attempts %s before %s", name, nameOf(commit), nameOf(earlier))
		}
	}
}

// checkHandled runs after each success. A commit is handled again, as a whole, if a handler has been added for one of its events.
func (s *subscriptionShell) checkHandled(a *attempt) {
	isRepeat := len(a.events) > 0
	for _, event := range a.events {
		r := reaction{a.Subscription.Name, a.Commit.CommandID, event}
		isRepeat, s.service.handled[r] = isRepeat && s.service.handled[r], true
	}
	// A saga that is retired cannot save what it has finished.
	excused := a.Subscription.Name == mail && (s.ledger.everRetired[mail] || s.service.mailMayRepeat)
	if isRepeat && s.service.calm && !excused {
		s.violate("%s has handled %s again, with no fault to excuse that", a.Subscription.Name, nameOf(a.Commit))
	}
}

// checkSettled sees that a client is told that a commit is projected only when a read would show it.
func (s *subscriptionShell) checkSettled(settled *core.Settled) {
	if settled.Err != nil || s.db.failovers > 0 {
		return
	}
	cells := must(s.db.Get(context.Background(), []string{progress.ViewSpace + trail}))
	served := asInKeys(progress.Name{Base: trail, Edition: must(progress.DecodeView(cells[0])).Served()})
	row := must(s.db.Get(context.Background(), []string{rowOf(served)}))[0].Value
	if d := (delivery{served, settled.Commit.CommandID, 0}); !slices.Contains(idsIn(string(row)), d.commandID) && !s.service.everSkipped[d] {
		s.violate("a client is told that %s is projected, and %s lacks it", nameOf(settled.Commit), served)
	}
}

// unfinished names some work that is left, or returns "". What hangs is excused.
func (w *World) unfinished() string {
	a := w.newAudit()
	if a == nil {
		return ""
	}
	for in, log := range w.db.logs {
		for i := range log {
			if left := a.leftOf(in, &log[i]); left != "" && !slices.Contains(w.service.hung, log[i].Ref.ID) {
				return left
			}
		}
	}
	for _, c := range a.cursors {
		if !slices.Contains(w.service.hung, c.Ref.ID) && !w.ledger.isRetired(c.name.Base) {
			return fmt.Sprintf("%s still has a cursor of %s: %+v %+v", c.name, c.Ref.ID, c.Cursor, c.Parking)
		}
	}
	if len(a.editions) != 1 || len(a.rows) > 1 || a.view.Rebuilding || a.view.IsBuilding() || a.view.Stale != "" {
		return fmt.Sprintf("the projection has %d editions and %d rows, and its view is %+v", len(a.editions), len(a.rows), a.view)
	}
	for _, n := range w.nodes {
		if p := n.current; p != nil && !p.subscriptions.filter.Projections()[0].Latest().IsLike(a.view.Served()) {
			return "the projection is not served as the build of " + n.name + " declares it"
		} else if p != nil && p.build.hasMail() == w.ledger.isRetired(mail) {
			return "the store and the build of " + n.name + " differ on whether mail is retired"
		}
	}
	return a.editions[0].Stalled
}

func (a *audit) leftOf(in int, commit *store.Record) (left string) {
	lanes := a.checkpoints[in].Lanes
	for _, name := range slices.Sorted(maps.Keys(lanes)) {
		if commit.Head.Position > lanes[name].Head.Position && !a.ledger.isRetired(name) {
			left = cmp.Or(left, name+" has not read "+nameOf(commit))
		}
	}
	if a.isLive(commit) && !a.skipped[delivery{progress.Name{Base: progress.Timers}, commit.CommandID, 0}] {
		left = cmp.Or(left, "the timer of "+nameOf(commit)+" has not fired")
	}
	for _, e := range a.editions {
		if commit.Head.Position > e.Heads[in].Position {
			left = cmp.Or(left, e.name.String()+" has not passed "+nameOf(commit))
		}
	}
	return left
}
