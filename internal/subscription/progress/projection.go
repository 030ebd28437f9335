package progress

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/troupe/troupe/store"
)

const (
	projectionSpace = "progress/"
	// ViewSpace is what the keys of all [View] cells start with. The projection's name follows.
	ViewSpace = "projection/"
)

// Projection is the progress of one edition of a projection. It is stored with the rows.
type Projection struct {
	// Stamp differs with each write, so that no two writes have the same value.
	Stamp uint64
	// Heads holds, by partition, how far the edition has come.
	Heads []store.Head
	// Parked is false only if it has no parked cursor.
	Parked bool
	// OutOfOrder says that it has applied commits after later ones, in a resume.
	OutOfOrder bool
	// Stalled says why it cannot get past its next commit, if it cannot.
	Stalled string
}

type storedProjection struct {
	Stamp      uint64 `json:"stamp"`
	Heads      []head `json:"heads"`
	Parked     bool   `json:"parked,omitzero"`
	OutOfOrder bool   `json:"outOfOrder,omitzero"`
	Stalled    string `json:"stalled,omitzero"`
}

// ProgressKey is the key of an edition's [Projection]. A saga has such a cell too, which never
// changes: its heads are where the saga starts in a partition whose checkpoint lacks its lane.
func (n Name) ProgressKey() string { return projectionSpace + n.key() }

// Encode returns the value of the edition's cell.
func (p *Projection) Encode() []byte {
	stored := storedProjection{p.Stamp, make([]head, len(p.Heads)), p.Parked, p.OutOfOrder, p.Stalled}
	for i, h := range p.Heads {
		stored.Heads[i] = headOf(h)
	}
	return encode(&stored)
}

// DecodeProjection returns an edition at the beginning of all logs for a cell that does not exist.
func DecodeProjection(cell store.Cell, partitions int) (Projection, error) {
	stored, err := decode[storedProjection](cell)
	p := Projection{stored.Stamp, make([]store.Head, partitions), stored.Parked, stored.OutOfOrder, stored.Stalled}
	for i, h := range stored.Heads[:min(len(stored.Heads), partitions)] {
		p.Heads[i] = h.value()
	}
	return p, err
}

// View says which edition of a projection is served. That only ever rises, so an old
// node that restarts during an upgrade cannot undo it.
type View struct {
	Revision int `json:"revision"`
	Rebuild  int `json:"rebuild,omitzero"`
	// Rebuilding says that an operator has asked for the next rebuild of that revision.
	Rebuilding bool `json:"rebuilding,omitzero"`
	// Tables says that the revision, or one that is being built, writes the service's own
	// tables, which a copy of the store lacks.
	Tables bool `json:"tables,omitzero"`
}

// Encode returns the value of the view's cell.
func (v View) Encode() []byte { return encode(&v) }

// Served is the edition whose rows are read.
func (v View) Served() Edition { return Edition{v.Revision, v.Rebuild} }

// Declared is a projection as one build declares it.
type Declared struct {
	// Base is "context/name".
	Base string
	// Revisions lists those that the build can run, in rising order.
	Revisions []int
	// FromStart and Tables are those of the latest revision.
	FromStart, Tables bool
}

// Latest is the highest revision.
func (d *Declared) Latest() int { return d.Revisions[len(d.Revisions)-1] }

// ViewKey is the key of the projection's [View].
func (d *Declared) ViewKey() string { return ViewSpace + d.Base }

// DecodeView serves the latest revision if the cell does not exist.
func (d *Declared) DecodeView(cell store.Cell) (View, error) {
	if cell.Value == nil {
		return d.Serving(Edition{Revision: d.Latest()}), nil
	}
	return decode[View](cell)
}

// Serving returns the view that serves an edition of the latest revision.
func (d *Declared) Serving(at Edition) View {
	return View{Revision: at.Revision, Rebuild: at.Rebuild, Tables: d.Tables}
}

// Goal returns the edition that this build is to replace the served one with, if any.
func (d *Declared) Goal(v View) (goal Edition, ok bool) {
	switch {
	case v.Revision < d.Latest():
		return Edition{Revision: d.Latest()}, true
	case v.Revision == d.Latest() && v.Rebuilding:
		return Edition{v.Revision, v.Rebuild + 1}, true
	}
	return Edition{}, false
}

// Editions lists those that this build keeps up: the served one if it has that revision, and then the goal.
func (d *Declared) Editions(v View) (names []Name) {
	if slices.Contains(d.Revisions, v.Revision) {
		names = append(names, Name{d.Base, v.Served()})
	}
	if goal, ok := d.Goal(v); ok {
		names = append(names, Name{d.Base, goal})
	}
	return names
}

// Sweep removes a page of the cells of the editions before the served one, beyond the key
// after. It returns where to go on, or "" if none is left. The view must still be as it
// was read, since a restore may bring back an edition to be served.
func Sweep(ctx context.Context, in store.Store, served Name, view store.Cell, after string) (next string, _ error) {
	spaces := []string{parkedSpace, projectionSpace, rowSpace} // in the order of their keys
	ranges := make([]store.Range, len(spaces))
	for i, space := range spaces {
		ranges[i] = store.Range{Prefix: space + served.Base + "@", After: after, Limit: 1}
	}
	firsts, err := in.Cells(ctx, ranges)
	for i := 0; i < len(firsts) && err == nil; i++ {
		isKept := func(cell store.Cell) bool { return cell.Key >= spaces[i]+served.key() }
		if len(firsts[i]) == 0 || isKept(firsts[i][0]) {
			continue
		}
		ranges[i].Limit = 4 * page
		listed, err := in.Cells(ctx, ranges[i:i+1])
		if err != nil {
			return "", err
		}
		swap := store.Swap{Unchanged: []store.Cell{Unchanged(view)}}
		for _, cell := range slices.DeleteFunc(listed[0], isKept) {
			swap.Cells, next = append(swap.Cells, Overwrite(cell.Key, nil)), cell.Key
		}
		return cmp.Or(next, firsts[i][0].Key), store.SwapOne(ctx, in, swap)
	}
	return "", err
}

// untilUnraced repeats a read and its swap for as long as another node's swap comes between.
func untilUnraced(ctx context.Context, try func() error) error {
	for {
		if err := try(); !errors.Is(err, store.ErrConflict) && !errors.Is(err, store.ErrLost) || ctx.Err() != nil {
			return err
		}
	}
}
