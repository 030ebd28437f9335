package sim

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	pollInterval = 250 * time.Millisecond
	doorbell     = progress.DoorbellKey
)

// node is a machine, on which one process after another runs.
type node struct {
	*World
	name     string
	*process // nil while none runs
	// unreachable lists the nodes that this one takes for dead, whether they are or not.
	unreachable []string
}

// process is the shell of one core.
type process struct {
	build    int
	filter   *core.Filter
	core     *core.Core
	view     cluster.View
	stopping bool
	// While it is paused, what reaches it waits in frozen.
	paused bool
	frozen []func()
	wakeAt time.Time

	running []*attempt
}

func (n *node) isUp() bool { return n.process != nil }

// start enrols the build's subscriptions and runs them, unless the store is down.
func (n *node) start(build int) {
	if n.isUp() || n.db.down {
		return
	}
	n.say(n.name, "starts build %d", build)
	n.service.newest = max(n.service.newest, build)
	p := &process{build: build, filter: n.service.filter(build)}
	ctx, enrolment := context.Background(), progress.Enrolment{Stamp: n.random.Uint64()}
	must(enrolment.EnrolSagas(ctx, n.db, p.filter.Sagas()))
	for _, declared := range p.filter.Projections() {
		must(enrolment.OpenProjection(ctx, n.db, declared))
	}
	p.core = core.New(n.now, core.Config{
		Node: n.name, Seed: n.random.Uint64(), Partitions: n.Partitions, Policy: n.Policy, Sizes: n.Sizes, Filter: p.filter,
	})
	n.process = p
	n.reassign()
	n.gossip()
	n.poll(p)
}

func (n *node) crash() {
	if n.isUp() {
		n.say(n.name, "crashes")
		n.process = nil
		n.gossip()
	}
}

// stop is graceful: the node leaves the cluster once it has handed over.
func (n *node) stop() {
	if p := n.process; p != nil && !p.stopping {
		n.say(n.name, "stops")
		p.stopping = true
		n.deliver(p, func() { p.core.Stop(n.now) })
	}
}

func (n *node) pause(d time.Duration) {
	p := n.process
	if p == nil || p.paused {
		return
	}
	n.say(n.name, "freezes for %s", d.Round(time.Millisecond))
	p.paused = true
	n.after(d, func() {
		frozen := p.frozen
		p.paused, p.frozen = false, nil
		for _, input := range frozen {
			n.deliver(p, input)
		}
	})
}

// gossip lets every node learn who is up, each after a while.
func (w *World) gossip() {
	for _, n := range w.nodes {
		w.after(10*w.latency(), n.reassign)
	}
}

func (n *node) reassign() {
	p := n.process
	if p == nil {
		return
	}
	var members []string
	for _, other := range n.nodes {
		if other == n || other.isUp() && !slices.Contains(n.unreachable, other.name) {
			members = append(members, other.name)
		}
	}
	if view := cluster.NewView(n.name, members); !slices.Equal(members, p.view.Members()) {
		p.view = view
		n.deliver(p, func() { p.core.Assign(n.now, view) })
	}
}

func (n *node) poll(p *process) {
	n.after(pollInterval, func() {
		var heads []store.Head
		n.db.call(func() { heads = must(n.db.Heads(context.Background())) }, func(err error) {
			n.deliver(p, func() {
				if n.poll(p); err == nil {
					p.core.Polled(n.now, heads)
				}
			})
		})
	})
}

// deliver gives a process an input, and carries out what follows.
func (n *node) deliver(p *process, input func()) {
	if n.process != p {
		return
	}
	if p.paused {
		p.frozen = append(p.frozen, input)
		return
	}
	input()
	for _, effect := range p.core.Ready(n.now) {
		n.carryOut(p, effect)
	}
	if p.core.Stopped() {
		n.say(n.name, "has stopped")
		n.process = nil
		n.gossip()
	} else if deadline := p.core.Deadline(); !deadline.IsZero() && (!p.wakeAt.After(n.now) || deadline.Before(p.wakeAt)) {
		p.wakeAt = deadline
		n.after(deadline.Sub(n.now), func() { n.deliver(p, func() {}) })
	}
}

func (n *node) done(p *process, effect core.Effect) {
	n.deliver(p, func() { p.core.Done(n.now, effect) })
}

func (n *node) carryOut(p *process, effect core.Effect) {
	switch effect := effect.(type) {
	case core.Call:
		n.perform(p, effect)
	case *core.Attempt:
		n.attempt(p, effect)
	case *core.Project:
		n.project(p, effect)
	case *core.Probe:
		effect.Up = !n.service.mailDown
		n.after(n.latency(), func() { n.done(p, effect) })
	case *core.Cancel:
		for _, a := range slices.Clone(p.running) {
			if a.Partition == effect.Partition {
				n.after(0, func() { a.finish(&core.Failure{Code: "cancelled", Reason: "cancelled"}) })
			}
		}
	case *core.Settled:
		n.checkSettled(effect)
	case *core.Log:
		// With shrunken limits, finding the finished commits again can take longer than a hand-over waits.
		if usual := DefaultSetup(); effect.Message == core.LogMayRepeat && (n.Sizes != usual.Sizes || n.Policy.InFlight != usual.Policy.InFlight) {
			n.service.calm = false
		}
		if effect.Level >= slog.LevelInfo {
			n.say(n.name, "logs: %s", strings.Join(strings.Fields(fmt.Sprintln(effect.Message, effect.Subscription, effect.Attributes)), " "))
		}
	default:
		panic(fmt.Sprintf("the effect %T is unknown", effect))
	}
}

func (n *node) perform(p *process, call core.Call) {
	work := func() { call.Perform(context.Background(), n.breakCall(call)) }
	answer := func(err error) {
		if err != nil {
			call.Fail(err)
		}
		n.done(p, call)
	}
	save, ok := call.(*core.Save)
	if !ok {
		n.db.call(work, answer)
		return
	}
	n.db.write(save.Swaps, func() {
		before := n.db.Writes()
		if work(); n.db.Writes() > before {
			n.say(n.name, "saves %s", keysOf(save.Swaps...))
		} else {
			n.say(n.name, "is refused a save")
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

func isAudit(get *core.Get) bool { return slices.Contains(get.Asked, doorbell) }

// observe shows a node's own append to its core, and nudges the node that runs the projection.
func (n *node) observe(p *process, in int, done appended) {
	if len(done.records) == 0 {
		return
	}
	segment := p.filter.Segment(in, done.start, done.records)
	n.deliver(p, func() { p.core.Appended(n.now, segment) })
	for _, other := range n.nodes {
		if q := other.process; q != nil && other != n && other.name == p.view.Runner(trail) {
			n.after(n.latency(), func() { other.deliver(q, func() { q.core.Grown(n.now) }) })
		}
	}
}
