package core

import (
	"context"
	"errors"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	// turnBytes is the size of the records beyond which further jobs wait for the next turn.
	turnBytes = 16 << 20
	// loadsAtOnce bounds the aggregates of one read, each of which may bring [store.PageBytes].
	loadsAtOnce = 16
	// scansAtOnce bounds the pages of the logs that a tenant's turn looks through.
	scansAtOnce = 64
)

// page is the records of a subject that one turn has read.
type page struct {
	records []store.Record
	bytes   int
	// commit is the erasing one, and marks are those of its aggregate. A tenant has neither.
	commit *store.Record
	marks  *declarations.Marks

	// The rest is where the pass stands afterwards.
	partition   int
	after, done uint64
	last        bool
}

func (p *page) add(record *store.Record) {
	p.records, p.bytes = append(p.records, *record), p.bytes+record.Size()
}

// deletions has one for each aggregate that begins on the page, with a commit or with a rejection.
func (p *page) deletions() (all []Deletion) {
	seen := map[domain.Ref]bool{}
	for i := range p.records {
		if record := &p.records[i]; record.Version <= 1 && !seen[record.Ref] {
			seen[record.Ref], all = true, append(all, Deletion{Ref: record.Ref})
		}
	}
	return all
}

// read gives jobs their next pages, for as long as there is room. Damage holds up only the job that meets it.
func (b *batch) read(ctx context.Context, in store.Store, tasks []*task) error {
	limit := max(b.Page/len(tasks), 1)
	for bytes, width := 0, loadsAtOnce; len(tasks) > 0 && bytes < turnBytes; {
		var err error
		some := tasks[:min(len(tasks), width)]
		if tenant := slices.IndexFunc(some, func(t *task) bool { return t.Subject.IsTenant() }); tenant == 0 {
			some, err = some[:1], b.scan(ctx, in, some[0])
		} else {
			if tenant > 0 {
				some = some[:tenant]
			}
			err = b.loadPages(ctx, in, some, limit)
		}
		switch damaged := errors.Is(err, store.ErrDamaged); {
		case damaged && len(some) > 1:
			width = 1
			continue
		case damaged:
			some[0].waitFor("aggregate", some[0].Subject.Key(), "cannot be read: %v", err)
		case err != nil:
			return err
		}
		for _, t := range some {
			if t.page != nil {
				bytes += t.page.bytes
			}
		}
		tasks = tasks[len(some):]
	}
	return nil
}

// loadPages reads the next records of some aggregates, each with its erasing commit.
func (b *batch) loadPages(ctx context.Context, in store.Store, tasks []*task, limit int) error {
	var queries []store.Query
	for _, t := range tasks {
		partition, ref := t.Commit(b.Partitions).Partition, domain.Ref(t.Subject)
		queries = append(queries, store.Query{Partition: partition, Ref: ref, After: t.After, Limit: limit}, store.Query{Partition: partition, Ref: ref, After: t.Position - 1, Limit: 1})
	}
	histories, err := in.Load(ctx, queries)
	if err != nil {
		return err
	}
	for i, t := range tasks {
		history, commit := &histories[2*i], histories[2*i+1].Records
		if t.refused = len(commit) == 0 || commit[0].Head != t.Commit(b.Partitions).Head; t.refused { // a failover has lost it, and the job with it
			continue
		}
		p := &page{commit: &commit[0], marks: b.ledger.Marks(t.Subject.Kind), after: t.After, done: t.Done, last: !history.More}
		for j := range history.Records {
			record := &history.Records[j]
			if record.Head.Position >= t.Position {
				p.last = true
				break
			}
			p.add(record)
			p.after, p.done = record.Head.Position, max(p.done, uint64(record.Version))
		}
		t.page = p
	}
	return nil
}

// scan looks through the logs for a tenant's next records, since a store has no index by tenant.
func (b *batch) scan(ctx context.Context, in store.Store, t *task) error {
	p := &page{partition: t.Partition, after: t.After, done: t.Done}
	for scans := 0; p.partition < len(t.Heads) && scans < scansAtOnce && len(p.records) < b.Page && p.bytes < store.PageBytes; {
		left := t.Heads[p.partition][0] - p.after
		if left == 0 {
			p.partition, p.after = p.partition+1, 0
			continue
		}
		tail, err := store.ReadTail(ctx, in, store.Span{Partition: p.partition, After: p.after, Limit: int(min(left, uint64(b.Page)))})
		if t.refused = err == nil && len(tail.Records) == 0; err != nil || t.refused {
			return err
		}
		for i := range tail.Records {
			if t.Subject.Has(tail.Records[i].Ref) {
				p.add(&tail.Records[i])
			}
		}
		scans, p.after, p.done = scans+1, p.after+uint64(len(tail.Records)), p.done+uint64(len(tail.Records))
	}
	p.last, t.page = p.partition == len(t.Heads), p
	return nil
}

// replace gives the records of the pages their erased form, unless the jobs have been lost or changed.
func (b *batch) replace(ctx context.Context, in store.Store, tasks []*task) error {
	tasks = slices.DeleteFunc(tasks, func(t *task) bool { return t.page == nil || t.needed })
	checks := make([]store.Swap, len(tasks))
	for i, t := range tasks {
		checks[i].Unchanged = []store.Cell{progress.Unchanged(t.cell), b.fence()}
	}
	refusals, err := in.Swap(ctx, checks)
	var erasures []store.Erasure
	var owners []*task
	for i, refusal := range refusals {
		if t := tasks[i]; refusal != nil {
			t.refused = true
		} else {
			for _, e := range t.erasures(b.Partitions) {
				erasures, owners = append(erasures, e), append(owners, t)
			}
		}
	}
	if err != nil || len(erasures) == 0 {
		return err
	}
	refusals, err = in.Erase(ctx, erasures)
	for i, refusal := range refusals {
		owners[i].refused = owners[i].refused || refusal != nil
	}
	return err
}

// erasures returns one for each aggregate of the page that has a record to replace, or may have a snapshot to remove.
func (t *task) erasures(partitions int) (all []store.Erasure) {
	p, places := t.page, map[domain.Ref]int{}
	erasureOf := func(ref domain.Ref) *store.Erasure {
		if _, found := places[ref]; !found {
			places[ref], all = len(all), append(all, store.Erasure{Partition: store.PartitionOf(ref, partitions), Ref: ref})
		}
		return &all[places[ref]]
	}
	for i := range p.records {
		was := &p.records[i]
		if erasure, _ := aggregate.ErasureOf(was); erasure.Deleted { // it holds nothing, and projections need it
			erasureOf(was.Ref)
			continue
		}
		now, err := aggregate.Erasure{Deleted: t.Deleted}.Erase(was, p.marks)
		if err != nil {
			t.waitFor("aggregate", was.Ref.String(), "has a record at position %d that cannot be erased: %s", was.Head.Position, whyNot(err))
			return nil
		}
		if !now.SameContent(was) {
			e := erasureOf(was.Ref)
			e.Records, t.changed = append(e.Records, store.Replacement{Was: *was, Now: now}), true
		}
	}
	if p.commit != nil && (p.last || len(all) > 0) { // with that, the store refuses the erasure if it has lost the commit
		e := erasureOf(p.commit.Ref)
		e.Records = append(e.Records, store.Replacement{Was: *p.commit, Now: *p.commit})
	}
	return all
}

// whyNot leaves out the text of a decoder's error, which may quote the record.
func whyNot(err error) string {
	if errors.Is(err, declarations.ErrOutdated) {
		return "no build has declared its event, so only deleting the aggregate removes it"
	}
	return "it is unreadable"
}
