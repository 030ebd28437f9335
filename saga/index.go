package saga

import (
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
)

// WithIndexes returns the projection with further indexes, up to eight in all. They change in the transaction of
// its rows, and each has a copy of the rows that it holds.
//
// Adding or removing an index, or a change to its fields' names or kinds, rebuilds the projection, and
// all other reads are answered meanwhile. When only an index's functions change, give it a new name or raise the revision.
func (p *Projection[R]) WithIndexes(indexes ...*domain.Index[R]) *Projection[R] {
	indexed := *p
	s := &indexed.spec
	s.Indexes, s.Faults = slices.Clone(s.Indexes), slices.Clone(s.Faults)
	for _, index := range indexes {
		if index == nil {
			s.Faults = append(s.Faults, errors.New("one of its indexes is nil"))
			continue
		}
		x := index.Spec()
		if s.Index(x.Name) != nil {
			s.Faults = append(s.Faults, fmt.Errorf("it has two indexes with the name %s", x.Name))
		}
		for _, fault := range x.Faults {
			if fault != nil {
				s.Faults = append(s.Faults, fmt.Errorf("index %s: %w", x.Name, fault))
			}
		}
		if s.Indexes = append(s.Indexes, x); len(s.Indexes) == query.MaxIndexes+1 {
			s.Faults = append(s.Faults, fmt.Errorf("it has more than %d indexes", query.MaxIndexes))
		}
	}
	return &indexed
}
