package partition

import (
	"errors"
	"math/rand/v2"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// maxFlushBytes is the size of records beyond which the rest waits for the next flush.
const maxFlushBytes = 32 << 20

// committer is the node-wide group commit: it joins the pending decisions of
// all lanes into one call to the store, then releases their outcomes. One
// goroutine runs it, and reuses its buffers from flush to flush.
type committer struct {
	host    *Host
	appends []store.Append
	batches [][]decision // batches[i] made appends[i]
	runs    []Run
}

func (c *committer) flush(lanes []*lane) {
	for len(c.appends) < len(lanes) {
		c.appends, c.batches = append(c.appends, store.Append{}), append(c.batches, nil)
	}
	room := maxFlushBytes
	for i, l := range lanes {
		if room <= 0 {
			for _, later := range lanes[i:] {
				later.committer.Add(later)
			}
			lanes = lanes[:i]
			break
		}
		room = c.gather(i, l, room)
	}

	ctx, cancel := c.host.storeContext()
	results, err := c.host.store.Append(ctx, c.appends[:len(lanes)])
	cancel()

	for i, l := range lanes {
		result := store.Appended{Err: err}
		if err == nil {
			result = results[i]
		}
		c.conclude(l, &c.appends[i], c.batches[i], result)
	}
	if c.host.observer != nil && len(c.runs) > 0 {
		c.host.observer.Appended(c.runs)
	}
	c.runs = c.runs[:0]
	for i := range lanes {
		clear(c.appends[i].Records)
		clear(c.appends[i].Reads)
		clear(c.batches[i])
	}
}

// gather makes the i-th append from what a lane has pending, and returns the room left.
func (c *committer) gather(i int, l *lane, room int) int {
	batch, head := l.take(c.batches[i][:0])
	a := &c.appends[i]
	*a = store.Append{
		Partition: l.owner.partition, Base: head,
		Token:   rand.Uint64(), //nolint:gosec // unique, not secret
		Records: a.Records[:0], Reads: a.Reads[:0],
	}
	for n := range batch {
		if room <= 0 {
			l.putBack(batch[n:])
			clear(batch[n:])
			batch = batch[:n]
			break
		}
		switch d := &batch[n]; d.basis {
		case recorded:
			a.Records = append(a.Records, d.record())
			room -= a.Records[len(a.Records)-1].Size()
		case onState:
			a.Reads = append(a.Reads, d.job.cmd.Ref)
		case onHead:
		}
	}
	c.batches[i] = batch
	return room
}

// conclude acts on the result of one append. If the owner must catch up, it is
// told so before any decision is settled, so that it hears of it first.
func (c *committer) conclude(l *lane, a *store.Append, batch []decision, result store.Appended) {
	switch {
	case errors.Is(result.Err, store.ErrConflict):
		l.putBack(batch)
		l.owner.self.Tell(&catchUp{from: l.halt()})
	case result.Err != nil:
		c.fail(l, batch, result.Err)
	default:
		c.publish(a, batch, result, l.epoch.Load())
		if result.Head.Position == a.Base.Position+uint64(len(a.Records)) {
			l.moveTo(result.Head)
		} else {
			l.owner.self.Tell(&catchUp{from: l.halt(), ownToken: a.Token})
		}
		l.owner.settle(batch)
	}
}

// fail answers the decisions of an append that failed or is in doubt.
func (c *committer) fail(l *lane, batch []decision, err error) {
	notStored := c.host.storageFailure("append", err)
	inDoubt := domain.ErrUnknown.Withf("the store did not confirm the commit").WithCause(err)
	void := &catchUp{from: l.halt()}
	for i := range batch {
		d := &batch[i]
		d.outcome = Failure(notStored)
		if d.basis != recorded {
			continue
		}
		void.spoiled = append(void.spoiled, d.job.key)
		if !errors.Is(err, store.ErrUnavailable) {
			d.outcome = Failure(inDoubt)
		}
	}
	l.owner.self.Tell(void)
	l.owner.settle(batch)
}

// publish notes where an append's records landed, for their outcomes and for the observer.
func (c *committer) publish(a *store.Append, batch []decision, result store.Appended, epoch uint64) {
	position, records := result.Head.Position-uint64(len(a.Records)), a.Records
	if start := a.Base; len(records) > 0 {
		if position != start.Position {
			start = store.Head{Position: position}
		}
		c.runs = append(c.runs, Run{a.Partition, start, records})
	}
	for i := range batch {
		d := &batch[i]
		if d.outcome.Basis = (Basis{result.Head, epoch}); d.basis == recorded {
			position++
			records[0].Head, records[0].Number = store.Head{Position: position, Token: a.Token}, result.Number
			records = records[1:]
			if len(d.events) > 0 {
				d.outcome.Position = position
			}
		}
	}
}

// settle lets decisions leave the lane. It runs on the committer's goroutine.
func (o *owner) settle(batch []decision) {
	o.lane.settled.Store(batch[len(batch)-1].sequence)
	for i := range batch {
		if d := &batch[i]; d.job != nil {
			o.host.backlog.remove(d)
			o.gate.finish(d.job, d.outcome)
		} else if r := d.resident; r != nil {
			o.self.Do(func(o *owner) { o.passedBarrier(r) })
		}
	}
}
