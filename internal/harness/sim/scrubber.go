package sim

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/erasure"
	scrub "github.com/troupe/troupe/internal/erasure/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// The scrubber's mechanisms that a run can switch off.
const (
	// BrokenPatience scrubs without waiting for the sagas.
	BrokenPatience = "patience"
	// BrokenNotices saves a checkpoint without the notices of the erasures that it has passed.
	BrokenNotices = "notices"
)

// scrubberShell drives the core of a node's scrubber, as package erasure does.
type scrubberShell struct {
	*process
	core *scrub.Core
}

// startScrubber starts it once the process has heard that the service erases.
func (p *process) startScrubber() {
	if p.scrubber == nil && p.catalog.Binding().Ledger.Erasing {
		config := scrub.Config{Seed: p.random.Uint64(), Partitions: p.Partitions, Interval: pollInterval, Batch: pick(p.World, 1, 16), Page: pick(p.World, 2, 64)}
		p.scrubber = &scrubberShell{p, scrub.New(config)}
		p.after(0, p.scrubber.step)
		p.after(0, p.scrubber.passBarrier)
	}
}

func (s *scrubberShell) step() {
	if s.stopping {
		return
	}
	var step *scrub.Step
	if scrub.Runs(s.name, s.view.Candidates(progress.Erasures), s.view.Build, s.catalog.Binding().Ledger) {
		step = s.core.Next(s.now, s.view.Members())
	}
	if step == nil {
		s.after(pollInterval, s.step)
		return
	}
	var failure error
	s.call(func() {
		before := s.db.Writes()
		if failure = step.Perform(context.Background(), s.breakStep(step)); s.db.Writes() > before {
			s.say(s.name, "scrubs: %s", step.Name)
		}
	}, func(err error) {
		if err == nil {
			err = failure
		}
		s.core.Done(s.now, err)
		s.step()
	})
}

func (s *scrubberShell) passBarrier() {
	var barrier *scrub.Barrier
	binding, again := s.catalog.Binding(), func(error) { s.after(pollInterval, s.passBarrier) }
	s.call(func() { barrier = must(scrub.NextBarrier(context.Background(), s.db, s.name, binding)) }, func(err error) {
		if err != nil || barrier == nil {
			again(err)
			return
		}
		s.subscriptions.input(func() { s.subscriptions.core.Release(s.now) })
		s.call(func() { must(0, barrier.Pass(context.Background(), s.db)) }, again)
	})
}

// guard does for an append what [erasure.Guard] does, and reports whether the append may go on.
func (d *database) guard(from string, a *store.Append) bool {
	if !slices.ContainsFunc(a.Records, func(r store.Record) bool { _, is := aggregate.ErasureOf(&r); return is }) {
		return true
	}
	p := d.node(from).current
	return p != nil && erasure.Enable(context.Background(), d, p.catalog.Binding(), d.now) == nil
}

// Erase sees that no value is taken from a commit that a saga has yet to handle.
func (d *database) Erase(ctx context.Context, erasures []store.Erasure) ([]error, error) {
	refusals, err := d.Store.Erase(ctx, erasures)
	a := d.newAudit()
	for i := 0; i < len(refusals) && a != nil; i++ {
		for _, r := range erasures[i].Records {
			if refusals[i] == nil && !r.Was.Erased && r.Now.Erased {
				a.checkScrubbable(d.records[r.Was.CommandID])
			}
			if refusals[i] == nil && has(&r.Now, model.ErasedEvent) {
				d.service.tombstoned[r.Was.CommandID] = true
			}
		}
	}
	return refusals, err
}

// checkScrubbable excuses what a failover or a deploy may have brought about since the scrubber looked.
func (a *audit) checkScrubbable(commit *store.Record) {
	if a.db.foldOf(commit.Ref).erasedAt <= commit.Version {
		a.violate("%s is scrubbed, and no erasure covers it", nameOf(commit))
	}
	for _, saga := range []string{notes, mail} {
		d := delivery{progress.Name{Base: saga}, commit.CommandID, 0}
		if len(a.owed(saga, commit)) > 0 && !a.isDone(d, commit) && !a.ledger.everRetired[saga] && a.db.failovers == 0 {
			a.violate("%s is scrubbed before %s has handled it", nameOf(commit), saga)
		}
	}
}

// jobs returns those that are stored, by aggregate.
func (w *World) jobs() map[domain.Ref]scrub.Job {
	jobs := map[domain.Ref]scrub.Job{}
	for _, cell := range must(w.db.Cells(context.Background(), []store.Range{{Prefix: scrub.JobSpace, Limit: math.MaxInt}}))[0] {
		job := must(scrub.DecodeJob(cell))
		jobs[domain.Ref(job.Subject)] = job
	}
	return jobs
}

// checkErasures sees that the store has no holder in what a complete erasure covers.
func (a *audit) checkErasures() {
	jobs := a.jobs()
	covers := func(ref domain.Ref, position uint64) bool {
		return jobs[ref].Stage == domain.StageComplete && position < jobs[ref].Position
	}
	hasHolder := func(parts ...any) bool {
		text := fmt.Appendf(nil, "%s", parts)
		return bytes.Contains(text, []byte("Ann")) || bytes.Contains(text, []byte("Carla"))
	}
	for in := 0; in < a.Partitions && len(jobs) > 0; in++ {
		for _, r := range must(store.ReadTail(context.Background(), a.db, store.Span{Partition: in, Limit: math.MaxInt32})).Records {
			if covers(r.Ref, r.Head.Position) && (!r.Erased || hasHolder(r.Events, r.Reply, r.Rejection)) {
				a.violate("the erasure of %s is complete, and %s is not erased", label(r.Ref), nameOf(&r))
			}
		}
	}
	for _, timer := range a.timers {
		if covers(timer.Ref, timer.Position) && hasHolder([]byte(timer.Change)) {
			a.violate("the erasure of %s is complete, and its timer has the holder", label(timer.Ref))
		}
	}
}

// awaitErasures sees that each erasure in the log gets complete.
func (s *storm) awaitErasures() {
	s.await("an erasure does not get complete", func() bool {
		jobs := s.jobs()
		for ref, f := range s.db.folds {
			if job := jobs[ref]; f.erasedAt > 0 && (job.Version != f.erasedAt || job.Stage != domain.StageComplete) {
				return false
			}
		}
		return true
	})
}

// breakStep returns the store that a step is performed on.
func (w *World) breakStep(step *scrub.Step) store.Store {
	if w.Broken == BrokenPatience && step.Name == "survey the sagas" {
		return noCursors{w.db}
	}
	return w.db
}

// noCursors lists no cell.
type noCursors struct{ store.Store }

func (noCursors) Cells(_ context.Context, ranges []store.Range) ([][]store.Cell, error) {
	return make([][]store.Cell, len(ranges)), nil
}
