package core

import (
	"context"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// own makes edits the job's: they rest on what it does, and it learns whether they have changed anything.
func (t *task) own(edits []progress.Edit, partitions int) []progress.Edit {
	marks := t.restsOn(partitions)
	for i := range edits {
		edits[i].RestsOn, edits[i].Changed = marks, &t.changed
	}
	return edits
}

// scrubCells scrubs the cells that the records of each page lead to and, with the last page, those that are kept by subject.
func (b *batch) scrubCells(ctx context.Context, in store.Store, tasks []*task) error {
	running, stopped := b.sagas()
	sagas := slices.Concat(running, stopped)
	projections, err := b.projections(ctx, in)
	if err != nil {
		return err
	}
	for _, p := range projections {
		if b.ledger.IsRetired(p.Thing) {
			stopped = append(stopped, p.Editions(p.Name)...)
		}
	}
	var edits []progress.Edit
	var ending []*task
	for _, t := range tasks {
		if t.page == nil {
			continue
		}
		edits = append(edits, t.own(b.editsOfPage(t, sagas), b.Partitions)...)
		if t.page.last {
			edits, ending = append(edits, t.own(t.Subject.Leftovers(t.Position, t.Version, stopped, b.Partitions), b.Partitions)...), append(ending, t)
		}
	}
	if err := progress.Rewrite(ctx, in, edits); err != nil {
		return err
	}
	return b.scrubJournals(ctx, in, ending, func(t *task, _ *progress.Journal) { t.needed = true })
}

// editsOfPage returns those of the timers that the records have set, and of the sagas that they have rejected.
func (b *batch) editsOfPage(t *task, sagas []progress.Name) (edits []progress.Edit) {
	callers := map[domain.Ref]bool{}
	for i := range t.page.records {
		record := &t.page.records[i]
		edits = append(edits, progress.TimerEdits(record, store.PartitionOf(record.Ref, b.Partitions), t.page.marks, t.Deleted)...)
		if len(record.Rejection) == 0 || record.Erased {
			continue
		}
		origin, _ := message.DecodeOrigin(record.Origin) // an unreadable one names no caller
		if caller, ok := message.CausingAggregate(origin.CausationID); ok && !callers[caller] && !t.Subject.Has(caller) {
			callers[caller], edits = true, append(edits, t.Subject.Quotes(caller, sagas, b.Partitions)...)
		}
	}
	return edits
}

// scrubJournals calls needed for each job of which a saga still needs an entry.
func (b *batch) scrubJournals(ctx context.Context, in store.Store, tasks []*task, needed func(*task, *progress.Journal)) error {
	if len(tasks) == 0 {
		return nil
	}
	running, stopped := b.sagas()
	all := make([]*progress.JournalScrub, len(tasks))
	for i, t := range tasks {
		all[i] = &progress.JournalScrub{
			Subject: t.Subject, Position: t.Position, Version: t.Version, Stopped: stopped, RestsOn: t.restsOn(b.Partitions),
			Quotes: func(reader domain.Ref) []progress.Edit {
				return t.own(t.Subject.Quotes(reader, slices.Concat(running, stopped), b.Partitions), b.Partitions)
			},
		}
	}
	err := progress.ScrubJournals(ctx, in, all)
	for i, t := range tasks {
		if t.changed = t.changed || all[i].Changed; all[i].Needed != nil {
			needed(t, all[i].Needed)
		}
	}
	return err
}
