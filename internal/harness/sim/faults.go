package sim

import (
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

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
	anyID := func() string { return accountOf(pick(w, s.clients.accounts...)).ID }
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
		s.during("users' code gets stuck", &service.sticky),
		func() {
			service.poisoned = append(service.poisoned[:min(len(service.poisoned), s.random.IntN(3))], anyID())
		},
		func() { service.poisoned = nil },
		onParked(s.resume),
		onParked(func(c cursor) { s.skip(c, s.oneIn(3)) }),
		func() { pick(w, s.nodes...).rebuild() },
		onParked(func(c cursor) {
			s.resume(c)
			s.redeploy(pick(w, s.nodes...))
		}),
	}
}

// harshFaults may have two nodes do the same work, or lose what one has done.
func (s *storm) harshFaults() []func() {
	w, db := s.World, s.db
	failOver := func() {
		db.lag()
		s.after(s.upTo(pick(w, 100*time.Millisecond, 3*time.Second)), func() {
			db.failOver()
			if s.oneIn(2) {
				s.clients.repeatLost()
			}
		})
	}
	return []func(){
		s.during("the database is down", &db.down),
		s.during("the database is slow", &db.slow),
		s.during("the database is flaky", &db.flaky),
		failOver, failOver,
		func() {
			n := pick(w, s.nodes...)
			n.crash(s.oneIn(2))
			s.restart(n)
		},
		func() { pick(w, s.nodes...).pause(s.upTo(4 * time.Second)) },
		func() { s.service.hung = []string{accountOf(pick(w, s.clients.accounts...)).ID} },
	}
}

// loseTimer has a failover lose a setting whose firing is under way, and sets that timer again. By chance, few runs in 10,000 have that.
func (s *storm) loseTimer() {
	ref := accountOf(pick(s.World, s.clients.accounts...))
	set := func(millis int64, then func()) {
		s.clients.try(commandOf(ref, schedule.With(setting{"x", millis})), 0, then)
	}
	s.service.hung = []string{ref.ID}
	s.db.lag()
	set(1, func() {
		s.after(10*s.Latency, func() {
			if !s.over {
				s.db.failOver()
				set(3000, func() { s.service.hung = nil })
			}
		})
	})
}

// displaces picks the seeds that are set up for [storm.displaceAppend].
func displaces(seed uint64) bool { return seed%16 == 5 }

// displaceAppend has a rival owner's record push an append of several records along, so that the head which the next append names
// is in its middle. That next one is for the rival's account. By chance, no run in 5,000 has that.
func (s *storm) displaceAppend() {
	contested, neighbour := accountOf(s.clients.accounts[0]), accountOf(s.clients.accounts[len(s.clients.accounts)-1])
	add := func(n *node, ref domain.Ref, then func()) {
		if n.takesClients() && !s.over {
			n.send(commandOf(ref, change.With(movement{Pocket: "a", By: 1})), message.DefaultWait, func(*command) { then() })
		}
	}
	owner, rival := s.nodes[0], s.nodes[1]
	for _, n := range []*node{owner, rival} {
		for _, other := range s.nodes {
			if other != n {
				s.after(40*s.Latency, s.misjudge(n, other))
			}
		}
	}
	displace := func() {
		for range 4 {
			add(owner, neighbour, func() {})
		}
		s.after(s.Latency/2+s.upTo(s.Latency), func() { add(owner, contested, func() {}) })
	}
	// The owner must have both accounts in memory.
	add(owner, neighbour, func() { add(owner, contested, func() { add(rival, contested, displace) }) })
}

// clusterFaults are the harsh ones that need a second node.
func (s *storm) clusterFaults() []func() {
	net := s.net
	between := func(fault func(from, to *node) (heal func())) func() {
		return func() {
			order, lasts := s.random.Perm(len(s.nodes)), s.upTo(pick(s.World, 10*s.Latency, 4*time.Second))
			from, to := s.nodes[order[0]], s.nodes[order[1]]
			if s.after(lasts, fault(from, to)); s.oneIn(2) {
				s.after(lasts, fault(to, from))
			}
		}
	}
	return []func(){
		s.during("the network is slow", &net.slow),
		s.during("the network is flaky", &net.flaky),
		between(net.cut), between(net.refuse), between(s.misjudge),
		s.split, s.scatter,
	}
}

// misjudge makes one node take another for dead.
func (s *storm) misjudge(n, other *node) (heal func()) {
	s.say(n.name, "takes %s for dead", other.name)
	n.suspect(append(n.unreachable, other.name)...)
	return func() {
		s.say(n.name, "takes nobody for dead")
		n.suspect()
	}
}

// scatter makes every node take all others for dead, so that each owns every partition.
func (s *storm) scatter() {
	lasts := s.upTo(4 * time.Second)
	for _, n := range s.nodes {
		for _, other := range s.nodes {
			if other != n {
				s.after(lasts, s.misjudge(n, other))
			}
		}
	}
}

// split cuts one node off from the others. If that lasts, each side takes the other for dead.
func (s *storm) split() {
	alone, lasts, noticed := pick(s.World, s.nodes...), s.upTo(4*time.Second), s.upTo(s.Timeouts.Verdict)
	for _, other := range s.nodes {
		if other == alone {
			continue
		}
		for _, way := range []path{{alone, other}, {other, alone}} {
			if s.after(lasts, s.net.cut(way.from, way.to)); noticed < lasts {
				s.after(noticed, func() { s.after(lasts-noticed, s.misjudge(way.from, way.to)) })
			}
		}
	}
}
