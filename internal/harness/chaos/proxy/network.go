// Package proxy carries the traffic between nodes, and between them and their
// database, and impairs it by rules that come and go.
package proxy

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/internal/base/async"
)

// Plane is a sort of traffic.
type Plane uint8

// The planes, which can be joined with "|".
const (
	Channel Plane = 1 << iota
	Gossip
	Database
)

// Server stands for the database at one end of a link. The nodes count from 0.
const Server = -1

// link is one direction of a plane between two ends.
type link struct {
	plane    Plane
	from, to int
}

func (l link) reverse() link { return link{l.plane, l.to, l.from} }

// Effect is what happens to the traffic that a rule covers.
type Effect struct {
	// Silent drops packets. It holds back the bytes of a connection, and its
	// close, until the rule is lifted, whichever end dialled.
	Silent bool
	// Reset drops packets. It resets the connections that the sending end
	// dialled or dials, and leaves alone those that it accepted.
	Reset bool
	// Delay holds up each packet, and each read of a connection.
	Delay  time.Duration
	Losses []*Loss
	// Redirect takes the connections that the sending end dials to another address. The latest rule wins.
	Redirect string
}

// Loss lets each PostgreSQL transaction that sends a marker run to its end, and
// resets the connection in place of the last answer.
type Loss struct {
	Marker string
	// AtOnce loses the very next answer instead, in any protocol.
	AtOnce bool
	// Struck is set once that has happened.
	Struck atomic.Bool
}

// Rule impairs what some ends send to others.
type Rule struct {
	Planes   Plane
	From, To []int
	Effect
}

// rules is what is in force until changed is closed.
type rules struct {
	all     []*Rule
	changed chan struct{}
}

func (r *rules) on(l link) (sum Effect) {
	for _, rule := range r.all {
		if rule.Planes&l.plane != 0 && slices.Contains(rule.From, l.from) && slices.Contains(rule.To, l.to) {
			sum.Silent, sum.Reset = sum.Silent || rule.Silent, sum.Reset || rule.Reset
			sum.Delay += rule.Delay
			sum.Losses = append(sum.Losses, rule.Losses...)
			sum.Redirect = cmp.Or(rule.Redirect, sum.Redirect)
		}
	}
	return sum
}

// Network is a set of proxies under common rules.
type Network struct {
	host    string
	tasks   *async.Tasks
	editing sync.Mutex
	rules   atomic.Pointer[rules]
	// packets maps the address that a node's packets come from to its *packetFront.
	packets sync.Map
}

// New returns a network whose proxies listen on the given host.
func New(host string) *Network {
	n := &Network{host: host, tasks: async.NewTasks()}
	n.rules.Store(&rules{changed: make(chan struct{})})
	return n
}

// Impose puts a rule in force until lift is called. The effects of rules add up.
func (n *Network) Impose(rule Rule) (lift func()) {
	n.edit(func(all []*Rule) []*Rule { return append(all, &rule) })
	return func() {
		n.edit(func(all []*Rule) []*Rule { return slices.DeleteFunc(all, func(r *Rule) bool { return r == &rule }) })
	}
}

func (n *Network) edit(change func([]*Rule) []*Rule) {
	n.editing.Lock()
	defer n.editing.Unlock()
	old := n.rules.Load()
	n.rules.Store(&rules{change(slices.Clone(old.all)), make(chan struct{})})
	close(old.changed)
}

// await returns the effect on a link once it is as wanted, or false if ctx ends first.
func (n *Network) await(ctx context.Context, l link, wanted func(Effect) bool) (Effect, bool) {
	for {
		current := n.rules.Load()
		if effect := current.on(l); wanted(effect) {
			return effect, true
		}
		select {
		case <-current.changed:
		case <-ctx.Done():
			return Effect{}, false
		}
	}
}

// Close ends all proxies and their connections.
func (n *Network) Close() { <-n.tasks.Stop() }
