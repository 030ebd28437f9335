package declarations

import (
	"fmt"
	"slices"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/base/model"
)

// The built-in commands and events of erasure are no things of the ledger, since every build has them.

// isErasure reports whether a name of the form "context.aggregate.member" is one of theirs.
func isErasure(name string) bool {
	_, member := splitMember(name)
	return model.IsErasureCommand(member) || model.IsErasureEvent(member)
}

// erasureEvents lists the built-in events of an aggregate.
func erasureEvents(aggregate *Thing) (events []StoredEvent) {
	for _, name := range [...]string{model.ForgottenEvent, model.DeletedEvent, model.ErasedEvent} {
		events = append(events, StoredEvent{Kind: kindOf(aggregate.Name), Name: name, Lineage: aggregate.Name + "." + name})
	}
	return events
}

// OwedErasures lists the built-in events that a projection must handle, since one of the given events has a
// personal field in some revision. All are named as in [Variant].
func (l *Ledger) OwedErasures(events []string) (owed []string) {
	for _, t := range l.Things {
		if t.Sort == deploy.Event && slices.Contains(events, t.lineage()) && t.Shape.hasMarks() {
			owed = append(owed, t.Of[0].Name+"."+model.ForgottenEvent, t.Of[0].Name+"."+model.DeletedEvent)
		}
	}
	slices.Sort(owed)
	return slices.Compact(owed)
}

// lineage is the stored name of an event's first revision.
func (t *Thing) lineage() string {
	if len(t.Of) > 1 {
		return t.Of[1].Name
	}
	return t.Name
}

// checkErasures refuses a projection whose rows would keep what is erased. An earlier
// revision beside it may lack the handlers. That one waits at the first erasure, until it is replaced.
func (a *admission) checkErasures(d *declared) {
	variants := a.variantsOf(d)
	latest := variants[len(variants)-1]
	for _, event := range a.OwedErasures(latest.Events) {
		if slices.Contains(latest.Events, event) {
			continue
		}
		stored, member := splitMember(event)
		kind := kindOf(a.LatestName(a.named[Key{deploy.Aggregate, stored}]))
		verb, declaration := "forgetting", "Forgotten"
		if member == model.DeletedEvent {
			verb, declaration = "deleting", "Deleted"
		}
		rule := "saga.Project(domain.%s(%s), func(rows *saga.Rows[Row], _ domain.Empty) error { … })"
		if latest.Row == nil {
			rule = "saga.Write(domain.%s(%s), func(ctx context.Context, tx Tx, cause saga.Cause, _ domain.Empty) error { … })"
		}
		a.refuse(d.Key, "it handles an event of %s with a personal field, and does not say what %s does to its rows; add the rule %s",
			kind, verb, fmt.Sprintf(rule, declaration, fmt.Sprintf("%#v", kind)))
	}
}

// noteUnmarked flags the variants from before this build whose events have a stored field that is marked only now.
func (a *admission) noteUnmarked(before *Ledger) {
	var marked []string
	for _, was := range before.Things {
		if t := a.named[was.Key]; t.Sort == deploy.Event && t.Shape.marksFieldOf(was.Shape) {
			marked = append(marked, t.lineage())
		}
	}
	for _, was := range before.Things {
		variants := a.named[was.Key].Variants
		for i, v := range variants {
			if slices.ContainsFunc(v.Events, func(event string) bool { return slices.Contains(marked, event) }) &&
				slices.ContainsFunc(was.Variants, func(earlier Variant) bool { return earlier.ID() == v.ID() }) {
				variants[i].Unmarked = true
			}
		}
	}
}

// checkUnmarked refuses a projection that would go on with rows from before a mark. It has passed the erasures of the
// aggregates that were forgotten earlier, and never comes to those again.
func (a *admission) checkUnmarked(t *Thing) {
	if a.own[t] == nil || len(t.Variants) == 0 || !t.Variants[len(t.Variants)-1].Unmarked {
		return
	}
	remedy := "declare it"
	if t.Variants[len(t.Variants)-1].Row == nil {
		remedy = "have it write new or emptied tables, and declare it"
	}
	a.refuse(a.own[t].Key, "its rows may hold a field that has been marked since, also of aggregates that were forgotten; %s WithRevision(%d)",
		remedy, t.highestRevision()+1)
}

// markReply keeps the marks of a command's reply. A field that a later build lacks may be a personal one under its old name.
func (a *admission) markReply(t *Thing, d *declared) {
	if d.Shape != nil {
		t.Shape = d.Shape.joined(t.Shape)
		t.Shape.markLacking(d.Shape)
	}
}

// checkMarks refuses a build under which personal values would outlast an erasure.
func (a *admission) checkMarks(before *Ledger) {
	for _, c := range a.set.changes {
		// A new store has never had what an old change names. In any other, a misspelt name must not pass.
		if c.Verb == deploy.Marks && a.number > 1 && !a.apply(c) {
			a.refuse(Key{c.Sort, c.Name}, "no build on this store has had the field; fix or delete %s", c)
		}
	}
	for _, d := range a.set.things {
		if d.Sort == deploy.Projection {
			a.checkErasures(d)
		}
	}
	a.noteUnmarked(before)
	for _, t := range a.Things {
		a.checkUnmarked(t)
	}
}
