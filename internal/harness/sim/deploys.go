package sim

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/declarations"
)

// drawReleases draws up to three, with a few edits each.
func drawReleases(random *rand.Rand) (releases [][]edit) {
	left := slices.DeleteFunc(slices.Clone(safeEdits), func(e edit) bool { return e == reviveSaga })
	for range 1 + random.IntN(3) {
		random.Shuffle(len(left), func(i, j int) { left[i], left[j] = left[j], left[i] })
		edits := slices.Clone(left[:1+random.IntN(4)])
		left = left[len(edits):]
		if n := len(releases); n > 0 && slices.Contains(releases[n-1], retireSaga) && random.IntN(3) > 0 {
			edits = append(edits, reviveSaga)
		}
		releases = append(releases, edits)
	}
	return releases
}

// deployFaults are gentle too.
func (s *storm) deployFaults() []func() {
	return []func(){
		func() { s.redeploy(pick(s.World, s.nodes...)) },
		func() {
			s.retireMail(true)
			s.after(s.upTo(3*time.Second), func() {
				if !s.over {
					s.retireMail(false)
				}
			})
		},
	}
}

// redeploy stops a node gracefully, and starts some build there. In a calm run, one node at a time does so.
func (s *storm) redeploy(n *node) {
	if s.service.calm && slices.ContainsFunc(s.nodes, func(other *node) bool { return !other.isUp() || other.current.stopping }) {
		return
	}
	n.stop()
	s.restart(n)
}

// restart rolls a node forward or back. If the store refuses the build, the node gets the latest that has run.
func (s *storm) restart(n *node) {
	s.after(s.upTo(time.Second)+s.Policy.SaveInterval, func() {
		if s.over {
			return
		}
		if unsafe := pick(s.World, unsafeEdits...); s.oneIn(8) && (unsafe != dropTimer || !s.service.newest.has(retireTimer)) {
			n.start(s.service.newest.with(unsafe))
		}
		next := s.builds[min(s.service.newest.number, len(s.builds)-1)]
		n.start(pick(s.World, next, pick(s.World, s.builds...)))
		if n.start(s.service.newest); !n.isUp() || n.current.stopping {
			s.restart(n)
		}
	})
}

// retireMail has an operator retire that saga, or revive it.
func (w *World) retireMail(retires bool) {
	change := deploy.Revive(deploy.Saga, mail)
	if w.ledger.disputed = true; retires {
		change = deploy.Retire(deploy.Saga, mail)
	}
	w.say("op", "%s: %v", change, declarations.Apply(context.Background(), w.db, change))
}

// settleBuilds rolls the last build out to all nodes. An operator steps in only if others have had the last word on the saga mail.
func (s *storm) settleBuilds() {
	last := s.builds[len(s.builds)-1]
	settleMail := func() {
		if s.ledger.disputed && s.ledger.isRetired(mail) == last.hasMail() {
			s.retireMail(!last.hasMail())
		}
	}
	for _, n := range s.nodes {
		if n.isUp() && n.current.build != last {
			n.stop()
		}
		for waited := time.Duration(0); n.isUp() && n.current.stopping && s.violation == nil; waited += time.Second {
			if s.Run(time.Second); waited > 2*s.Policy.StopTimeout+s.Timeouts.Drain {
				s.violate("%s does not stop", n.name)
			}
		}
		s.Run(s.Policy.SaveInterval)
		settleMail()
		if n.start(last); !n.isUp() {
			s.violate("%s cannot start the last build", n.name)
		}
		s.Run(s.Policy.SaveInterval)
	}
	settleMail()
}
