package core

import (
	"context"
	"slices"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// A survey goes by the stored declarations, so it covers what only another build has.

// sagas lists the sagas and the timers: those that run, and those that are retired.
func (c *Core) sagas() (running, stopped []progress.Name) {
	for _, t := range c.ledger.Things {
		switch {
		case t.Sort == deploy.Saga && c.ledger.IsRetired(t):
			stopped = append(stopped, progress.Name{Base: t.Name})
		case t.Sort == deploy.Saga:
			running = append(running, progress.Name{Base: t.Name})
		case t.Sort == deploy.Timer && !slices.Contains(running, progress.Name{Base: progress.Timers}):
			running = append(running, progress.Name{Base: progress.Timers})
		}
	}
	return running, stopped
}

// concerns reports whether a subscription may get any of a subject's commits.
func (c *Core) concerns(name progress.Name, subject progress.Subject) bool {
	switch {
	case subject.IsTenant():
		return true
	case name.Revision > 0:
		return c.ledger.Projects(name.Base, subject.Kind)
	case name.Base == progress.Timers:
		return c.ledger.HasTimers(subject.Kind)
	}
	return name.Base != progress.Erasures && c.ledger.Handles(name.Base, subject.Kind)
}

// shown gives a subscription its latest name.
func (c *Core) shown(name progress.Name) string {
	sort := deploy.Saga
	if name.Revision > 0 {
		sort = deploy.Projection
	}
	if t := c.ledger.Find(declarations.Key{Sort: sort, Name: name.Base}); t != nil {
		name.Base = c.ledger.LatestName(t)
	}
	return name.String()
}

// demand calls unmet for each job and each subscription that has not handled its commits.
func (b *batch) demand(ctx context.Context, in store.Store, tasks []*task, names []progress.Name, unmet func(*task, *progress.Demand)) error {
	standings, err := progress.ReadStandings(ctx, in, names)
	if err != nil {
		return err
	}
	var demands []*progress.Demand
	var askers []*task
	for _, t := range tasks {
		for i, name := range names {
			if b.concerns(name, t.Subject) {
				demands, askers = append(demands, &progress.Demand{Standing: &standings[i], Subject: t.Subject, Before: t.restsOn(b.Partitions)}), append(askers, t)
			}
		}
	}
	if err := progress.Answer(ctx, in, demands); err != nil {
		return err
	}
	for i, d := range demands {
		if !d.IsMet() {
			unmet(askers[i], d)
		}
	}
	return nil
}

// await leaves out the reason of a parking, which may hold what is being erased.
func (b *batch) await(t *task, d *progress.Demand) {
	kind, name := d.Standing.Name.Kind(), b.shown(d.Standing.Name)
	switch cursor := d.Cursor; {
	case cursor != nil && cursor.Parking != nil && !cursor.Parking.Resuming:
		t.waitFor(kind, name, "has parked version %d of %s", cursor.Version, cursor.Ref)
	case cursor != nil:
		t.waitFor(kind, name, "has not finished version %d of %s", cursor.Version, cursor.Ref)
	case d.Standing.Stalled != "":
		t.waitFor(kind, name, "is stalled")
	default:
		t.waitFor(kind, name, "has not read that far")
	}
}

// surveySagas waits for the notices too, which may show that a record has come despite its tenant's deletion.
func (b *batch) surveySagas(ctx context.Context, in store.Store, tasks []*task) error {
	running, _ := b.sagas()
	if err := b.demand(ctx, in, tasks, append(running, progress.Name{Base: progress.Erasures}), b.await); err != nil {
		return err
	}
	tasks = slices.DeleteFunc(tasks, func(t *task) bool { return !t.mayWork() || t.Stage != domain.StageSagas })
	return b.scrubJournals(ctx, in, tasks, b.awaitJournal)
}

func (b *batch) awaitJournal(t *task, needed *progress.Journal) {
	t.waitFor("saga", b.shown(progress.Name{Base: needed.Saga}), "has stored its values for an unfinished commit of %s", needed.Ref)
}

// projection is one that any build declares, with its view.
type projection struct {
	*declarations.Thing
	cell store.Cell
	progress.View
}

func (b *batch) projections(ctx context.Context, in store.Store) (all []projection, _ error) {
	var keys []string
	for _, t := range b.ledger.Things {
		if t.Sort == deploy.Projection {
			all, keys = append(all, projection{Thing: t}), append(keys, progress.ViewSpace+t.Name)
		}
	}
	cells, err := in.Get(ctx, keys)
	for i := 0; i < len(cells) && err == nil; i++ {
		all[i].cell = cells[i]
		all[i].View, err = progress.DecodeView(cells[i])
	}
	return slices.DeleteFunc(all, func(p projection) bool { return p.cell.Value == nil }), err
}

// surveyProjections finds which have yet to handle the erasures, and removes the rows that none ever will.
func (b *batch) surveyProjections(ctx context.Context, in store.Store, tasks []*task) error {
	tasks = slices.DeleteFunc(tasks, func(t *task) bool { return t.Partition > 0 || t.After > 0 }) // once for each pass
	if len(tasks) == 0 {
		return nil
	}
	all, err := b.projections(ctx, in)
	if err != nil {
		return err
	}
	var running []progress.Name
	for _, p := range all {
		concerned := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !b.concerns(progress.Name{Base: p.Name, Edition: p.Edition}, t.Subject) })
		if len(concerned) == 0 {
			continue
		}
		if !b.ledger.IsRetired(p.Thing) {
			running = append(running, p.Editions(p.Name)...)
		}
		if err := b.discard(ctx, in, concerned, &p); err != nil {
			return err
		}
	}
	if err := b.demand(ctx, in, tasks, running, b.await); err != nil {
		return err
	}
	return removeRows(ctx, in, tasks, all)
}

// discard removes the rows of a projection that have not seen the erasures and never will: those of earlier
// editions, and all of one that is retired. Served rows from before a mark are waited for, until new ones replace them.
func (b *batch) discard(ctx context.Context, in store.Store, tasks []*task, p *projection) error {
	if p.Tables { // they are beyond reach, and their progress must stay
		return nil
	}
	found, err := progress.Discard(ctx, in, p.Name, p.cell)
	if found {
		noteChange(tasks)
	}
	aggregates := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.Subject.IsTenant() })
	if err != nil || len(aggregates) == 0 {
		return err
	}
	behind := b.ledger.LacksMarks(p.Thing, p.Variant)
	if !b.ledger.IsRetired(p.Thing) {
		for i := 0; i < len(aggregates) && behind; i++ {
			aggregates[i].waitFor("projection", b.shown(progress.Name{Base: p.Name, Edition: p.Edition}), "serves rows from before a field was marked")
		}
		return nil
	}
	if hasRows, err := progress.HasRows(ctx, in, p.Name); !hasRows {
		return err
	}
	if err := b.demand(ctx, in, aggregates, p.Editions(p.Name), func(*task, *progress.Demand) { behind = true }); err != nil || !behind {
		return err
	}
	noteChange(tasks)
	return progress.StartOver(ctx, in, p.Name, p.cell)
}

func noteChange(tasks []*task) {
	for _, t := range tasks {
		t.changed = true
	}
}

// removeRows removes those of the tenants for which no projection has anything left to do.
func removeRows(ctx context.Context, in store.Store, tasks []*task, all []projection) error {
	var edits []progress.Edit
	for _, t := range tasks {
		for i := 0; i < len(all) && t.Subject.IsTenant() && t.mayWork(); i++ {
			for _, name := range all[i].Editions(all[i].Name) {
				edits = append(edits, t.own(name.RowEdits(t.Subject.Tenant), in.Info().Partitions)...)
			}
		}
	}
	return progress.Rewrite(ctx, in, edits)
}
