package partition

import (
	"context"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	// maxConflicts is how often a command may lose a race for its own aggregate.
	maxConflicts = 3
	// maxTail is how far an owner reads to catch up. If it is further behind, it
	// forgets all its aggregates instead.
	maxTail = 4096
)

// catchUp tells an owner that its lane has halted: an append met a conflict,
// went past another writer's records, failed or is in doubt. Each of these is
// mended in the same way, by reading the log from the lane's head.
type catchUp struct {
	from store.Head
	// ownToken marks the records of the lane's last append, if that succeeded.
	ownToken uint64
	// spoiled are the aggregates whose images hold a decision that failed. One may
	// be shelved, and be another resident, before this message is delivered.
	spoiled []key
}

// Deliver stops the owner from deciding, and reads the tail in the background.
func (c *catchUp) Deliver(o *owner) {
	o.catchingUp = true
	o.lane.beginEpoch()
	o.host.tasks.Go(func(context.Context) {
		ctx, cancel := o.host.storeContext()
		defer cancel()
		tail, err := store.ReadTail(ctx, o.host.store, store.Span{Partition: o.partition, After: c.from.Position, Limit: maxTail})
		o.self.Do(func(o *owner) { o.caughtUp(c, tail, err) })
	})
}

// voids holds the residents whose images are wrong, and why.
type voids map[*resident]cause

type cause uint8

const (
	untrusted cause = iota + 1 // its decision failed, or the tail was not read
	overtaken                  // another writer has touched the aggregate
)

// caughtUp voids what the tail touches, and restarts the lane. The decisions on
// all other aggregates still hold, and go into the next flush as they are.
func (o *owner) caughtUp(c *catchUp, tail store.Tail, err error) {
	head := tail.Head
	pending, _ := o.lane.take(nil)
	void := voids{}
	for _, spoiled := range c.spoiled {
		if r := o.cache.suspect(spoiled); r != nil {
			void[r] = untrusted
		}
	}
	if err == nil && leadsToHead(c.from, tail) {
		o.absorb(tail.Records, c.ownToken, pending, void)
	} else {
		if err != nil {
			head = c.from
		}
		o.cache.shelf.clear()
		for _, r := range o.cache.all {
			void[r], r.touched = untrusted, head.Position
		}
	}
	o.lane.putBack(o.requeue(pending, void))
	o.lane.moveTo(head)

	o.catchingUp = false
	if err != nil {
		unavailable := o.host.storageFailure("read the log", err)
		for r := range void {
			o.failWaiting(r, unavailable)
		}
	}
	for r := range void {
		if o.cache.holds(r) {
			o.advance(r)
		}
	}
	o.unstall()
}

// unstall unblocks the residents that waited for a catch-up. It takes them off the list
// one by one, so that it can be called again if users' code keeps it from returning.
func (o *owner) unstall() {
	for len(o.stalled) > 0 && !o.catchingUp {
		r := o.stalled[0]
		o.stalled[0], o.stalled = nil, o.stalled[1:]
		o.unblock(r)
	}
}

// leadsToHead reports whether from is still in the log, and the tail has all that follows it.
func leadsToHead(from store.Head, tail store.Tail) bool {
	return tail.Start == from && from.Position+uint64(len(tail.Records)) == tail.Head.Position
}

// absorb looks at each record of another writer. An image that jobs are waiting
// for and that has no decision in the lane takes the record in. Loading it again
// would do too, but a busy writer could then keep it out of date for ever.
func (o *owner) absorb(news []store.Record, ownToken uint64, pending []decision, void voids) {
	deciding := map[*resident]bool{}
	for i := range pending {
		if pending[i].job != nil {
			deciding[pending[i].resident] = true
		}
	}
	for i := range news {
		record := &news[i]
		if record.Head.Token == ownToken {
			continue
		}
		_, key := o.host.locate(record.Ref)
		r := o.cache.suspect(key)
		if r == nil {
			continue
		}
		r.touched = record.Head.Position
		if r.loaded() && r.image.position >= r.touched {
			continue
		}
		r.forgetLookups()
		if void[r] != 0 || deciding[r] || !r.loaded() || r.waiting.empty() {
			void[r] = overtaken
		} else if o.host.foldAll(r.image, news[i:i+1]) != nil {
			void[r] = overtaken
			r.disown()
		}
	}
}

// requeue unloads the void residents and puts their decided jobs back in front
// of the waiting ones. It returns the decisions that still hold.
func (o *owner) requeue(pending []decision, void voids) (kept []decision) {
	again := map[*resident][]*job{}
	for _, d := range pending {
		if void[d.resident] == 0 || d.job == nil {
			kept = append(kept, d)
			continue
		}
		o.host.backlog.remove(&d)
		if void[d.resident] == overtaken && d.basis != onHead {
			d.job.conflicts++
		}
		switch {
		case d.job.conflicts >= maxConflicts:
			o.gate.finish(d.job, Failure(domain.ErrContended.Withf("another node kept writing to the aggregate first")))
		case time.Now().After(d.job.cmd.Deadline):
			o.gate.finish(d.job, Failure(errNotInTime()))
		default:
			d.job.reset()
			again[d.resident] = append(again[d.resident], d.job)
		}
	}
	for r := range void {
		for _, j := range slices.Backward(again[r]) {
			r.waiting.pushFront(j)
		}
		r.decided = 0
		r.unload()
	}
	return kept
}

// noticeHead tells the owner of a head that polling found. If that is news,
// another node has written to the partition.
func (o *owner) noticeHead(head store.Head) {
	if o.cache.empty() {
		o.lane.skipTo(head)
	} else if o.lane.isIdle() {
		o.lane.push(decision{})
	}
}
