package cluster

import (
	"sync"
	"time"
)

// verdictProbes is how many probe intervals gossip may need to drop a dead node.
const verdictProbes = 30

// Duty gives the view by which a node runs subscriptions: that of gossip, less the
// peers that are out of its reach. So they do not wait for gossip to notice a death.
//
// A peer that gossip still lists after its time to judge is alive, behind a split
// that only this node has, and gets its partitions back. Both ran them until
// then, which the store makes safe.
type Duty struct {
	patience time.Duration
	assign   func(View)

	mu      sync.Mutex
	view    View
	outages map[string]*time.Timer // by address
}

// NewDuty returns a duty that tells assign of each change. Assign must not block.
func NewDuty(probeInterval time.Duration, assign func(View)) *Duty {
	return &Duty{patience: verdictProbes * probeInterval, assign: assign, outages: map[string]*time.Timer{}}
}

// Follow takes a new view.
func (d *Duty) Follow(view View) { d.change(func() { d.view = view }) }

// StandIn takes over from a peer that is out of reach, until over is called.
func (d *Duty) StandIn(address string) (over func()) {
	var verdict *time.Timer
	over = func() {
		d.change(func() {
			if verdict.Stop(); d.outages[address] == verdict {
				delete(d.outages, address)
			}
		})
	}
	d.change(func() {
		verdict = time.AfterFunc(d.patience, over)
		d.outages[address] = verdict
	})
	return over
}

func (d *Duty) change(apply func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	apply()
	d.assign(d.view.without(func(member string) bool { return d.outages[member] != nil }))
}
