package store

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// AnyRevision lets a swap replace a cell at any revision.
const AnyRevision = math.MaxUint64

// Cell is a value under a key, changed by compare-and-swap.
type Cell struct {
	// Key is UTF-8 without NUL, and not empty. Nodes use up to 2 KiB.
	Key string
	// Value is any bytes. An empty value differs from a nil one.
	Value []byte
	// Revision counts the swaps that have stored the cell since it was last created.
	Revision uint64
	// Was, if not nil in a swap, is the expected current value, which must match in addition to the revision. The
	// revision alone cannot detect that a cell was removed and created again, because it then starts over at 1.
	Was []byte
}

// Replaces reports whether the cell, in a swap, may replace stored.
func (c *Cell) Replaces(stored *Cell) bool {
	return (c.Revision == AnyRevision || c.Revision == stored.Revision) && (c.Was == nil || bytes.Equal(c.Was, stored.Value))
}

// Swap changes cells with distinct keys, all or none, if its conditions hold.
// With no cells it only checks them, and writes nothing.
type Swap struct {
	// Each of Cells names the revision that it replaces: 0 for a cell that must not
	// exist, or [AnyRevision]. One with a nil value is removed, and any other is stored
	// with its revision raised by one. If [Cell.Replaces] does not hold for one of
	// them, the swap is refused with [ErrConflict].
	Cells []Cell
	// Unchanged are checked in the same way, and not written.
	Unchanged []Cell
	// RestsOn must all be in the log, or the swap is refused with [ErrLost], whatever
	// its cells say. So what is derived from records never outlives them.
	RestsOn []Mark
}

// Check returns the error that refuses the swap, or nil. The functions report whether
// a mark is in the log, and return the cell under a key as [Store.Get] does.
func (s *Swap) Check(inLog func(Mark) bool, stored func(key string) Cell) error {
	for _, mark := range s.RestsOn {
		if !inLog(mark) {
			return fmt.Errorf("partition %d, position %d: %w", mark.Partition, mark.Head.Position, ErrLost)
		}
	}
	for _, cells := range [...][]Cell{s.Unchanged, s.Cells} {
		for i := range cells {
			if current := stored(cells[i].Key); !cells[i].Replaces(&current) {
				return fmt.Errorf("cell %q: %w", cells[i].Key, ErrConflict)
			}
		}
	}
	return nil
}

// Range asks for the cells whose keys start with Prefix, sort after After, and sort before
// Before unless that is empty. All three are UTF-8 without NUL. It gets them in the byte
// order of their keys, or from the top down if it is Descending: at most Limit, and none
// after the one that takes their values past [PageBytes]. See [CellPage].
type Range struct {
	Prefix, After, Before string
	Descending            bool
	Limit                 int
}

// End returns the text that all keys of the range sort before, or "" if there is none.
// With it, a key that is not below Prefix has that prefix.
func (r Range) End() string {
	prefix := strings.TrimRight(r.Prefix, string(utf8.MaxRune))
	if prefix == "" {
		return r.Before
	}
	last, size := utf8.DecodeLastRuneInString(prefix)
	for last++; !utf8.ValidRune(last); {
		last++ // past the surrogates
	}
	end := prefix[:len(prefix)-size] + string(last)
	return min(end, cmp.Or(r.Before, end))
}

// Beyond returns what is left of the range once a read has listed it up to a key.
func (r Range) Beyond(key string) Range {
	if r.Descending {
		r.Before = key
	} else {
		r.After = key
	}
	return r
}

// IsLast reports whether no cell of the range follows those that a read has listed.
func (r Range) IsLast(listed []Cell) bool {
	size := 0
	for i := range listed {
		size += len(listed[i].Value)
	}
	return len(listed) < r.Limit && size <= PageBytes
}

// CellPage collects the cells of one read, up to a count and [PageBytes].
type CellPage struct {
	Limit int
	Cells []Cell
	bytes int
}

// Full reports whether the page takes no further cell.
func (p *CellPage) Full() bool { return len(p.Cells) >= p.Limit || p.bytes > PageBytes }

// Add puts a cell on the page.
func (p *CellPage) Add(cell Cell) {
	p.Cells = append(p.Cells, cell)
	p.bytes += len(cell.Value)
}
