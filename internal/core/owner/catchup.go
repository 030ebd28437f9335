package owner

import (
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// maxConflicts is how often a command may lose a race for its own aggregate.
const maxConflicts = 3

// CatchUp reads the log from the core's head. That fixes every way in which the core can be wrong: another
// writer has appended, an append has failed or is in doubt, or the log has lost records. The core decides nothing meanwhile.
type CatchUp struct {
	Span store.Span
	// Tail and Err are what the store returns for the span.
	Tail store.Tail
	Err  error

	started bool
}

// Polled is a head that the shell has read from the store.
type Polled store.Head

// applyTo finds records that another node has appended to a partition which then went quiet. Pending batches would find them anyway.
func (p Polled) applyTo(c *Core) {
	switch {
	case p.Position <= c.head.Position || len(c.pending) > 0 || c.catchUp != nil:
	case c.cache.empty():
		c.beginGeneration(store.Head(p))
	default:
		c.fallBehind()
	}
}

func (c *Core) fallBehind() {
	if c.catchUp == nil {
		c.catchUp = &CatchUp{}
	}
}

// startCatchUp returns the catch-up to carry out, once all pending batches are back.
func (c *Core) startCatchUp() *CatchUp {
	u := c.catchUp
	if u == nil || u.started || slices.ContainsFunc(c.pending, func(b *Batch) bool { return !b.isBack }) {
		return nil
	}
	u.started, u.Span = true, store.Span{Partition: c.Partition, After: c.head.Position, Limit: c.MaxTail}
	return u
}

// applyTo unloads the aggregates whose instances are wrong, and has their returned jobs decided again.
// The decisions on all other aggregates still hold, and go into the next batch as they are.
func (u *CatchUp) applyTo(c *Core) {
	if u != c.catchUp {
		return
	}
	r := c.newRepair()
	if u.Err == nil && r.continuesIn(&u.Tail) {
		r.absorb(u.Tail.Records)
	} else { // the log has lost records, or the core is too far behind
		c.cache.shelf.clear()
		for _, e := range c.cache.all {
			r.void(e, untrusted)
		}
	}
	if c.catchUp, c.pendingBytes = nil, 0; u.Err != nil {
		u.Tail.Head = c.head
	}
	c.beginGeneration(u.Tail.Head)
	r.requeue()
	c.settle(len(c.pending))
	for _, e := range r.voided {
		if u.Err != nil {
			c.failWaiting(e, message.StoreUnavailable(u.Err))
		}
		c.wake(e)
	}
}

// repair is the work of one catch-up.
type repair struct {
	*Core
	// returned are the jobs of the batches that were not stored, and decided their entries.
	returned []*Job
	decided  map[*entry]bool
	// late, if not nil, is a batch of the core's own last append, which was stored after another writer's records.
	late *Batch
	// voided lists the entries whose instances are wrong, and causes says why.
	voided []*entry
	causes map[*entry]cause
}

type cause uint8

const (
	untrusted cause = iota + 1 // a decision on it has failed or cannot be checked, or the log was not read
	overtaken                  // another writer has touched the aggregate
)

func (c *Core) newRepair() *repair {
	r := &repair{Core: c, decided: map[*entry]bool{}, causes: map[*entry]cause{}}
	for _, b := range c.pending {
		for _, j := range b.jobs {
			if r.returned, r.decided[j.entry] = append(r.returned, j), true; j.optimistic {
				r.void(j.entry, untrusted) // the log's tail cannot show that the aggregate is new
			}
		}
		switch b.fate {
		case storedLate:
			r.late = b
		case failed, stored: // a stored batch is still pending only if it was pipelined behind a halted one
			for _, e := range b.entries {
				r.void(e, untrusted)
			}
		default:
		}
	}
	return r
}

// continuesIn reports whether a tail leads from the core's head to the end of the log, and has all that the instances
// hold as stored. A late append is beyond the head, so a failover can lose it and keep the head.
func (r *repair) continuesIn(tail *store.Tail) bool {
	if tail.Start != r.head || r.head.Position+uint64(len(tail.Records)) != tail.Head.Position {
		return false
	}
	return r.late == nil || slices.ContainsFunc(tail.Records, func(record store.Record) bool { return record.Head == r.late.head })
}

func (r *repair) void(e *entry, why cause) {
	if r.causes[e] == 0 {
		r.voided, r.causes[e] = append(r.voided, e), why
		e.unload()
	}
}

// absorb looks at each record of another writer. An instance that jobs are waiting for, and that has no decision
// to take back, will fold the record. Loading it again would do too, but a busy writer could then keep it out of date for ever.
func (r *repair) absorb(records []store.Record) {
	for i := range records {
		record := &records[i]
		if r.late != nil && record.Head.Token == r.late.token {
			continue
		}
		key := KeyOf(record.Ref, r.KeySeed)
		r.cache.shelf.take(key, nil)
		switch e := r.cache.entries[key]; {
		case e == nil:
		case r.decided[e] || e.waiting.empty() || len(e.missed) >= r.MaxTail:
			r.void(e, overtaken)
		case e.instance.Loaded() || e.read != nil:
			e.missed = append(e.missed, *record)
		}
	}
}

// requeue puts the returned jobs of void entries back in front of those that wait, and the others into the next batch.
func (r *repair) requeue() {
	for _, j := range slices.Backward(r.returned) {
		why := r.causes[j.entry]
		if why == overtaken && j.Condition > aggregate.OnHead {
			j.conflicts++
		}
		switch {
		case why == 0:
		case j.conflicts >= maxConflicts:
			r.finish(j, errContended())
		default:
			j.requeue()
			j.entry.waiting.pushFront(j)
		}
	}
	for _, j := range r.returned {
		if r.causes[j.entry] == 0 {
			r.addToBatch(j)
		}
	}
}

func errContended() *domain.Error {
	return domain.ErrContended.Withf("another node kept writing to the aggregate first")
}
