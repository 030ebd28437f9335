package owner

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
)

// An optimistic create is decided as if its aggregate had no record, and the append checks that. It saves a round trip.
// If the aggregate does exist, the conflict holds up the whole partition for a catch-up. So the core
// is optimistic only while creates keep finding nothing.

func mayCreate(h *aggregate.Handler) bool {
	return h.Contract != nil && h.Contract.Creation != domain.CreationNone
}

// noteCreate takes in what a load for a create has found.
func (c *Core) noteCreate(isNew bool) {
	if c.created++; !isNew {
		c.created = 0
	}
}

// assumeNew gives an entry an empty instance in place of a load, if its next job can be an optimistic create.
func (c *Core) assumeNew(e *entry, j *Job) bool {
	if c.created < c.OptimisticAfter || !mayCreate(j.Handler) || j.wasOptimistic || j.Suspect || e.lastBatch > c.settled {
		return false
	}
	e.instance, j.optimistic, j.wasOptimistic = j.Handler.Type.New(c.Options), true, true
	return true
}

// checkAssumption follows the decision of an optimistic create. Nothing else may be decided on the
// instance before the store has confirmed it, and it must go if there is no record to confirm it with.
func (c *Core) checkAssumption(e *entry) {
	if e.lastBatch > c.settled {
		c.awaitSettled(e)
	} else {
		e.unload()
	}
}
