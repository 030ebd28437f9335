package sim

import (
	"slices"
	"time"

	"github.com/troupe/troupe/cluster"
)

// join makes a new process a member. It knows the others at once, and they hear of it after a while.
func (p *process) join() {
	p.duty = cluster.NewDuty(time.Hour, p.subscriptions.assign) // its own timers never fire: see standIn
	p.listed = true
	p.learn()
	p.gossip()
}

func (n *node) leave() {
	n.listed = false
	n.gossip()
}

// suspect makes a node take some others for dead, and no more than those.
func (n *node) suspect(names ...string) {
	n.unreachable = names
	n.gossip()
}

// gossip lets every node learn who is listed, each after a while.
func (w *World) gossip() {
	for _, n := range w.nodes {
		w.after(10*w.latency(false), func() {
			if p := n.current; p != nil {
				p.run(p.learn)
			}
		})
	}
}

func (p *process) learn() {
	var members []string
	builds := map[string]string{}
	for _, other := range p.nodes {
		if other.listed && (other == p.node || !slices.Contains(p.unreachable, other.name)) {
			members, builds[other.name] = append(members, other.name), other.buildID
		}
	}
	if !slices.Equal(members, p.view.Members()) || slices.ContainsFunc(members, func(name string) bool { return builds[name] != p.view.Build(name) }) {
		p.view = cluster.NewView(p.name, members).WithBuilds(builds)
		p.router.update(p.view)
		p.duty.Follow(p.view)
	}
}

// standIn takes over a peer's subscriptions until over is called, or gossip has had its time to judge.
func (p *process) standIn(peer string) (over func()) {
	over = p.duty.StandIn(peer)
	p.after(p.Timeouts.Verdict, over)
	p.cleanups = append(p.cleanups, func() {
		p.current = nil // so that the subscriptions hear nothing of it
		over()
	})
	return over
}

func (w *World) node(name string) *node {
	return w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.name == name })]
}
