package progress

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/troupe/troupe/store"
)

// ViewSpace is what the keys of all [View] cells start with. The projection's name follows.
const ViewSpace = "projection/"

// View says which edition of a projection is served, and which is to replace it. Only the node that
// runs the projection decides that, so an old node that restarts during a rollout changes nothing.
//
// No two sets of rows ever get the same name, since the first may not have been swept yet.
type View struct {
	Edition
	// Next is the edition that is being built, if any.
	Next Edition `json:"next,omitzero"`
	// Rebuilding says that an operator has asked for new rows.
	Rebuilding bool `json:"rebuilding,omitzero"`
	// Stale says why the served rows are not kept current, if they are not.
	Stale string `json:"stale,omitzero"`
	// Tables says that the served edition, or one that was begun since, writes the service's own
	// tables, which a copy of the store lacks.
	Tables bool `json:"tables,omitzero"`

	// Begun is the highest revision that was ever begun, and Replaced the highest that is no longer served.
	// Rebuilds is the last number that an edition was given. Each counts only where it is above the served edition's.
	Begun    int `json:"begun,omitzero"`
	Replaced int `json:"replaced,omitzero"`
	Rebuilds int `json:"rebuilds,omitzero"`
}

// DecodeView returns the zero view for a cell that does not exist.
func DecodeView(cell store.Cell) (View, error) { return decode[View](cell) }

// Encode returns the value of the view's cell.
func (v View) Encode() []byte { return encode(&v) }

// Served is the edition whose rows are read.
func (v View) Served() Edition { return v.Edition }

// IsBuilding reports whether there is a next edition.
func (v View) IsBuilding() bool { return v.Next != Edition{} }

// Editions lists the served one and the next, as far as they exist.
func (v View) Editions(base string) (names []Name) {
	for _, edition := range []Edition{v.Edition, v.Next} {
		if edition.Revision > 0 {
			names = append(names, Name{base, edition})
		}
	}
	return names
}

// highest is the highest revision that was ever served.
func (v View) highest() int { return max(v.Revision, v.Replaced) }

// Declared is a projection as one build declares it.
type Declared struct {
	// Base is its stored name.
	Base string
	// Variants lists the editions that the build can run, with no rebuild number. The last is the one that it aims for.
	Variants []Edition
	// FromStart and Tables are those of the last.
	FromStart, Tables bool
}

// Latest is the variant that the build aims for.
func (d *Declared) Latest() Edition { return d.Variants[len(d.Variants)-1] }

// Runs reports whether the build can keep an edition up.
func (d *Declared) Runs(edition Edition) bool { return slices.ContainsFunc(d.Variants, edition.IsLike) }

// ViewKey is the key of the projection's [View].
func (d *Declared) ViewKey() string { return ViewSpace + d.Base }

// DecodeView serves the latest variant if the cell does not exist. A view
// of format 1 has no variant, and gets the one that the build has for its revision.
func (d *Declared) DecodeView(cell store.Cell) (View, error) {
	if cell.Value == nil {
		return View{Edition: d.Latest(), Tables: d.Tables}, nil
	}
	v, err := DecodeView(cell)
	for _, variant := range slices.Backward(d.Variants) {
		if v.Variant == "" && variant.Revision == v.Revision && !variant.IsPerOwner() { // format 1 kept no rows per owner
			v.Variant = variant.Variant
		}
	}
	return v, err
}

// Plan returns the view that leads to this build's latest variant. If the build is to keep the served
// rows up meanwhile, it abandons those of their indexes that it lacks.
//
// Tables cannot be built twice. So a revision that writes them has one edition,
// which is begun only above all that were served, and is never swept before that.
func (d *Declared) Plan(v View) View {
	if i := slices.IndexFunc(d.Variants, v.IsLike); i >= 0 {
		v.Indexes = v.Indexes.within(d.Variants[i].Indexes)
	}
	goal := d.Latest()
	switch {
	case v.fulfils(goal) && !v.Rebuilding, d.Tables && goal.Revision <= v.highest():
		v.Next = Edition{}
	case !v.Next.fulfils(goal):
		if v.Begun = max(v.Begun, v.highest()); !d.Tables && goal.Revision <= v.Begun {
			v.Rebuilds = max(v.Rebuilds, v.Rebuild) + 1
			goal.Rebuild = v.Rebuilds
		}
		v.Next, v.Begun, v.Tables = goal, max(v.Begun, goal.Revision), v.Tables || d.Tables
	}
	return v
}

// Switch returns the view that serves the next edition.
func (d *Declared) Switch(v View) View {
	return View{Edition: v.Next, Tables: d.Tables, Begun: v.Begun, Replaced: v.highest(), Rebuilds: max(v.Rebuilds, v.Rebuild)}
}

// Editions lists those of a view that this build can keep up.
func (d *Declared) Editions(v View) []Name {
	return slices.DeleteFunc(v.Editions(d.Base), func(name Name) bool { return !d.Runs(name.Edition) })
}

// Sweep removes a page of the cells of editions that are done with, beyond the key after. It
// returns where to go on, or "" if none is left. The view must still be as it was read, since
// a restore may bring back an edition to be served.
func Sweep(ctx context.Context, in store.Store, base string, cell store.Cell, after string) (next string, _ error) {
	return sweep(ctx, in, base, cell, after, true)
}

// sweep spares the editions whose revision is above all that were served, if sparesLater is set.
func sweep(ctx context.Context, in store.Store, base string, cell store.Cell, after string, sparesLater bool) (next string, _ error) {
	view, err := DecodeView(cell)
	if err != nil {
		return "", err
	}
	var kept []string
	for _, name := range view.Editions(base) {
		kept = append(kept, name.key())
	}
	slices.Sort(kept)
	isKept := func(cell store.Cell) bool {
		_, key, _ := strings.Cut(cell.Key, "/")
		return sparesLater && key >= Name{base, Edition{Revision: view.highest() + 1}}.key() ||
			slices.ContainsFunc(kept, func(name string) bool { return strings.HasPrefix(key, name) })
	}
	// Whatever is to go lies before the kept editions, or right after one.
	var ranges []store.Range
	for _, space := range []string{parkedSpace, projectionSpace, indexSpace, rowSpace} { // in the order of their keys
		ranges = append(ranges, store.Range{Prefix: space + base + "@", After: after, Limit: 1})
		for _, name := range kept {
			ranges = append(ranges, store.Range{Prefix: space + base + "@", After: max(after, space+name+"0"), Limit: 1})
		}
	}
	firsts, err := in.Cells(ctx, ranges)
	for i := 0; i < len(firsts) && err == nil; i++ {
		if len(firsts[i]) == 0 || isKept(firsts[i][0]) {
			continue
		}
		ranges[i].Limit = 4 * page
		listed, err := in.Cells(ctx, ranges[i:i+1])
		if err != nil {
			return "", err
		}
		swap := store.Swap{Unchanged: []store.Cell{Unchanged(cell)}}
		for _, cell := range slices.DeleteFunc(listed[0], isKept) {
			swap.Cells, next = append(swap.Cells, Overwrite(cell.Key, nil)), cell.Key
		}
		return cmp.Or(next, firsts[i][0].Key), store.SwapOne(ctx, in, swap)
	}
	return "", err
}
