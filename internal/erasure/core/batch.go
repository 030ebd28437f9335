package core

import (
	"bytes"
	"context"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// batch is the jobs of one page of notices. They share each call to the store.
type batch struct {
	*Core
	// tasks are those that can still go on in this round.
	tasks []*task
	turns int
	// after is the key of the last notice, and last says that no other follows.
	after string
	last  bool
}

// passes are the stages that go through records, and scrubs those of them that replace any.
var (
	passes = []domain.ErasureStage{domain.StageDeleting, domain.StageScrubbing, domain.StageChecking}
	scrubs = passes[1:]
)

// works are the parts of a turn, in order, each for the jobs in some stages. Cells come before
// records, since only the records as they were say which cells hold their values.
var works = []struct {
	name    string
	stages  []domain.ErasureStage
	perform func(*batch, context.Context, store.Store, []*task) error
}{
	{"close tenants", []domain.ErasureStage{domain.StageClosing, domain.StageSealing}, (*batch).close},
	{"survey the sagas", []domain.ErasureStage{domain.StageDraining, domain.StageSagas}, (*batch).surveySagas},
	{"survey the projections", []domain.ErasureStage{domain.StageProjections, domain.StageChecking}, (*batch).surveyProjections},
	{"read records", passes, (*batch).read},
	{"scrub cells", scrubs, (*batch).scrubCells},
	{"replace records", scrubs, (*batch).replace},
}

// load reads the next page of notices with their jobs, and the declarations if those have changed.
func (b *batch) load(ctx context.Context, in store.Store) error {
	asked := store.Range{Prefix: progress.NoticeSpace, After: b.after, Limit: b.Batch}
	pages, err := in.Cells(ctx, []store.Range{asked, {Prefix: controlSpace, Limit: maxControl}, {Prefix: declarations.RevisionKey, Limit: 1}})
	if err != nil {
		return err
	}
	if b.ledger == nil || len(pages[2]) == 0 || !bytes.Equal(pages[2][0].Value, b.revision) {
		if b.ledger, b.revision, err = declarations.ReadRevision(ctx, in); err != nil {
			return err
		}
		b.marks, b.ready = b.ledger.AllMarks(), nil
	}
	b.control, b.last = decodeControl(pages[1]), asked.IsLast(pages[0])
	if len(pages[0]) == 0 {
		return nil
	}
	keys := make([]string, len(pages[0]))
	for i, cell := range pages[0] {
		keys[i], b.after = JobSpace+cell.Key[len(progress.NoticeSpace):], cell.Key
	}
	jobs, err := in.Get(ctx, keys)
	for i, cell := range jobs {
		if t := newTask(pages[0][i], cell, b.ledger); t != nil {
			b.tasks = append(b.tasks, t)
		}
	}
	return err
}

// begin sets aside the jobs that cannot go on in this round, and reports whether any is left.
func (b *batch) begin() bool {
	b.tasks = slices.DeleteFunc(b.tasks, func(t *task) bool {
		b.needsBarrier = b.needsBarrier || !t.refused && t.Barrier > b.control.barrier.Number
		if t.Stage == domain.StagePurging && !t.refused && len(b.ready) < maxReady {
			b.ready = append(b.ready, t)
		}
		rests := t.refused || t.rests || t.Stage == domain.StagePurging
		t.findings = findings{}
		return rests
	})
	return len(b.tasks) > 0
}

// work returns the step of the next part of the turn that any job needs.
func (b *batch) work(part int) *Step {
	for ; part < len(works); part++ {
		w := works[part]
		tasks := slices.DeleteFunc(slices.Clone(b.tasks), func(t *task) bool { return !t.mayWork() || !slices.Contains(w.stages, t.Stage) })
		if len(tasks) > 0 {
			return &Step{
				Name: w.name, then: func() *Step { return b.work(part + 1) },
				Perform: func(ctx context.Context, in store.Store) error { return w.perform(b, ctx, in, tasks) },
			}
		}
	}
	return b.delete()
}

// delete has the aggregates deleted that a tenant's page has shown.
func (b *batch) delete() *Step {
	step := &Step{Name: "delete aggregates"}
	for _, t := range b.tasks {
		if t.Stage == domain.StageDeleting && t.page != nil {
			step.Deletions = append(step.Deletions, t.page.deletions()...)
		}
	}
	if len(step.Deletions) == 0 {
		return b.conclude()
	}
	step.then = func() *Step {
		for _, t := range b.tasks {
			t.noteDeletions(step.Deletions)
		}
		return b.conclude()
	}
	return step
}

// conclude ends a turn.
func (b *batch) conclude() *Step {
	for _, t := range b.tasks {
		t.advance(&b.control, b.members)
	}
	if !slices.ContainsFunc(b.tasks, (*task).isUnsaved) {
		return b.turn(b)
	}
	return &Step{Name: "save the erasures", Perform: b.save, then: func() *Step { return b.turn(b) }}
}

// close has the declarations say that tenants are closed. The jobs go on once those are read again.
func (b *batch) close(ctx context.Context, in store.Store, tasks []*task) error {
	closures := map[string]declarations.Closure{}
	for _, t := range tasks {
		closure := declarations.Closed
		if t.Stage == domain.StageSealing {
			closure = declarations.Sealed
		}
		if b.ledger.Tenants[t.Subject.Tenant] < closure {
			closures[t.Subject.Tenant], t.refused = closure, true
		}
	}
	if len(closures) == 0 {
		return nil
	}
	b.moved = true
	return declarations.CloseTenants(ctx, in, closures)
}

// save stores the jobs that have changed. One that is complete takes its notice with it.
func (b *batch) save(ctx context.Context, in store.Store) error {
	tasks := slices.DeleteFunc(slices.Clone(b.tasks), func(t *task) bool { return !t.isUnsaved() })
	var heads [][2]uint64
	if slices.ContainsFunc(tasks, (*task).lacksHeads) {
		read, err := in.Heads(ctx)
		if err != nil {
			return err
		}
		for _, head := range read {
			heads = append(heads, [2]uint64{head.Position, head.Token})
		}
	}
	swaps := make([]store.Swap, len(tasks))
	for i, t := range tasks {
		if t.Stamp = b.stamp(); t.lacksHeads() {
			t.Heads = heads
		}
		swaps[i] = b.swapOf(t)
	}
	refusals, err := in.Swap(ctx, swaps)
	for i, refusal := range refusals {
		t := tasks[i]
		t.cell.Value, t.refused = swaps[i].Cells[0].Value, refusal != nil
		b.moved = b.moved || !t.refused && !t.rests
	}
	return err
}

func (b *batch) swapOf(t *task) store.Swap {
	swap := store.Swap{Cells: []store.Cell{progress.Replace(t.cell, encode(&t.Job))}, Unchanged: []store.Cell{b.fence()}, RestsOn: t.restsOn(b.Partitions)}
	if t.Stage == domain.StageComplete {
		swap.Cells = append(swap.Cells, progress.Replace(t.notice, nil))
	} else {
		swap.Unchanged = append(swap.Unchanged, progress.Unchanged(t.notice))
	}
	if t.Barrier > b.control.barrier.Number { // one that another scrubber has raised meanwhile may have come too early
		swap.Unchanged = append(swap.Unchanged, progress.Unchanged(b.control.barrierCell))
	}
	return swap
}

// fence is the condition that the store has the declarations that were read.
func (c *Core) fence() store.Cell {
	return progress.Unchanged(store.Cell{Key: declarations.RevisionKey, Value: c.revision})
}
