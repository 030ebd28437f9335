package progress

import (
	"context"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// JournalScrub takes a subject's values out of sagas' journals: the steps of its commits
// before a position, and the stored reads of its state before a version, whoever has made those.
//
// A saga that has not finished the commit needs its entries, so they stay and are reported. Those of
// a stopped saga are marked as erased, which parks the commit if it is ever attempted again.
type JournalScrub struct {
	Subject Subject
	// Position and Version are those of the erasing commit. They do not count for a tenant.
	Position uint64
	Version  int64
	Stopped  []Name
	RestsOn  []store.Mark
	// Quotes returns the edits to make before a read is removed that a saga has made for another aggregate.
	Quotes func(reader domain.Ref) []Edit

	// Needed is the journal of an entry that had to stay, if any. Changed says that another has not.
	Needed  *Journal
	Changed bool
}

// ScrubJournals carries out scrubs.
func ScrubJournals(ctx context.Context, in store.Store, scrubs []*JournalScrub) error {
	var parts []part
	for _, s := range scrubs {
		own := func(ctx context.Context, in store.Store, cells []store.Cell) error {
			return s.scrub(ctx, in, cells, s.covers)
		}
		parts = append(parts, part{s.Subject.within(journalSpace), own}, part{s.Subject.within(skipReadSpace), s.followLinks})
	}
	return scrubParts(ctx, in, parts)
}

// ScrubSteps removes the steps of other aggregates' commits, in whose handling a saga has learnt the subject's values.
// A journal that names no saga stands for that of each.
func (s *JournalScrub) ScrubSteps(ctx context.Context, in store.Store, of []Journal) error {
	parts := make([]part, len(of))
	for i, j := range of {
		parts[i] = part{Subject(j.Ref).within(journalSpace), func(ctx context.Context, in store.Store, cells []store.Cell) error {
			return s.scrub(ctx, in, cells, func(e *storedEntry) bool {
				return e.Step != "" && e.Version == j.Version && (j.Saga == "" || e.Saga == j.Saga)
			})
		}}
	}
	return scrubParts(ctx, in, parts)
}

// part is the cells with a prefix, and what to do with each page of them.
type part struct {
	prefix string
	scrub  func(context.Context, store.Store, []store.Cell) error
}

func scrubParts(ctx context.Context, in store.Store, parts []part) error {
	for some := range slices.Chunk(parts, page) {
		// Most have no cell, which one read shows of them all.
		ranges := make([]store.Range, len(some))
		for i, p := range some {
			ranges[i] = store.Range{Prefix: p.prefix, Limit: 1}
		}
		firsts, err := in.Cells(ctx, ranges)
		for i := 0; i < len(firsts) && err == nil; i++ {
			if len(firsts[i]) > 0 {
				err = some[i].run(ctx, in)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *part) run(ctx context.Context, in store.Store) error {
	for cells, err := range store.CellPages(ctx, in, store.Range{Prefix: p.prefix, Limit: page}) {
		if err == nil {
			err = p.scrub(ctx, in, cells)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scrub takes out the entries of a page that it covers.
func (s *JournalScrub) scrub(ctx context.Context, in store.Store, cells []store.Cell, covers func(*storedEntry) bool) error {
	var finished []store.Cell
	var stopped []Edit
	var readers []Journal
	for _, cell := range cells {
		entry, err := decode[storedEntry](cell)
		if err != nil || !covers(&entry) {
			continue
		}
		if slices.Contains(s.Stopped, Name{Base: entry.Saga}) {
			stopped = append(stopped, Edit{Prefix: cell.Key, Change: changeTo((*storedEntry).erase), RestsOn: s.RestsOn, Changed: &s.Changed})
		} else if passed, parked, err := Passed(ctx, in, Name{Base: entry.Saga}, entry.Ref, entry.Position); err != nil {
			return err
		} else if !passed || parked != nil {
			s.Needed = &entry.Journal
			continue
		} else {
			finished, s.Changed = append(finished, cell), true
		}
		if entry.Step == "" && !s.Subject.Has(entry.Ref) {
			readers = append(readers, entry.Journal)
		}
	}
	// A read goes last, since only it leads to what the saga has made of the state.
	if err := s.ScrubSteps(ctx, in, readers); err != nil {
		return err
	}
	for _, edits := range [][]Edit{s.quotesOf(readers), stopped} {
		if err := Rewrite(ctx, in, edits); err != nil {
			return err
		}
	}
	_, err := sweepEntries(ctx, in, finished)
	return err
}

// followLinks masks the reasons that a page of links leads to, and then removes the links.
func (s *JournalScrub) followLinks(ctx context.Context, in store.Store, links []store.Cell) error {
	readers, removals := make([]Journal, 0, len(links)), make([]Edit, len(links))
	for i, link := range links {
		if j, err := decode[Journal](link); err == nil && !s.Subject.Has(j.Ref) {
			readers = append(readers, j)
		}
		removals[i] = Edit{Prefix: link.Key, Change: remove, RestsOn: s.RestsOn, Changed: &s.Changed}
	}
	if err := Rewrite(ctx, in, s.quotesOf(readers)); err != nil {
		return err
	}
	return Rewrite(ctx, in, removals)
}

func (s *JournalScrub) quotesOf(readers []Journal) (edits []Edit) {
	for _, j := range readers {
		edits = append(edits, s.Quotes(j.Ref)...)
	}
	return edits
}

func (s *JournalScrub) covers(e *storedEntry) bool {
	switch {
	case e.Erased:
		return false
	case s.Subject.IsTenant():
		return true
	case e.Lifetime != nil:
		return e.Lifetime.Version < s.Version
	}
	return s.Subject.Has(e.Ref) && e.Position < s.Position
}

func (e *storedEntry) erase() (changed bool) {
	changed, e.Entry = !e.Erased, Entry{Erased: true}
	return changed
}
