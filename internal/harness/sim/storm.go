package sim

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/subscription/core"
)

const (
	// stormTime is how long a run has clients and faults.
	stormTime = 8 * time.Second
	// maxRequests bounds those of its clients, since each check of progress goes through the whole log.
	maxRequests = 120
	// finishTime is how long it then has to finish. That outlasts the longest pause after an outage, and a claim.
	finishTime = 3 * time.Minute
)

// storm is a run whose every choice is drawn from its seed.
type storm struct {
	*World
	clients clients
	over    bool
}

// Play runs one seed, with a mechanism switched off unless broken is empty. A panic is a violation too.
func Play(seed uint64, broken string) (w *World) {
	w = New(drawSetup(seed, broken))
	defer w.End()
	defer func() {
		if value := recover(); value != nil {
			w.violate("panic: %v\n%s", value, debug.Stack())
		}
	}()
	w.say("--", "%d nodes, %d partitions, releases %v, %+v, %+v", w.Nodes, w.Partitions, w.releases, w.Limits, w.Timeouts)
	s := &storm{World: w, clients: clients{World: w, careless: w.oneIn(2), erasing: seed%4 == 2, limit: maxRequests}}
	for i := range 1 + s.random.IntN(pick(w, 3, 12)) {
		s.clients.accounts = append(s.clients.accounts, fmt.Sprint(pick(w, "", "", "acme/", "zeta/"), "a", i))
	}
	for _, n := range s.nodes {
		n.start(s.builds[0])
	}
	s.service.unawaited = s.oneIn(2)
	faults := s.drawFaults()
	consumer := s.startConsumer()
	s.Run(time.Second)
	s.repeat(time.Duration(pick(w, 500, 1000, 2500))*time.Millisecond, s.clients.burst)
	if len(faults) > 0 {
		s.repeat(time.Duration(pick(w, 300, 1000, 3000))*time.Millisecond, func() { s.strike(pick(w, faults...)) })
	}
	if s.oneIn(2) { // since it takes several restarts to mix builds
		s.repeat(2*time.Second, func() { s.strike(func() { s.redeploy(pick(w, s.nodes...)) }) })
	}
	if seed%16 == 9 && !s.service.calm {
		s.after(s.upTo(3*time.Second), s.loseTimer)
	}
	if displaces(seed) && !s.service.calm {
		s.displaceAppend() // at once, since an earlier conflict would switch pipelining off
	}
	s.Run(stormTime)
	s.finish()
	if s.awaitConsumer(consumer); s.violation == nil {
		for _, n := range s.nodes {
			n.current.checkCapacity()
		}
	}
	return w
}

// drawFaults gives each run only some sorts of fault, so that the rarer ones are not drowned by the rest.
func (s *storm) drawFaults() []func() {
	faults := append(s.gentleFaults(), s.deployFaults()...)
	if s.service.calm = s.oneIn(5); !s.service.calm {
		if faults = append(faults, s.harshFaults()...); len(s.nodes) > 1 {
			faults = append(faults, s.clusterFaults()...)
		}
	}
	return slices.DeleteFunc(faults, func(func()) bool { return s.oneIn(2) })
}

// strike often sends commands just before and after a fault, which would otherwise seldom meet one on its way.
func (s *storm) strike(fault func()) {
	if s.oneIn(2) {
		s.clients.burst()
	}
	if s.oneIn(2) {
		s.after(s.upTo(30*s.Latency), s.clients.burst)
	}
	s.after(s.upTo(6*s.Latency), fault)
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

// finish ends the faults, and sees that all work gets done: first beside a handler that still hangs, and then without.
func (s *storm) finish() {
	s.over, s.clients.limit = true, 0
	s.say("--", "the faults stop")
	s.Run(4*time.Second + 6*s.Latency) // for those that end by themselves
	s.service.poisoned = nil
	if s.settleBuilds(); s.violation != nil {
		return
	}
	if len(s.service.hung) > 0 {
		s.awaitFinished()
		s.service.hung = nil
	}
	s.awaitReads()
	s.awaitFinished()
	s.awaitErasures()
	s.await("the nodes do not come to rest", func() bool {
		return !slices.ContainsFunc(s.nodes, func(n *node) bool { return !n.current.isQuiet() })
	})
	if s.violation == nil {
		s.checkHistory()
	}
}

func (s *storm) await(violation string, done func() bool) {
	for end := s.now.Add(finishTime); s.violation == nil && !done(); s.Run(100 * time.Millisecond) {
		if s.now.After(end) {
			s.violate("%s", violation)
		}
	}
}

// awaitReads sees that every node serves every account again. The history then shows if one has lost a commit.
func (s *storm) awaitReads() {
	reading := len(s.nodes)
	for _, n := range s.nodes {
		if s.violation == nil {
			s.clients.readAll(n, s.clients.accounts, func() { reading-- })
		}
	}
	s.await("some account cannot be read", func() bool { return reading == 0 })
}

// awaitFinished leaves to an operator only what no slow retry is due for in time, and nothing that has waited for a build.
func (s *storm) awaitFinished() {
	end := s.now.Add(finishTime)
	for left := s.unfinished(); left != "" && s.violation == nil; left = s.unfinished() {
		if s.now.After(end) {
			s.violate("the work does not finish: %s", left)
		}
		for _, c := range s.parked() {
			if p := c.Parking; !p.Resuming && p.Code != core.CodeOutdated && !s.ledger.isRetired(c.name.Base) && (p.NextRetry.IsZero() || p.NextRetry.After(end.Add(-time.Minute))) {
				s.resume(c)
			}
		}
		s.Run(2 * time.Second)
	}
}
