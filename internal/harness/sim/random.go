package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/subscription/core"
)

const (
	// stormTime is how long a run has clients and faults.
	stormTime = 8 * time.Second
	// maxSent bounds the commands of its clients, since each check goes through the whole log.
	maxSent = 80
	// finishTime is how long it then has to finish. That outlasts the longest pause after an outage, and a claim.
	finishTime = 3 * time.Minute
)

// storm is a run whose every choice is drawn from its seed.
type storm struct {
	*World
	accounts []string
	sent     int
	over     bool
}

// Play runs one seed, with a mechanism switched off unless broken is empty.
func Play(seed uint64, broken string) *World {
	s := &storm{World: New(drawSetup(seed, broken))}
	for i := range 2 + s.random.IntN(12) {
		s.accounts = append(s.accounts, fmt.Sprint(pick(s.World, "", "", "acme/", "zeta/"), "a", i))
	}
	for _, n := range s.nodes {
		n.start(1)
	}
	s.service.unawaited = s.oneIn(2)
	// Each run has only some sorts of fault, so that the rarer ones are not drowned by the rest.
	faults := s.gentleFaults()
	if s.service.calm = s.oneIn(5); !s.service.calm {
		faults = append(faults, s.harshFaults()...)
	}
	faults = slices.DeleteFunc(faults, func(func()) bool { return s.oneIn(2) })
	s.Run(time.Second)
	s.repeat(time.Duration(pick(s.World, 100, 1000, 2500))*time.Millisecond, s.burst)
	if len(faults) > 0 {
		s.repeat(time.Duration(pick(s.World, 300, 1000, 3000))*time.Millisecond, func() { pick(s.World, faults...)() })
	}
	s.Run(stormTime)
	s.finish()
	return s.World
}

func drawSetup(seed uint64, broken string) Setup {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // it must replay
	oneOf := func(values ...int) int { return values[random.IntN(len(values))] }
	setup := DefaultSetup()
	setup.Seed, setup.Broken, setup.Steady = seed, broken, false
	setup.Nodes, setup.Partitions, setup.Latency = oneOf(1, 2, 3, 3), oneOf(1, 2, 4), time.Duration(oneOf(1, 10, 40))*time.Millisecond
	policy := &setup.Policy
	policy.Attempts, policy.OverloadAttempts, policy.SlowRetry = oneOf(1, 2, 5), 3, time.Duration(oneOf(2, 30))*time.Second
	policy.Concurrency, policy.InFlight = oneOf(2, 3, 1024), oneOf(2, 4, 1024)
	if oneOf(0, 1, 1) == 1 {
		setup.Sizes = core.Sizes{
			Page: oneOf(1, 3, 16), Scan: oneOf(1, 2, 8), CacheBytes: oneOf(0, 1<<10, 1<<20), ParkedRefs: oneOf(0, 1, 16),
			Unsaved: oneOf(1, 4, 64), Queue: oneOf(2, 8, 64), FirstBatch: 1,
		}
	}
	return setup
}

// repeat runs f at random times until the storm is over.
func (s *storm) repeat(atMost time.Duration, f func()) {
	s.after(s.upTo(atMost), func() {
		if !s.over {
			f()
			s.repeat(atMost, f)
		}
	})
}

// burst sends some commands, each chain of them through any node and one after another.
func (s *storm) burst() {
	for range 1 + s.random.IntN(3) {
		s.chain(s.random.IntN(3))
	}
}

func (s *storm) chain(more int) {
	n := pick(s.World, s.nodes...)
	if !n.isUp() || n.paused || s.over || s.sent >= maxSent {
		return
	}
	commands := []command{s.drawCommand(n)}
	for range s.random.IntN(3) {
		if c := s.drawCommand(n); s.db.partitionOf(c.ref) == s.db.partitionOf(commands[0].ref) {
			commands = append(commands, c)
		}
	}
	s.sent += len(commands)
	n.send(commands, func(core.Basis, error) {
		if more > 0 {
			s.after(0, func() { s.chain(more - 1) })
		}
	})
}

func (s *storm) drawCommand(n *node) command {
	ref := accountOf(pick(s.World, s.accounts...))
	switch s.random.IntN(10) {
	case 0:
		return emit(ref, ignored)
	case 1, 2:
		return setTimer(ref, pick(s.World, "x", "y", "z"), s.now.Add(s.upTo(pick(s.World, 100*time.Millisecond, 4*time.Second))))
	case 3:
		return setTimer(ref, pick(s.World, "x", "y", "z"), time.Time{})
	case 4:
		if n.build > 1 {
			return emit(ref, refunded)
		}
	}
	return emit(ref, changed)
}

// during sets a flag for a while.
func (s *storm) during(what string, flag *bool) func() {
	return func() {
		if *flag {
			return
		}
		*flag = true
		s.say("--", "%s", what)
		s.after(s.upTo(3*time.Second), func() {
			*flag = false
			s.say("--", "no longer %s", what)
		})
	}
}

// gentleFaults excuse no repeat: nothing that has finished may be handled again.
func (s *storm) gentleFaults() []func() {
	w, service := s.World, s.service
	anyID := func() string { return accountOf(pick(w, s.accounts...)).ID }
	onParked := func(act func(cursor)) func() {
		return func() {
			if parked := s.parked(); len(parked) > 0 {
				act(pick(w, parked...))
			}
		}
	}
	return []func(){
		s.during("handlers slip", &service.clumsy),
		s.during("the mail is down", &service.mailDown),
		func() {
			service.poisoned = append(service.poisoned[:min(len(service.poisoned), s.random.IntN(3))], anyID())
		},
		func() { service.poisoned = nil },
		onParked(s.resume),
		onParked(func(c cursor) { s.skip(c, s.oneIn(3)) }),
		func() { pick(w, s.nodes...).rebuild() },
		func() { s.redeploy(pick(w, s.nodes...)) },
		onParked(func(c cursor) {
			s.resume(c)
			s.redeploy(pick(w, s.nodes...))
		}),
	}
}

// redeploy stops a node gracefully, and starts some build there. One node at a time does so.
func (s *storm) redeploy(n *node) {
	if s.service.calm && slices.ContainsFunc(s.nodes, func(other *node) bool { return !other.isUp() || other.stopping }) {
		return
	}
	n.stop()
	s.restart(n)
}

func (s *storm) restart(n *node) {
	s.after(s.upTo(time.Second)+s.Policy.SaveInterval, func() {
		if s.over {
			return
		}
		if n.start(pick(s.World, 1, 2)); !n.isUp() || n.stopping {
			s.restart(n)
		}
	})
}

func (s *storm) harshFaults() []func() {
	w, db := s.World, s.db
	failOver := func() {
		db.lag()
		s.after(s.upTo(pick(w, 100*time.Millisecond, 3*time.Second)), db.failOver)
	}
	return []func(){
		s.during("the database is down", &db.down),
		s.during("the database is slow", &db.slow),
		s.during("the database is flaky", &db.flaky),
		failOver, failOver,
		func() {
			n := pick(w, s.nodes...)
			n.crash()
			s.restart(n)
		},
		func() { pick(w, s.nodes...).pause(s.upTo(4 * time.Second)) },
		func() {
			n, other := pick(w, s.nodes...), pick(w, s.nodes...)
			n.unreachable = append(n.unreachable, other.name)
			s.say(n.name, "takes %s for dead", other.name)
			s.gossip()
			s.after(s.upTo(4*time.Second), func() { n.unreachable = nil; s.gossip() })
		},
		func() { s.service.hung = []string{accountOf(pick(w, s.accounts...)).ID} },
	}
}

// finish ends the faults, and sees that all work gets done: first beside a handler that still hangs, and then without.
func (s *storm) finish() {
	s.over, s.service.poisoned = true, nil
	s.say("--", "the faults stop")
	s.Run(4 * time.Second) // for those that end by themselves
	s.settleBuilds()
	if len(s.service.hung) > 0 {
		s.awaitFinished()
		s.service.hung = nil
	}
	s.awaitFinished()
}

// settleBuilds starts the nodes that are down. If any has run build 2, all do in the end.
func (s *storm) settleBuilds() {
	build := s.service.newest
	for _, n := range s.nodes {
		if n.isUp() && n.build != build {
			n.stop()
		}
		for waited := time.Duration(0); n.isUp() && n.stopping && s.violation == nil; waited += time.Second {
			if s.Run(time.Second); waited > 2*s.Policy.StopTimeout {
				s.violate("%s does not stop", n.name)
			}
		}
		s.Run(s.Policy.SaveInterval)
		n.start(build)
		s.Run(s.Policy.SaveInterval)
	}
}

// awaitFinished leaves to an operator only what no slow retry is due for in time.
func (s *storm) awaitFinished() {
	end := s.now.Add(finishTime)
	for left := s.unfinished(); left != "" && s.violation == nil; left = s.unfinished() {
		if s.now.After(end) {
			s.violate("the work does not finish: %s", left)
		}
		for _, c := range s.parked() {
			if p := c.Parking; !p.Resuming && (p.NextRetry.IsZero() || p.NextRetry.After(end.Add(-time.Minute))) {
				s.resume(c)
			}
		}
		s.Run(2 * time.Second)
	}
}
