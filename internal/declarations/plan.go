package declarations

import (
	"slices"

	"github.com/troupe/troupe/deploy"
)

// whileLacking says what becomes of a thing's work on the nodes of a build that lacks it.
var whileLacking = map[deploy.Sort]string{
	deploy.Aggregate:  "its commands are taken only by nodes that have it",
	deploy.Command:    "it is taken only by nodes that have it",
	deploy.Event:      "an aggregate that has stored it is served only by nodes that have it, and the sagas and projections that handle it wait for one",
	deploy.Field:      "where it is set, the event or timer is read only by nodes that have it",
	deploy.Timer:      "a setting that is due waits for a node that has it",
	deploy.Saga:       "it stands still in the partitions of nodes that lack it",
	deploy.Handler:    "nodes that lack it park the event's aggregates, for a node that has it",
	deploy.Projection: "it runs only on a node that has it",
}

func held(sort deploy.Sort, name string) deploy.Finding {
	return deploy.Finding{Sort: sort, Name: name, Reason: whileLacking[sort]}
}

// Held says what becomes of a thing's work on the nodes that lack it.
func (l *Ledger) Held(t *Thing) deploy.Finding { return held(t.Sort, l.LatestName(t)) }

func (l *Ledger) allHeld(things []*Thing) (findings []deploy.Finding) {
	for _, t := range things {
		findings = append(findings, l.Held(t))
	}
	return findings
}

// heldFields lists those of a thing's shape that a reader lacks, or has too narrow a type for.
func (l *Ledger) heldFields(t *Thing, reader *Shape) (findings []deploy.Finding) {
	for _, diff := range reader.cannotRead(t.Shape, "") {
		findings = append(findings, held(deploy.Field, l.LatestName(t)+":"+diff.path))
	}
	return findings
}

// planFrom compares an admission with the ledger before it. The first build holds nothing, since no other can be running.
func (a *admission) planFrom(before *Ledger) (plan deploy.Plan) {
	if len(before.Builds) == 0 {
		return plan
	}
	plan.Held = a.allHeld(a.outermost(func(t *Thing) bool { return t.Since == a.number }))
	for _, t := range a.Things {
		switch was, d := before.named[t.Key], a.own[t]; {
		case was == nil:
		case t.Retired && !was.Retired:
			plan.Retired = append(plan.Retired, deploy.Finding{Sort: t.Sort, Name: a.LatestName(t), Reason: "this build retires it"})
		case d != nil && t.isStored():
			plan.Held = append(plan.Held, a.heldFields(t, was.Shape)...)
		case d != nil && t.Sort == deploy.Projection:
			planProjection(&plan, d.Name, a.variantsOf(d), was.Variants)
		}
	}
	return plan
}

// planReturn is for a build that was accepted before. It takes the latest build for the one that runs now.
func (l *Ledger) planReturn(set *Set) deploy.Plan {
	plan := deploy.Plan{Known: true, Held: l.allHeld(l.Lacking(l.Number(set.ID)))}
	for _, d := range set.things {
		switch t := l.Find(d.Key); {
		case l.isStopped(t):
			plan.Retired = append(plan.Retired, deploy.Finding{Sort: d.Sort, Name: d.Name, Reason: "it is retired, and does not run until it is revived"})
		case t.isStored():
			plan.Held = append(plan.Held, l.heldFields(t, d.Shape)...)
		case t.Sort == deploy.Projection:
			planProjection(&plan, d.Name, l.variantsOf(d), t.Variants)
		}
	}
	return plan
}

// planProjection adds what becomes of a projection with a build's own variants, given those that the ledger had.
func planProjection(plan *deploy.Plan, name string, own, earlier []Variant) {
	if latest := own[len(own)-1]; latest.Row == nil && slices.ContainsFunc(earlier, func(v Variant) bool { return v.Revision > latest.Revision }) {
		const reason = "it stands still if a later revision has replaced its tables, until a build with that one runs"
		plan.Held = append(plan.Held, deploy.Finding{Sort: deploy.Projection, Name: name, Reason: reason})
		return
	}
	plan.Rebuilt = append(plan.Rebuilt, rebuilt(name, own, earlier[len(earlier)-1])...)
}

// rebuilt returns no finding if a build's latest variant of a projection is the one that is served.
func rebuilt(name string, own []Variant, served Variant) []deploy.Finding {
	latest, reason := own[len(own)-1], "its row has changed"
	switch {
	case latest.ID() == served.ID() && slices.Equal(latest.Indexes, served.Indexes):
		return nil
	case latest.ID() == served.ID():
		reason = "its indexes have changed, and a query of a new or changed one fails as stale until that is built"
	case latest.PerOwner != served.PerOwner:
		reason = "PerOwner was added or removed"
	case latest.Revision != served.Revision:
		reason = "its revision has changed"
	case !slices.Equal(latest.Events, served.Events):
		reason = "its events have changed"
	case latest.Marks != served.Marks:
		reason = "the personal fields of its events have changed"
	}
	if latest.PerOwner == served.PerOwner && slices.ContainsFunc(own, func(v Variant) bool { return v.canRun(&served) }) {
		reason += "; the old rows are kept current meanwhile"
	} else if served.Row != nil {
		reason += "; reads fail as stale until the new rows have caught up"
	}
	return []deploy.Finding{{Sort: deploy.Projection, Name: name, Reason: reason}}
}

// canRun reports whether v's functions give the rows of another variant, if they are handed only that one's events.
func (v *Variant) canRun(other *Variant) bool {
	return v.Revision == other.Revision && v.PerOwner == other.PerOwner && fingerprint(v.Row) == fingerprint(other.Row) &&
		!slices.ContainsFunc(other.Events, func(event string) bool { return !slices.Contains(v.Events, event) })
}
