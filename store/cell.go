package store

import (
	"bytes"
	"math"
)

// AnyRevision lets a swap replace whatever is there.
const AnyRevision = math.MaxUint64

// Cell is a value under a key, changed by compare-and-swap.
type Cell struct {
	// Key is UTF-8 without NUL, and not empty. Nodes use up to 2 KiB.
	Key string
	// Value is any bytes. An empty one is not a nil one.
	Value []byte
	// Revision counts the swaps that have stored the cell since it last did not exist.
	Revision uint64
	// Was, if not nil in a swap, is the value that it replaces, and must match as
	// the revision must. A cell that is removed and made again starts over at
	// revision 1, so its revision alone cannot tell.
	Was []byte
}

// Replaces reports whether the cell, in a swap, may take the place of stored.
func (c *Cell) Replaces(stored *Cell) bool {
	return (c.Revision == AnyRevision || c.Revision == stored.Revision) && (c.Was == nil || bytes.Equal(c.Was, stored.Value))
}

// CellPage collects the cells of one read, up to a count and [PageBytes].
type CellPage struct {
	Limit int
	Cells []Cell
	bytes int
}

// Full reports whether the page takes no further cell. Unless it is, no cell follows those read.
func (p *CellPage) Full() bool { return len(p.Cells) >= p.Limit || p.bytes > PageBytes }

// Add puts a cell on the page.
func (p *CellPage) Add(cell Cell) {
	p.Cells = append(p.Cells, cell)
	p.bytes += len(cell.Value)
}
