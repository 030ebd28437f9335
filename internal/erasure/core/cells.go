package core

import (
	"bytes"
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
		followed, told := b.follow(t, sagas)
		if len(told) > 0 {
			if err := b.scrubSteps(ctx, in, t, told); err != nil {
				return err
			}
		}
		if !t.mayWork() { // the operator still needs the reason of the parking that it waits for
			continue
		}
		if edits = append(edits, t.own(followed, b.Partitions)...); t.page.last {
			edits, ending = append(edits, t.own(t.Subject.Leftovers(t.Position, t.Version, stopped, b.Partitions), b.Partitions)...), append(ending, t)
		}
	}
	if err := progress.Rewrite(ctx, in, edits); err != nil {
		return err
	}
	return b.scrubJournals(ctx, in, ending, func(t *task, _ *progress.Journal) { t.needed = true })
}

// follow returns the edits of the timers that a page's records have set, and of the sagas that they have rejected or
// replied to. Told has the commits for which a saga has got a reply with anything to erase.
func (b *batch) follow(t *task, sagas []progress.Name) (edits []progress.Edit, told []progress.Journal) {
	callers := map[domain.Ref]bool{}
	for i := range t.page.records {
		record := &t.page.records[i]
		edits = append(edits, progress.TimerEdits(record, store.PartitionOf(record.Ref, b.Partitions), t.page.marks, t.Deleted)...)
		replied := t.erasesReply(record)
		if !replied && (len(record.Rejection) == 0 || record.Erased) {
			continue
		}
		origin, _ := message.DecodeOrigin(record.Origin) // an unreadable one names no caller
		caller, version, ok := message.CausingCommit(origin.CausationID)
		if !ok || t.Subject.Has(caller) {
			continue
		}
		if replied {
			told = append(told, progress.Journal{Ref: caller, Version: version})
		}
		if !callers[caller] {
			callers[caller], edits = true, append(edits, t.Subject.Quotes(caller, sagas, b.Partitions)...)
		}
	}
	return edits, told
}

func (t *task) erasesReply(record *store.Record) bool {
	if len(record.Reply) == 0 || t.Deleted {
		return len(record.Reply) > 0
	}
	masked, err := t.page.marks.MaskReply(record.Command, record.Reply)
	return err != nil || !bytes.Equal(masked, record.Reply)
}

// scrubSteps removes what sagas have stored for other aggregates' commits, or has the job wait for those.
func (b *batch) scrubSteps(ctx context.Context, in store.Store, t *task, of []progress.Journal) error {
	scrub := b.journalScrub(t)
	err := scrub.ScrubSteps(ctx, in, of)
	if t.changed = t.changed || scrub.Changed; scrub.Needed != nil {
		b.awaitJournal(t, scrub.Needed)
	}
	return err
}

// scrubJournals calls needed for each job of which a saga still needs an entry.
func (b *batch) scrubJournals(ctx context.Context, in store.Store, tasks []*task, needed func(*task, *progress.Journal)) error {
	all := make([]*progress.JournalScrub, len(tasks))
	for i, t := range tasks {
		all[i] = b.journalScrub(t)
	}
	err := progress.ScrubJournals(ctx, in, all)
	for i, t := range tasks {
		if t.changed = t.changed || all[i].Changed; all[i].Needed != nil {
			needed(t, all[i].Needed)
		}
	}
	return err
}

func (b *batch) journalScrub(t *task) *progress.JournalScrub {
	running, stopped := b.sagas()
	return &progress.JournalScrub{
		Subject: t.Subject, Position: t.Position, Version: t.Version, Stopped: stopped, RestsOn: t.restsOn(b.Partitions),
		Quotes: func(reader domain.Ref) []progress.Edit {
			return t.own(t.Subject.Quotes(reader, slices.Concat(running, stopped), b.Partitions), b.Partitions)
		},
	}
}
