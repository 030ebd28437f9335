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
	// Most subjects have no entry, which one read shows of them all.
	ranges := make([]store.Range, len(scrubs))
	for i, s := range scrubs {
		ranges[i] = store.Range{Prefix: s.Subject.within(journalSpace), Limit: 1}
	}
	firsts, err := in.Cells(ctx, ranges)
	for i := 0; i < len(firsts) && err == nil; i++ {
		if len(firsts[i]) > 0 {
			err = scrubs[i].run(ctx, in)
		}
	}
	return err
}

func (s *JournalScrub) run(ctx context.Context, in store.Store) error {
	for cells, err := range store.CellPages(ctx, in, store.Range{Prefix: s.Subject.within(journalSpace), Limit: page}) {
		if err != nil {
			return err
		}
		var finished []store.Cell
		var edits []Edit
		for _, cell := range cells {
			entry, err := decode[storedEntry](cell)
			if err != nil || !s.covers(&entry) {
				continue
			}
			if slices.Contains(s.Stopped, Name{Base: entry.Saga}) {
				edits = append(edits, Edit{Prefix: cell.Key, Change: changeTo((*storedEntry).erase), RestsOn: s.RestsOn, Changed: &s.Changed})
				continue
			}
			passed, parked, err := Passed(ctx, in, Name{Base: entry.Saga}, entry.Ref, entry.Position)
			switch {
			case err != nil:
				return err
			case !passed || parked != nil:
				s.Needed = &entry.Journal
				continue
			case !s.Subject.Has(entry.Ref):
				edits = append(edits, s.Quotes(entry.Ref)...)
			}
			finished, s.Changed = append(finished, cell), true
		}
		if err := Rewrite(ctx, in, edits); err != nil {
			return err
		}
		if _, err := sweepEntries(ctx, in, finished); err != nil {
			return err
		}
	}
	return nil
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
