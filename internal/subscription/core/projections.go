package core

import (
	"math"
	"slices"
	"time"

	"github.com/troupe/troupe/store"
)

const resweepInterval = time.Minute

// projections runs the projections that are assigned to a node.
type projections struct {
	*Core
	all     []*projection
	mergers []*merger
	// touched are the projections that may be able to go on. MergeDue says that a merger may be.
	touched  worklist[*projection]
	mergeDue bool
	// readingLive says that the read which the live mergers share is under way.
	readingLive bool
	// resweep runs sweepNext, and lastSwept is the index of the projection that had the last turn.
	resweep   *alarm
	lastSwept int
}

func (ps *projections) init(c *Core) {
	ps.Core, ps.resweep = c, c.alarms.new(ps.sweepNext)
	for _, declared := range c.config.Filter.Projections() {
		ps.all = append(ps.all, newProjection(ps, declared))
	}
}

func (ps *projections) assign() {
	for _, p := range ps.all {
		p.own(!ps.stopping && ps.config.Filter.Runner(p.declared.Base, ps.assignment) == ps.assignment.Self())
	}
}

// sweepNext looks for old editions again, since a failover can undo their removal and change no fence. The
// projections that may have had one take turns, so that an idle node's traffic does not grow with their number.
func (ps *projections) sweepNext() {
	for range ps.all {
		ps.lastSwept = (ps.lastSwept + 1) % len(ps.all)
		if p := ps.all[ps.lastSwept]; p.view != nil && p.view.Begun > 0 {
			p.sweep(p.view, "")
			ps.resweep.ringBy(ps.now.Add(resweepInterval))
			return
		}
	}
}

func (ps *projections) idle() bool {
	return !slices.ContainsFunc(ps.all, func(p *projection) bool { return p.writes > 0 })
}

func (ps *projections) editions(yield func(*edition) bool) {
	for _, p := range ps.all {
		for _, e := range p.editions {
			if !yield(e) {
				return
			}
		}
	}
}

func (ps *projections) grown() {
	for _, m := range ps.mergers {
		m.stale, ps.mergeDue = true, true
	}
}

func (ps *projections) polled(heads []store.Head) {
	for _, m := range ps.mergers {
		if !slices.EqualFunc(m.buffers, heads, func(b buffer, head store.Head) bool { return b.end == head }) {
			m.stale, ps.mergeDue = true, true
		}
	}
}

// position returns how far all mergers have fetched a partition's log.
func (ps *projections) position(partition int) uint64 {
	position := uint64(math.MaxUint64)
	for _, m := range ps.mergers {
		position = min(position, m.buffers[partition].end.Position)
	}
	return position
}

func (ps *projections) views() (all []*fence) {
	for _, p := range ps.all {
		if p.view != nil {
			all = append(all, &p.view.fence)
		}
	}
	return all
}

func (ps *projections) fences() []*fence {
	all := ps.views()
	for e := range ps.editions {
		all = append(all, &e.fence)
	}
	return all
}

// doorbellRang looks for what an operator has changed: a parked cursor, or a view.
func (ps *projections) doorbellRang() {
	for e := range ps.editions {
		e.parked.rescan("")
	}
	if views := ps.views(); len(views) > 0 {
		ps.verify(views, func(store.Cell, error) {})
	}
}

func (ps *projections) saveChanged() {
	for e := range ps.editions {
		e.saveDue = true
		ps.touched.add(e.projection)
	}
}

// settled reports whether a step would do nothing.
func (ps *projections) settled() bool { return ps.touched.empty() && !ps.mergeDue }

// step goes on with what the inputs have made possible.
func (ps *projections) step() {
	for !ps.settled() {
		if ps.mergeDue {
			ps.mergeDue = false
			ps.merge()
		}
		for _, p := range ps.touched.take() {
			p.advance()
		}
	}
}
