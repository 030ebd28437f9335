package sim

import (
	"errors"
	"slices"
	"time"
)

var (
	errRefused  = errors.New("the connection was refused")
	errReset    = errors.New("the connection was reset")
	errSilent   = errors.New("the peer does not answer pings")
	errNoAnswer = errors.New("connecting took too long")
)

// network carries the connections between nodes. As with TCP, what arrives on one is a prefix of what was sent.
type network struct {
	*World
	// sockets has the dialling end of each connection that may still carry something.
	sockets []*socket
	// Held counts the cuts that hold back all packets on a path, and refused those that reset its connections.
	held, refused map[path]int
	slow, flaky   bool
}

type path struct{ from, to *node }

func newNetwork(w *World) *network {
	return &network{World: w, held: map[path]int{}, refused: map[path]int{}}
}

// cut holds back what one node sends to another, with no word to either. It all arrives once the cut heals.
func (n *network) cut(from, to *node) (heal func()) {
	n.say("net", "holds back what %s sends to %s", from.name, to.name)
	n.held[path{from, to}]++
	n.ping()
	return func() {
		n.say("net", "carries again what %s sends to %s", from.name, to.name)
		n.held[path{from, to}]--
		for _, s := range slices.Clone(n.sockets) {
			s.flow()
			s.peer.flow()
		}
	}
}

// refuse resets the connections that one node has made to another, and refuses new ones.
func (n *network) refuse(from, to *node) (heal func()) {
	n.say("net", "resets the connections from %s to %s", from.name, to.name)
	n.refused[path{from, to}]++
	for _, s := range n.sockets {
		if s.path == (path{from, to}) {
			s.reset()
		}
	}
	return func() {
		n.say("net", "lets %s connect to %s again", from.name, to.name)
		n.refused[path{from, to}]--
	}
}

// closeAll closes the sockets of a process that ends. What it has written still arrives.
func (n *network) closeAll(p *process) {
	for _, s := range n.sockets {
		for _, end := range []*socket{s, s.peer} {
			if end.process == p {
				end.close()
			}
		}
	}
}

// ping is called when a connection may have gone silent. Its dialling end drops one that stays so.
func (n *network) ping() {
	for _, s := range n.sockets {
		if s.open && s.isSilent() {
			n.after(n.Timeouts.Silence, func() {
				if s.isSilent() {
					s.end(errSilent)
				}
			})
		}
	}
}

// signal delivers a message that needs no connection of its own, and may be lost.
func (n *network) signal(from, to *node, deliver func(*process)) {
	if p, way := to.current, (path{from, to}); p != nil && n.held[way]+n.refused[way] == 0 {
		p.after(n.latency(n.slow), func() { deliver(p) })
	}
}

// dial connects to a node's server. The socket's handlers must be set before time passes.
func (n *network) dial(from *process, to *node, opened func()) *socket {
	s := &socket{network: n, path: path{from.node, to}, process: from, forwards: map[uint64]time.Time{}}
	far := &socket{network: n, path: path{to, from.node}, peer: s}
	n.sockets = slices.DeleteFunc(n.sockets, func(old *socket) bool { return old.closed && len(old.packets) == 0 && len(old.peer.packets) == 0 })
	s.peer, n.sockets = far, append(n.sockets, s)
	refuse := func() { far.send(func() { s.end(errRefused) }) }
	accepted := func() {
		if !s.closed {
			s.open = true
			n.ping()
			opened()
		}
	}
	s.send(func() {
		switch p := to.current; {
		case to.dark:
		case p == nil || n.refused[s.path] > 0:
			refuse()
		default:
			far.process = p
			p.run(func() {
				if p.server.accept(far) {
					far.send(func() { from.run(accepted) })
				} else {
					refuse()
				}
			})
		}
	})
	from.after(from.Timeouts.Connect, func() {
		if !s.open {
			s.end(errNoAnswer)
		}
	})
	return s
}
