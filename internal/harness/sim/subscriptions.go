package sim

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// subscriptionShell drives the core of a node's subscriptions, as package subscription does.
type subscriptionShell struct {
	*process
	filter *core.Filter
	// declared has the declaration of each of the filter's subscriptions.
	declared   []subscription
	core       *core.Core
	alarm      alarm
	assignment cluster.View
	running    []*attempt
	stopped    bool
}

// newSubscriptionShell enrols the subscriptions of the process's build.
func newSubscriptionShell(p *process) *subscriptionShell {
	s := &subscriptionShell{process: p}
	s.subscribe()
	ctx, enrolment := context.Background(), progress.Enrolment{Stamp: p.random.Uint64()}
	must(enrolment.EnrolSagas(ctx, p.db, s.filter.Sagas()))
	for _, declared := range s.filter.Projections() {
		must(enrolment.OpenProjection(ctx, p.db, declared))
	}
	s.core = core.New(p.now, core.Config{
		Node: p.name, Seed: p.random.Uint64(), Partitions: p.Partitions, Policy: p.Policy, Sizes: p.Sizes, Filter: s.filter,
	})
	s.alarm = alarm{process: p, ring: func() { s.input(func() {}) }}
	return s
}

func (s *subscriptionShell) assign(view cluster.View) {
	s.assignment = view
	s.input(func() { s.core.Assign(s.now, view) })
}

func (s *subscriptionShell) polled(heads []store.Head) {
	s.input(func() { s.core.Polled(s.now, heads) })
}

func (s *subscriptionShell) done(effect core.Effect) { s.input(func() { s.core.Done(s.now, effect) }) }
func (s *subscriptionShell) stop()                   { s.input(func() { s.core.Stop(s.now) }) }

// appended shows the core what a flush has stored, and nudges the node that runs the projection.
func (s *subscriptionShell) appended(runs []owner.Run) {
	if len(runs) == 0 {
		return
	}
	var segments []*core.Segment
	for _, run := range runs {
		segments = append(segments, s.filter.Segment(run.Partition, run.Start, run.Records))
	}
	s.input(func() {
		for _, segment := range segments {
			s.core.Appended(s.now, segment)
		}
	})
	if len(s.filter.Projections()) == 0 {
		return
	}
	if runner := s.filter.Runner(trail, s.assignment); runner != "" && runner != s.name {
		s.net.signal(s.node, s.World.node(runner), func(p *process) { p.subscriptions.input(func() { p.subscriptions.core.Grown(s.now) }) })
	}
}

// input makes a change to the core, and carries out what follows.
func (s *subscriptionShell) input(change func()) {
	s.run(func() {
		if s.stopped {
			return
		}
		change()
		s.filter = s.core.Filter()
		s.catalog.Follow(s.filter.Binding())
		s.startScrubber()
		for _, effect := range s.core.Ready(s.now) {
			s.carryOut(effect)
		}
		if s.stopped = s.core.Stopped(); s.stopped {
			s.cancel(func(*attempt) bool { return true })
			s.after(0, s.drain)
		}
		s.alarm.ringBy(s.core.Deadline())
	})
}

func (s *subscriptionShell) carryOut(effect core.Effect) {
	switch effect := effect.(type) {
	case core.Call:
		s.perform(effect)
	case *core.Attempt:
		s.attempt(effect)
	case *core.Project:
		s.project(effect)
	case *core.Probe:
		effect.Up = effect.Context != mailContext || !s.service.mailDown
		s.after(s.latency(false), func() { s.done(effect) })
	case *core.Cancel:
		s.cancel(func(a *attempt) bool { return a.Partition == effect.Partition })
	case *core.Settled:
		s.checkSettled(effect)
	case *core.Log:
		s.log(effect)
	default:
		panic(fmt.Sprintf("the effect %T is unknown", effect))
	}
}

func (s *subscriptionShell) cancel(which func(*attempt) bool) {
	for _, a := range s.running {
		if which(a) {
			s.after(0, a.cancel)
		}
	}
}

func (s *subscriptionShell) log(line *core.Log) {
	// With shrunken limits or stuck code, finding the finished commits again can take longer than a hand-over waits.
	if usual := DefaultSetup(); line.Message == core.LogMayRepeat && (s.Sizes != usual.Sizes || s.Policy.InFlight != usual.Policy.InFlight || s.service.wasStuck) {
		s.service.calm = false
	}
	// What it has finished cannot be saved if it lies behind a commit that now needs another build's handler.
	if line.Message == core.LogMayRepeat && !s.build.has(newHandler) && slices.ContainsFunc(s.ledger.accepted, func(b *build) bool { return b.has(newHandler) }) {
		s.service.mailMayRepeat = true
	}
	if line.Level >= slog.LevelInfo {
		s.say(s.name, "logs: %s", strings.Join(strings.Fields(fmt.Sprintln(line.Message, line.Subscription, line.Attributes)), " "))
	}
}

func (s *subscriptionShell) perform(call core.Call) {
	work := func() { call.Perform(context.Background(), s.breakCall(call)) }
	answer := func(err error) {
		if err != nil {
			call.Fail(err)
		}
		s.done(call)
	}
	save, ok := call.(*core.Save)
	if !ok {
		s.db.call(work, answer)
		return
	}
	s.db.write(save.Swaps, func() {
		before := s.db.Writes()
		if work(); s.db.Writes() > before {
			s.say(s.name, "saves %s", keysOf(save.Swaps...))
		} else {
			s.say(s.name, "is refused a save")
		}
	}, answer)
}

// keysOf lists the cells that swaps write, with "-" before each that they remove.
func keysOf(swaps ...store.Swap) string {
	var keys []string
	for _, swap := range swaps {
		for _, cell := range swap.Cells {
			if cell.Value == nil {
				cell.Key = "-" + cell.Key
			}
			keys = append(keys, cell.Key)
		}
	}
	return strings.Join(keys, " ")
}
