package sim

import (
	"strings"
	"time"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
)

// node is a machine, on which one process after another runs.
type node struct {
	*World
	name    string
	current *process // nil while none runs
	// dark says that the machine itself has died, so nothing answers for it.
	dark bool

	// listed says that gossip counts it as a member. Unreachable lists the nodes that it takes for dead, whether they are or not.
	listed      bool
	unreachable []string
	// buildID is what gossip says of its latest process.
	buildID string
}

// process is one run of the service.
type process struct {
	*node
	build   *build
	catalog *aggregate.Catalog
	// startedAt is a tick. LoadedEarly has the aggregates that it has loaded before it had heard of the fee.
	startedAt   uint64
	loadedEarly map[domain.Ref]bool

	host          *host
	router        *routerShell
	server        *server
	subscriptions *subscriptionShell
	scrubber      *scrubberShell // nil until the service erases
	view          cluster.View
	duty          *cluster.Duty

	stopping bool
	// While it is paused, what reaches it waits in frozen. WokeAt is when its last pause ended.
	paused bool
	frozen []func()
	wokeAt time.Time
	// open lists the commands that have entered here and have no answer yet.
	open []*command
}

func (n *node) isUp() bool { return n.current != nil }

// takesClients reports whether a client's command would get in at once.
func (n *node) takesClients() bool { return n.isUp() && !n.current.paused && !n.current.stopping }

// start runs a build, unless the store is down or refuses it.
func (n *node) start(b *build) {
	if n.isUp() || n.db.down {
		return
	}
	p := &process{node: n, build: b, loadedEarly: map[domain.Ref]bool{}}
	if refused := p.declare(); p.catalog == nil {
		n.say(n.name, "is refused build %d: %s", b.number, strings.Join(refused, ", "))
		return
	}
	n.say(n.name, "starts build %d", b.number)
	if b.number > n.service.newest.number {
		n.service.newest = b
	}
	p.startedAt = n.tick()
	n.current, n.dark, n.buildID = p, false, p.catalog.Binding().Set.ID
	p.subscriptions, p.host, p.router, p.server = newSubscriptionShell(p), newHost(p), newRouterShell(p), &server{process: p}
	p.join()
}

// run gives the process an input, unless it has ended.
func (p *process) run(input func()) {
	switch {
	case p.current != p:
	case p.paused:
		p.frozen = append(p.frozen, input)
	default:
		input()
	}
}

// after is [World.after] for what the process does.
func (p *process) after(d time.Duration, f func()) { p.World.after(d, func() { p.run(f) }) }

// call is [database.call] for the process.
func (p *process) call(work func(), answer func(error)) {
	p.db.call(work, func(err error) { p.run(func() { answer(err) }) })
}

// await runs next once done holds, or after the timeout.
func (p *process) await(timeout time.Duration, done func() bool, next func()) {
	if done() || timeout <= 0 {
		next()
		return
	}
	step := min(max(p.Latency, timeout/1000), timeout)
	p.after(step, func() { p.await(timeout-step, done, next) })
}

func (n *node) pause(d time.Duration) {
	p := n.current
	if p == nil || p.paused {
		return
	}
	n.say(n.name, "freezes for %s", d.Round(time.Millisecond))
	p.paused = true
	n.net.ping()
	n.after(d, func() {
		frozen := p.frozen
		p.paused, p.frozen, p.wokeAt = false, nil, n.now
		for _, input := range frozen {
			p.run(input)
		}
	})
}

// crash kills the process. If its machine dies too, nobody resets its connections.
func (n *node) crash(withMachine bool) {
	p := n.current
	if p == nil {
		return
	}
	if n.dark = withMachine; withMachine {
		n.say(n.name, "crashes with its machine")
	} else {
		n.say(n.name, "crashes")
		n.net.closeAll(p)
	}
	p.exit()
	n.net.ping()
	n.after(n.about(n.Timeouts.Verdict), func() {
		if !n.isUp() {
			n.leave()
		}
	})
}

// stop is graceful, and has the steps of troupe.Node.Stop. The subscriptions go first, and call [process.drain].
func (n *node) stop() {
	if p := n.current; p != nil && !p.stopping {
		n.say(n.name, "stops")
		p.stopping = true
		p.subscriptions.stop()
	}
}

// drain leaves the cluster, and gives the commands here and then those on peers the drain timeout together.
func (p *process) drain() {
	end := p.now.Add(p.Timeouts.Drain)
	p.leave()
	p.host.capacity.closed = true
	p.await(p.Timeouts.Drain, p.host.capacity.isFree, func() {
		p.host.close()
		p.router.stop()
		p.await(end.Sub(p.now), p.router.isStopped, func() {
			p.router.abort()
			p.after(p.slack(), p.disconnect)
		})
	})
}

func (p *process) disconnect() {
	p.server.close()
	p.after(p.about(4*p.Latency), func() {
		p.checkStopped()
		p.say(p.name, "has stopped")
		p.net.closeAll(p)
		p.exit()
	})
}

func (p *process) exit() {
	p.current = nil
	for len(p.open) > 0 {
		p.open[0].cutOff()
	}
}
