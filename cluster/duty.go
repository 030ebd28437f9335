package cluster

import (
	"sync"
	"time"
)

// detectionProbes is how many probe intervals gossip may need to drop a dead node.
const detectionProbes = 30

// Duty gives the view by which a node runs subscriptions: that of gossip, less the
// peers that are out of its reach. So they do not wait for gossip to notice a death.
//
// If gossip still lists an unreachable peer after detectionProbes, that peer is alive, and only this node is cut
// off from it. The peer then gets its partitions back. Until then both nodes ran them, which the store makes safe.
type Duty struct {
	patience time.Duration
	assign   func(View)

	mu      sync.Mutex
	view    View
	outages map[string]*time.Timer // by address
}

// NewDuty returns a duty that calls assign with each new view. The function must not block.
func NewDuty(probeInterval time.Duration, assign func(View)) *Duty {
	return &Duty{patience: detectionProbes * probeInterval, assign: assign, outages: map[string]*time.Timer{}}
}

// Follow takes a new view.
func (d *Duty) Follow(view View) { d.change(func() { d.view = view }) }

// StandIn takes over from an unreachable peer, until over is called or detectionProbes intervals have passed.
func (d *Duty) StandIn(address string) (over func()) {
	var expiry *time.Timer
	over = func() {
		d.change(func() {
			if expiry.Stop(); d.outages[address] == expiry {
				delete(d.outages, address)
			}
		})
	}
	d.change(func() {
		expiry = time.AfterFunc(d.patience, over)
		d.outages[address] = expiry
	})
	return over
}

func (d *Duty) change(apply func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	apply()
	d.assign(d.view.without(func(member string) bool { return d.outages[member] != nil }))
}
