package core

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// auditedAtOnce is how many fences are read with each poll of the doorbell.
const auditedAtOnce = 16

var errChanged = fmt.Errorf("%w: the stored progress is not as this node left it", store.ErrConflict)

// fence is a cell that this node swaps with each of its writes, as it last read or wrote it.
type fence struct {
	cell    store.Cell
	writing bool
	// stale is called if the store turns out to hold another value.
	stale func(error)
}

// check fails if a read of the cell differs from the fence. No write of it may have been under way.
// An empty read, as from a [List], means that the cell does not exist.
func (f *fence) check(read ...store.Cell) error {
	if len(read) == 0 && f.cell.Value != nil || len(read) > 0 && !progress.Same(read[0], f.cell) {
		return errChanged
	}
	return nil
}

// asRange lets a [List] read the fence too. No other key starts with that of a fence.
func (f *fence) asRange() store.Range { return store.Range{Prefix: f.cell.Key, Limit: 1} }

// audit is how an idle node notices that the store has changed under it. With each poll it
// reads the doorbell, and the next few of its fences, since a failover can undo a write of
// progress and leave the logs as they were.
type audit struct {
	reading, again bool
	doorbell       store.Cell
	next           int
}

// Audit looks for operators' changes now, without waiting for the next poll.
func (c *Core) Audit(now time.Time) {
	a := &c.audit
	if c.now, a.again = now, a.reading; a.reading || c.stopping {
		return
	}
	var audited []*fence
	all := append(c.sagas.fences(), c.projections.fences()...)
	for range min(len(all), auditedAtOnce) {
		a.next = (a.next + 1) % len(all)
		audited = append(audited, all[a.next])
	}
	a.reading = true
	c.verify(audited, func(doorbell store.Cell, err error) {
		if a.reading = false; err == nil && !progress.Same(doorbell, a.doorbell) { // after an error the next poll tries again
			a.doorbell = doorbell
			c.sagas.rescanParked("")
			c.projections.doorbellRang()
		}
		if a.again {
			c.Audit(c.now)
		}
	})
}

// verify reads the doorbell, the declarations' revision and some fences, and tells those that are stale.
func (c *Core) verify(fences []*fence, then func(doorbell store.Cell, err error)) {
	fences = slices.DeleteFunc(fences, func(f *fence) bool { return f.writing })
	get, expected := &Get{}, make([]store.Cell, len(fences))
	for i, f := range fences {
		expected[i] = f.cell
		get.add(f.cell.Key)
	}
	doorbellAt, revisionAt := get.add(progress.DoorbellKey), get.add(declarations.RevisionKey)
	c.call(get, func() {
		if read, err := get.result(revisionAt, revisionAt+1); err == nil && !bytes.Equal(read[0].Value, c.config.Filter.binding.Revision) {
			c.redeclare()
		}
		for i, f := range fences {
			// A write that has begun since has changed the fence's value.
			if read, err := get.result(i, i+1); err == nil && !f.writing && progress.Same(f.cell, expected[i]) && f.check(read...) != nil {
				f.stale(errChanged)
			}
		}
		if doorbell, err := get.result(doorbellAt, doorbellAt+1); err != nil {
			then(store.Cell{}, err)
		} else {
			then(doorbell[0], nil)
		}
	})
}
