package progress

import (
	"fmt"

	"github.com/troupe/troupe/domain"
)

// Shown is what an operator saw of parked aggregates before asking for a skip. If it is nil, the skip has no condition.
type Shown map[domain.Ref]Extent

// Extent is where an aggregate is parked, and how much is held. Its fields mean what those of [domain.Parked] do.
type Extent struct{ Version, Held int64 }

// check refuses a cursor that has moved on or grown, since a skip would then drop what the operator never saw.
func (s Shown) check(c *Cursor) error {
	if was := s[c.Ref]; s != nil && was != (Extent{c.Version, c.Held}) {
		return fmt.Errorf("it has changed since it was shown, from version %d with %d held to version %d with %d held", was.Version, was.Held, c.Version, c.Held)
	}
	return nil
}
