package sim

import (
	"context"
	"slices"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

func (w *World) operator() progress.Operator {
	return progress.Operator{Store: w.db, By: "the operator", Time: w.now, Stamp: w.random.Uint64()}
}

// parked returns the stored cursors that an operator sees as parked.
func (w *World) parked() []cursor {
	return slices.DeleteFunc(w.readStore().cursors, func(c cursor) bool { return c.Parking == nil || c.IsEmpty() })
}

func (w *World) resume(c cursor) {
	w.say("op", "resumes %s in %s: %v", c.Ref.ID, c.name, w.operator().Resume(context.Background(), c.name, c.refs()))
}

// skip notes first what is about to be dropped, since the invariants are checked within the write.
func (w *World) skip(c cursor, all bool) {
	if s := w.service; !c.Parking.Resuming {
		dropped := w.covered(&c)
		for i, d := range dropped {
			if _, erases := aggregate.ErasureOf(w.db.records[d.commandID]); erases && len(c.Timers) == 0 && (i > 0 || c.name.Revision > 0) {
				break
			}
			if all || len(c.Timers) > 0 && d == dropped[0] || len(c.Timers) == 0 && d.commandID == w.recordAt(&c, c.From).CommandID {
				s.skips, s.everSkipped[d] = append(s.skips, skip{d, w.db.Writes() + 1}), true
			}
		}
	}
	w.say("op", "skips %s in %s: %v", c.Ref.ID, c.name, w.operator().Skip(context.Background(), c.name, c.refs(), all))
}

func (w *World) recordAt(c *cursor, position uint64) *store.Record {
	return &w.db.logs[w.db.partitionOf(c.Ref)][position-1]
}

// covered lists the commits or timers that a cursor covers, in order.
func (w *World) covered(c *cursor) (all []delivery) {
	for _, timer := range c.Timers {
		all = append(all, delivery{c.name, w.recordAt(c, timer.Position).CommandID, timer.Event})
	}
	for record := range w.db.recordsOf(c.Ref) {
		if c.Covers(record.Head.Position) {
			all = append(all, delivery{c.name, record.CommandID, 0})
		}
	}
	return all
}

func (n *node) rebuild() {
	if n.isUp() {
		n.say("op", "rebuilds %s: %v", trail, n.operator().Rebuild(context.Background(), n.current.subscriptions.filter.Projections()[0]))
	}
}
