package core

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// projection is one projection on one node. While the node runs it, it has a view, and
// the editions that this calls for: the served one, and perhaps one that is to replace it.
type projection struct {
	*projections
	declared *progress.Declared
	owned    bool

	view     *view // nil until it is loaded
	editions []*edition
	loading  bool
	// writes counts the calls under way that may change the store. The next load waits for them.
	writes int
	outage outage
	reopen *alarm
}

// view is a projection's [progress.View], as loaded.
type view struct {
	progress.View
	fence
	// foreign is the progress of a served edition that only another build can run, from before the new one read any log.
	foreign store.Cell
	// target is set once the new edition has nearly caught up. It is served when its progress is stored up to there.
	target []store.Head
}

func newProjection(ps *projections, declared *progress.Declared) *projection {
	p := &projection{projections: ps, declared: declared}
	p.reopen = ps.alarms.new(p.touch)
	return p
}

func (p *projection) touch() { p.touched.add(p) }

func (p *projection) own(owned bool) {
	if p.owned = owned; !owned {
		p.close()
		p.reopen.stop()
	}
	p.touch()
}

func (p *projection) close() {
	for _, e := range p.editions {
		e.close()
	}
	p.view, p.editions = nil, nil
}

// fail drops all that is in memory, and has it loaded again.
func (p *projection) fail(err error) {
	p.close()
	if pause := p.afterFault(&p.outage, err, p.declared.Base); pause > 0 {
		p.reopen.ringBy(p.now.Add(pause))
	}
	p.touch()
}

func (p *projection) advance() {
	if p.view == nil {
		if p.owned && !p.loading && p.writes == 0 && !p.reopen.isSet() {
			p.load()
		}
		return
	}
	p.switchOver()
	p.markStale()
	for _, e := range p.editions {
		e.advance()
	}
}

func (p *projection) load() {
	call := &OpenProjection{Declared: p.declared, enrolment: p.enrolment()}
	p.loading, call.enrolment.Runs = true, true
	p.call(call, func() {
		if p.loading = false; !p.owned {
			return
		}
		err := call.err
		if err == nil {
			err = p.loaded(call.opened)
		}
		if p.touch(); err != nil {
			p.fail(err)
		}
	})
}

func (p *projection) loaded(opened progress.Opened) error {
	stored, err := p.declared.DecodeView(opened.View)
	if err != nil {
		return err
	}
	v := &view{View: stored, foreign: opened.Foreign}
	v.fence = fence{cell: opened.View, stale: func(err error) {
		if p.view == v {
			p.fail(err)
		}
	}}
	p.view = v
	for i, name := range p.declared.Editions(stored) {
		e, err := newEdition(p, name, opened.Progress[i])
		if err != nil {
			return err
		}
		p.editions = append(p.editions, e)
	}
	p.sweep(v, "")
	return nil
}

// sweep removes the editions that are done with, a page at a time.
func (p *projection) sweep(v *view, after string) {
	call := &Sweep{base: p.declared.Base, view: v.cell, after: after}
	p.call(call, func() {
		switch {
		case p.view != v || v.writing || !progress.Same(v.cell, call.view):
		case call.err != nil:
			p.fail(call.err)
		case call.after != "":
			p.sweep(v, call.after)
		default:
			p.resweep.ringBy(p.now.Add(resweepInterval))
		}
	})
}

// switchOver serves the new edition once it has caught up. The served one pauses for the last
// batch, so that no client who has waited for a commit can then read rows that lack it.
//
// It waits for an operator while the new one has parked an aggregate, if the old rows are kept current and so may be better.
func (p *projection) switchOver() {
	v := p.view
	if len(p.editions) == 0 || v.writing {
		return
	}
	goal, served := p.editions[len(p.editions)-1], p.editions[:len(p.editions)-1]
	if !goal.isBuilding() || len(served) > 0 && !goal.parked.isEmpty() || goal.stored.Stalled != "" {
		v.target = nil
		return
	}
	if v.target == nil && goal.merger.isDrained() && len(goal.queue) <= goal.pace {
		v.target, goal.merger.stale, p.mergeDue = goal.merger.heads(), true, true
	}
	if v.target == nil || slices.ContainsFunc(served, func(e *edition) bool { return e.writing }) {
		return
	}
	for _, e := range served {
		for partition, head := range e.stored.Heads {
			if head.Position > v.target[partition].Position {
				v.target[partition], goal.merger.stale, p.mergeDue = head, true, true
			}
		}
	}
	if goal.hasStored(v.target) && !goal.busy {
		p.serve(goal, served)
	} else {
		goal.saveDue = true
	}
}

// serve removes the old edition's progress too, which fences out whoever still runs it.
func (p *projection) serve(goal *edition, served []*edition) {
	swap := store.Swap{Unchanged: []store.Cell{progress.Unchanged(goal.cell)}}
	for _, e := range served {
		swap.Cells = append(swap.Cells, progress.Replace(e.cell, nil))
		e.close()
	}
	if p.view.foreign.Value != nil {
		swap.Cells = append(swap.Cells, progress.Replace(p.view.foreign, nil))
	}
	p.editions, goal.busy = []*edition{goal}, true
	p.replaceView(p.declared.Switch(p.view.View), swap, func() {
		p.view.target, p.view.foreign, goal.busy = nil, store.Cell{}, false
		p.log(slog.LevelInfo, "a projection has caught up, and is served", goal.name.String())
	})
}

// markStale has the view say why the served rows are not kept current, or no longer say so. Readers get it with each row.
func (p *projection) markStale() {
	next := p.view.View
	switch isRun := len(p.editions) > 0 && !p.editions[0].isBuilding(); {
	case isRun && !p.editions[0].stored.Outdated:
		next.Stale = ""
	case isRun:
		next.Stale = p.editions[0].stored.Stalled
	case next.IsBuilding():
		next.Stale = "its rows are those of another build, and new ones are being built"
	default:
		next.Stale = fmt.Sprintf("revision %d has written the service's tables, and no node with that or a later one runs", max(next.Revision, next.Replaced))
	}
	if next != p.view.View && !p.view.writing {
		p.replaceView(next, store.Swap{}, func() {})
	}
}

// replaceView stores a view together with a swap, and then sweeps, since that needs the view unchanged.
func (p *projection) replaceView(next progress.View, swap store.Swap, then func()) {
	v, value := p.view, next.Encode()
	swap.Cells = append(swap.Cells, progress.Replace(v.cell, value))
	call := &Save{Swaps: []store.Swap{swap}}
	v.writing = true
	p.writes++
	p.call(call, func() {
		p.writes--
		switch p.touch(); {
		case p.view != v:
		case call.result(0) != nil:
			p.fail(call.result(0))
		default:
			v.View, v.cell.Value, v.writing = next, value, false
			then()
			p.sweep(v, "")
		}
	})
}
