package projector

import (
	"maps"
	"slices"

	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// An index's entry holds a copy of its row. So a page is one read of one range, as of one moment,
// and can neither show a row that has ceased to match nor show one twice.

// keptIndexes returns those of the declared indexes that an edition keeps up.
func keptIndexes(declared []*query.Index, edition progress.Edition) []*query.Index {
	return slices.DeleteFunc(slices.Clone(declared), func(x *query.Index) bool { return !edition.Indexes.Keeps(x.ID()) })
}

// hasEntries reports whether stored rows may have entries, if only in an index that was abandoned.
func (w *workspace) hasEntries() bool { return w.batch.Name.Indexes != "" }

// entriesOf returns the keys of a row's entries, within its tenant. It runs users' code.
func (w *workspace) entriesOf(id rowID, row any) (entries []string, _ error) {
	for _, x := range w.kept {
		sortKey, err := x.SortKey(row)
		if err != nil {
			return nil, err
		}
		if sortKey == "" {
			continue
		}
		if entries = append(entries, progress.IndexPrefix(x.Name, "")+sortKey+id.owner+id.key); w.perOwner {
			entries = append(entries, progress.IndexPrefix(x.Name, id.owner)+sortKey+id.key)
		}
	}
	return entries, nil
}

// entryWrites has the new value of each entry that a batch changes, by its cell's key. Nil removes it.
type entryWrites map[string][]byte

// replace moves the entries of a row whose cell changes. Prefix is that of its tenant's entries.
// No two rows share an entry, since its key ends with the row's.
func (e entryWrites) replace(prefix string, former, value []byte) {
	for _, entry := range progress.RowEntries(former) {
		e[prefix+entry] = nil
	}
	for _, entry := range progress.RowEntries(value) {
		e[prefix+entry] = progress.RowJSON(value)
	}
}

// appendTo adds the writes in the order of their keys, which a store's own index takes fastest.
func (e entryWrites) appendTo(cells []store.Cell) []store.Cell {
	for _, key := range slices.Sorted(maps.Keys(e)) {
		cells = append(cells, progress.Overwrite(key, e[key]))
	}
	return cells
}
