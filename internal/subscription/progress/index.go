package progress

import (
	"bytes"
	"slices"
	"strings"
)

// indexSpace sorts after the progress, so that a sweep fences out an edition's writer before it removes the entries.
const indexSpace = "row-index/"

// Entries is what the keys of the entries of an edition's indexes start with. The tenant and "/" follow, as they do for its rows.
func (n Name) Entries() string { return indexSpace + n.key() + "/" }

// IndexPrefix returns what the keys of an index's entries start with, within their tenant. A sort key and the row's key follow.
// Rows that are kept per owner have a second entry, among those of their owner alone: owner is then the prefix of its rows.
func IndexPrefix(index, owner string) string {
	if owner == "" {
		return index + "/"
	}
	return index + "@" + owner
}

// JoinRow returns the value of a row's cell: its JSON, and then the key within the tenant of each of its entries, after a NUL.
// With those keys any build can remove the entries, even one whose indexes or functions differ.
func JoinRow(row []byte, entries []string) []byte {
	for _, entry := range entries {
		row = append(append(row, 0), entry...)
	}
	return row
}

// RowJSON returns the JSON in the value of a row's cell.
func RowJSON(value []byte) []byte {
	row, _, _ := bytes.Cut(value, []byte{0})
	return slices.Clip(row)
}

// RowEntries returns the keys of the entries in the value of a row's cell.
func RowEntries(value []byte) []string {
	_, entries, found := bytes.Cut(value, []byte{0})
	if !found {
		return nil
	}
	return strings.Split(string(entries), "\x00")
}

// Indexes lists the ids of an edition's indexes, in order and parted by spaces, which keeps an [Edition] comparable.
//
// A build that lacks one of them can still keep the rows and the others up. Before it writes anything, it marks that
// one as abandoned, for good. So whoever writes an edition keeps at least the indexes that its readers trust.
type Indexes string

const abandoned = "!"

// IndexesOf lists ids that are in order.
func IndexesOf(ids []string) Indexes { return Indexes(strings.Join(ids, " ")) }

// Keeps reports whether the index with an id is kept up.
func (x Indexes) Keeps(id string) bool {
	for kept := range strings.FieldsSeq(string(x)) {
		if kept == id {
			return true
		}
	}
	return false
}

// within abandons those that a build does not declare.
func (x Indexes) within(declared Indexes) Indexes {
	ids := strings.Fields(string(x))
	for i, id := range ids {
		if !declared.Keeps(id) {
			ids[i] = abandoned + strings.TrimPrefix(id, abandoned)
		}
	}
	return IndexesOf(ids)
}
