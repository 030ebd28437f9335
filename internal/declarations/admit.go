package declarations

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/deploy"
)

// Admit says what starting a build would do, and returns the ledger that has accepted it. That is nil
// if the build is refused, and l itself if it was accepted before. The plan has no declarations.
func (l *Ledger) Admit(set *Set, now time.Time) (*Ledger, deploy.Plan) {
	if l.Number(set.ID) > 0 {
		return l, l.planReturn(set)
	}
	a := &admission{Ledger: l.clone(), set: set, number: len(l.Builds) + 1, own: map[*Thing]*declared{}}
	a.applyChanges() // so that a field which is now ignored is not missed
	for _, d := range set.things {
		a.declare(d)
	}
	a.applyChanges() // so that a new one can be ignored too
	a.Builds = append(a.Builds, Build{ID: set.ID, Accepted: now.UTC().Truncate(time.Second)})
	for _, t := range a.Things {
		if a.own[t] == nil {
			a.Builds[a.number-1].Lacks = append(a.Builds[a.number-1].Lacks, t.Key)
		}
	}
	a.checkSharedNames()
	a.checkRetired()
	a.checkMarks(l)
	for _, t := range a.Lacking(a.number) {
		a.refuseDropped(t)
	}
	if len(a.refused) > 0 {
		return nil, deploy.Plan{Refused: a.refused}
	}
	return a.Ledger, a.planFrom(l)
}

// admission adds a new set to a copy of the ledger.
type admission struct {
	*Ledger
	set     *Set
	number  int
	own     map[*Thing]*declared
	refused []deploy.Finding
}

func (a *admission) refuse(key Key, format string, args ...any) {
	a.refused = append(a.refused, deploy.Finding{Sort: key.Sort, Name: key.Name, Reason: fmt.Sprintf(format, args...)})
}

// applyChanges passes over one that names nothing. That is how a new store sees an old change.
func (a *admission) applyChanges() {
	for _, c := range a.set.changes {
		if c.Verb != deploy.Renames {
			a.apply(c)
		}
	}
}

// namesOf lists all that a declared thing has had, the oldest first, with their parts as they are stored.
func (a *admission) namesOf(d *declared) (names []string) {
	stored := func(name string) string { return a.withStoredParts(Key{d.Sort, name}).Name }
	for _, name := range append(slices.Clip(d.Former), d.Name) {
		names = append(names, stored(name))
	}
	for found := true; found; {
		found = false
		for _, c := range a.set.changes {
			if c.Verb == deploy.Renames && c.Sort == d.Sort && slices.Contains(names, stored(c.To)) && !slices.Contains(names, stored(c.Name)) {
				names, found = slices.Insert(names, 0, stored(c.Name)), true
			}
		}
	}
	return names
}

func (a *admission) declare(d *declared) {
	names := a.namesOf(d)
	if kind, _ := splitMember(names[len(names)-1]); d.Sort == deploy.Command && slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, kind+".") }) {
		a.refuse(d.Key, "a command cannot move to another aggregate")
		names = names[len(names)-1:]
	}
	var t *Thing
	for _, name := range names {
		switch found := a.named[Key{d.Sort, name}]; {
		case t == nil:
			t = found
		case found != nil && found != t:
			a.refuse(d.Key, "it cannot have been %s, since the store has both, each with its own history", a.LatestName(t))
			a.own[found] = d
		}
	}
	if t == nil {
		t = a.add(d, names)
	} else if other := a.own[t]; other != nil {
		a.refuse(d.Key, "it is the same as %s, since a name stays taken after a rename; give one of them a new name", other.Name)
		return
	}
	a.own[t], t.GivesUp, t.Published = d, t.GivesUp || d.GivesUp, d.Published
	a.rename(t, names)
	if t.isStored() {
		a.reshape(t, d, names)
	} else {
		a.markReply(t, d)
	}
	a.vary(t, d)
}

// add stores a new thing under its oldest name, since a store of format 1 may have it under that. An event
// or a timer, which that format stored under its latest name, keeps all as names to read.
func (a *admission) add(d *declared, names []string) *Thing {
	t := &Thing{Key: Key{d.Sort, names[0]}, Since: a.number, First: d.First}
	if last := len(names) - 1; t.isStored() {
		t.Name, t.Former = names[last], names[:last]
	}
	for _, of := range d.Of {
		t.Of = append(t.Of, a.Find(of).Key)
	}
	a.Things = append(a.Things, t)
	return t
}

// rename adds the names that a thing lacks. The last is the build's, and becomes the latest even if it is an old one.
func (a *admission) rename(t *Thing, names []string) {
	for _, name := range names {
		if !slices.Contains(t.names(), name) && a.named[Key{t.Sort, name}] == nil {
			t.Aliases = append(t.Aliases, name)
		}
	}
	if own := names[len(names)-1]; t.latestName() != own && slices.Contains(t.names(), own) {
		t.Aliases = append(slices.DeleteFunc(t.Aliases, func(name string) bool { return name == own }), own)
	}
	a.index(t)
}

// checkSharedNames keeps a saga and a projection from answering to one name, since a wait does not say which it means.
func (a *admission) checkSharedNames() {
	for _, t := range a.Things {
		if t.Sort != deploy.Projection || a.own[t] == nil {
			continue
		}
		for _, name := range t.names() {
			if saga := a.own[a.named[Key{deploy.Saga, name}]]; saga != nil {
				a.refuse(a.own[t].Key, "it shares the name %s with the saga %s, since a name stays taken after a rename; give one of them a new name", name, saga.Name)
				break
			}
		}
	}
}

// reshape needs the build to read all that is stored of an event or a timer.
func (a *admission) reshape(t *Thing, d *declared, names []string) {
	before := len(a.refused)
	if t.First != d.First || slices.ContainsFunc(append(slices.Clip(t.Former), t.Name), func(name string) bool { return !slices.Contains(names, name) }) {
		a.refuse(d.Key, "it is stored as %s, and began as %q; keep its declarations from that one on", t.Name, t.First)
	}
	evolve := map[deploy.Sort]string{deploy.Event: "domain.Evolve", deploy.Timer: "domain.EvolveTimer"}[t.Sort]
	if t.Shape == nil {
		t.Shape = d.Shape
	}
	for _, diff := range d.Shape.cannotRead(t.Shape, "") {
		field := Key{deploy.Field, d.Name + ":" + diff.path}
		switch {
		case diff.path == "":
			a.refuse(d.Key, "it is stored as %s, and this build has %s; keep the old type, and add a revision with %s", diff.theirs, diff.ours, evolve)
		case diff.ours != "":
			a.refuse(field, "it is stored as %s, and this build has %s; keep the old type, and add a revision with %s", diff.theirs, diff.ours, evolve)
		default:
			a.refuse(field, "it may be stored, and this build lacks it; keep the old type and add a revision with %s or, to do without its values, add to Config.Changes: %s", evolve, deploy.Ignore(field.Name))
		}
	}
	if len(a.refused) > before {
		return
	}
	for _, diff := range t.Shape.cannotRead(d.Shape, "") {
		if diff.ours == "" {
			if t.Added == nil {
				t.Added = map[string]int{}
			}
			t.Added[diff.path] = a.number
		}
	}
	t.Shape = d.Shape.joined(t.Shape)
}

// vary records a projection's variants. One that writes tables cannot be rebuilt, so each of its revisions has only one.
func (a *admission) vary(t *Thing, d *declared) {
	for _, v := range a.variantsOf(d) {
		for _, earlier := range t.Variants {
			if earlier.Revision == v.Revision && earlier.ID() != v.ID() && (earlier.Row == nil || v.Row == nil) {
				a.refuse(d.Key, "revision %d has changed, and troupe cannot rebuild the service's own tables; have it write new or emptied ones, and declare it WithRevision(%d)", v.Revision, t.highestRevision()+1)
				return
			}
			v.Unmarked = v.Unmarked || earlier.Unmarked && earlier.ID() == v.ID()
		}
		t.Variants = append(slices.DeleteFunc(t.Variants, func(earlier Variant) bool { return earlier.ID() == v.ID() }), v)
	}
}

func (t *Thing) highestRevision() int {
	return slices.MaxFunc(t.Variants, func(a, b Variant) int { return a.Revision - b.Revision }).Revision
}

// variantsOf gives the events of a declared projection their stored names.
func (l *Ledger) variantsOf(d *declared) []Variant {
	variants := slices.Clone(d.Variants)
	for i := range variants {
		events := slices.Clone(variants[i].Events)
		for j, event := range events {
			events[j] = l.storedName(Key{deploy.Event, event})
		}
		slices.Sort(events)
		variants[i].Events = events
	}
	return variants
}

// checkRetired refuses to run again, by accident, what was stopped. Any other retired thing may simply come back.
func (a *admission) checkRetired() {
	for _, t := range a.Things {
		d := a.own[t]
		retires := func(c deploy.Change) bool { return c.Verb == deploy.Retires && a.Find(Key{c.Sort, c.Name}) == t }
		switch {
		case d == nil || !t.Retired:
		case slices.ContainsFunc(a.set.changes, retires) && t.Sort == deploy.Aggregate && !d.served:
			a.refuse(d.Key, "a saga still calls it; if it has moved to another service, retire its events and timers instead")
		case slices.ContainsFunc(a.set.changes, retires):
			a.refuse(d.Key, "this build both declares and retires it; delete one or the other")
		case t.runsByItself():
			a.refuse(d.Key, "it is retired; delete it or, to have it go on from where it stopped, add to Config.Changes: %s", deploy.Revive(d.Sort, d.Name))
		default:
			t.Retired = false
		}
	}
}

func (a *admission) refuseDropped(t *Thing) {
	key := Key{t.Sort, a.LatestName(t)}
	retire, newName := deploy.Retire(key.Sort, key.Name), a.guessNewName(t)
	switch {
	case t.Sort == deploy.Service:
		a.refuse(key, "the store is that service's; if this build is the same service, set Config.Service to that name, or add to Config.Changes: %s", deploy.Rename(key.Sort, key.Name, newName))
	case t.Sort == deploy.Event:
		a.refuse(key, "it may be stored, and this build cannot read it; keep its Apply, give a new name with domain.Rename or, to pass over what is stored, add to Config.Changes: %s", retire)
	case t.Sort == deploy.Timer:
		a.refuse(key, "it may be pending, and this build lacks it; keep its OnTimer, give a new name with domain.RenameTimer or, to drop what is pending, add to Config.Changes: %s", retire)
	case newName != "" && t.Sort != deploy.Handler:
		a.refuse(key, "this build lacks it; add to Config.Changes either %s or %s", deploy.Rename(key.Sort, key.Name, newName), retire)
	default:
		a.refuse(key, "this build lacks it; add to Config.Changes: %s", retire)
	}
}

// guessNewName returns that of a new thing which could be a dropped one, or "". It prefers one that ends alike.
func (a *admission) guessNewName(dropped *Thing) (guess string) {
	ending := func(name string) string { return name[strings.LastIndexAny(name, "./")+1:] }
	for _, t := range a.Things {
		if t.Since == a.number && t.Sort == dropped.Sort && slices.Equal(t.Of, dropped.Of) && (guess == "" || ending(t.Name) == ending(dropped.latestName())) {
			guess = a.own[t].Name
		}
	}
	return guess
}
