package progress

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/troupe/troupe/internal/base/model"
)

// Timers is the name of the subscription that fires timers.
const Timers = "wow/timers"

// Edition tells apart the sets of rows that a projection has over time. It is zero
// for a saga and for the timers.
type Edition struct {
	// Revision is as declared, from 1.
	Revision int `json:"revision"`
	// Rebuild is 0 for the first rows of a revision. Any later ones get the projection's next number.
	Rebuild int `json:"rebuild,omitzero"`
	// Variant is a hash of the events and the row that it is built with.
	Variant string  `json:"variant,omitzero"`
	Indexes Indexes `json:"indexes,omitzero"`
}

// IsLike reports whether the rows of two editions are built in the same way, whatever their indexes.
func (e Edition) IsLike(other Edition) bool {
	return e.Revision == other.Revision && e.Variant == other.Variant
}

// fulfils reports whether an edition has the rows of a goal, and just its indexes.
func (e Edition) fulfils(goal Edition) bool { return e.IsLike(goal) && e.Indexes == goal.Indexes }

// IsPerOwner reports whether each owner has rows of its own.
func (e Edition) IsPerOwner() bool { return strings.HasSuffix(e.Variant, model.PerOwnerSuffix) }

// Name names a saga, the timers, or one edition of a projection.
type Name struct {
	// Base is "context/name".
	Base string
	Edition
}

// String returns the name that operators see.
func (n Name) String() string {
	name := n.Base
	if n.Revision > 0 {
		name += "@" + strconv.Itoa(n.Revision)
	}
	if n.Rebuild > 0 {
		name += "." + strconv.Itoa(n.Rebuild)
	}
	return name
}

// Kind is "saga", "projection" or "timers".
func (n Name) Kind() string {
	switch {
	case n.Revision > 0:
		return "projection"
	case n.Base == Timers:
		return "timers"
	}
	return "saga"
}

// key is the name within the keys of cells, where editions must sort.
func (n Name) key() string {
	if n.Revision == 0 {
		return n.Base
	}
	return fmt.Sprintf("%s@%09d.%06d", n.Base, n.Revision, n.Rebuild)
}

const rowSpace = "row/"

// Rows is what the keys of an edition's rows start with. The tenant, "/" and the row's own key follow.
func (n Name) Rows() string { return rowSpace + n.key() + "/" }
