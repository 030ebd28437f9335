// Package router decides which node gets a command. It is the passive core of the PartitionedRouter:
// it has no goroutine, lock, clock or I/O.
//
// A command is offered to the peers that rank before this node for its partition, in their order, and
// in the end stays here. All nodes have the same order, so they pick the same stand-in for a dead owner
// without waiting for gossip. Only what is certainly unsent moves on: what may have arrived is never sent again.
//
// While builds differ, a node may be unable to read a command or its aggregate. It then stores nothing,
// so the command moves on too: to the next candidate, and after this node to the peers with another build.
package router

import (
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// outageAfter is how long a peer must be unreachable to count as an outage. It ignores a broken connection that is
// replaced at once, as all are after a node has been frozen.
const outageAfter = 100 * time.Millisecond

// Routes is one node's view of the cluster. Nodes are known by their addresses.
type Routes interface {
	// Peers lists all other live nodes.
	Peers() []string
	// Ahead lists the peers that rank before this node for a partition, best
	// first. It is empty if this node is the owner.
	Ahead(partition int) []string
	// Fallbacks lists likewise the peers that rank after this node, and whose build differs from its own.
	Fallbacks(partition int) []string
}

// Core is the router's state. It keeps everything on its own node until it is given routes.
type Core struct {
	// peers has those in the routes, and those whose channels are still closing.
	peers  []*peer
	lastID ChannelID
	// table and fallbacks have the candidates, by partition.
	table, fallbacks [][]*peer
	changed          bool // says that Effects.Local must be worked out again
	stopped          bool
	effects          Effects
}

// ChannelID tells a channel from any earlier one to the same address.
type ChannelID uint64

type peer struct {
	channel ChannelID
	address string
	// down is set while its channel has no connection. Commands then step past it.
	down error
	// outageAt is when the peer, if still down, is reported as an outage. It is zero once that is done.
	outageAt time.Time
	retired  bool
	outgoing []*Forward
}

// Effects is what the shell must do after a turn, in the order of its fields.
type Effects struct {
	Open []Open
	// Local is set when routes or peers have changed. It marks the partitions with no usable
	// peer ahead of this node, whose commands can skip the router.
	Local  []bool
	Send   []Send
	Cancel []Cancel
	// Close lists channels that take no more forwards. Each ends when those that it has sent are answered.
	Close   []ChannelID
	Outages []Outage
	// Done are the forwards that go back to their senders.
	Done []*Forward
}

// Open makes a channel, which connects by itself.
type Open struct {
	Channel ChannelID
	Address string
}

// Send gives a channel some forwards, in order.
type Send struct {
	Channel  ChannelID
	Forwards []*Forward
}

// Cancel has a channel end a forward at once, if it still has it.
type Cancel struct {
	Channel ChannelID
	Forward *Forward
}

// Outage says that a peer is out of reach or, if Cause is nil, that its outage is over.
// Left says that it is over because the peer has left the routes.
type Outage struct {
	Address string
	Cause   error
	Left    bool
}

// New returns the router of a node with no peers.
func New(partitions int) *Core {
	return &Core{table: make([][]*peer, partitions), fallbacks: make([][]*peer, partitions), changed: true}
}

// Update follows new routes.
func (c *Core) Update(routes Routes) {
	if c.stopped {
		return
	}
	live := map[string]*peer{}
	addresses := routes.Peers()
	for _, p := range c.peers {
		if !slices.Contains(addresses, p.address) {
			c.retire(p)
		} else if !p.retired {
			live[p.address] = p
		}
	}
	for _, address := range addresses {
		if live[address] == nil {
			c.lastID++
			live[address] = &peer{channel: c.lastID, address: address}
			c.peers, c.effects.Open = append(c.peers, live[address]), append(c.effects.Open, Open{c.lastID, address})
		}
	}
	peersAt := func(addresses []string) (peers []*peer) { // a new list, since forwards under way keep the old one
		for _, address := range addresses {
			peers = append(peers, live[address])
		}
		return peers
	}
	for partition := range c.table {
		c.table[partition], c.fallbacks[partition] = peersAt(routes.Ahead(partition)), peersAt(routes.Fallbacks(partition))
	}
	c.changed = true
}

// Stop closes all channels. Further forwards stay here.
func (c *Core) Stop() {
	c.stopped = true
	for _, p := range c.peers {
		c.retire(p)
	}
}

func (c *Core) retire(p *peer) {
	if !p.retired {
		p.retired, c.effects.Close = true, append(c.effects.Close, p.channel)
		c.setDown(time.Time{}, p, nil)
	}
}

// setDown notes that a peer is out of reach or, if cause is nil, no longer is.
func (c *Core) setDown(now time.Time, p *peer, cause error) {
	switch {
	case cause != nil && p.down == nil:
		p.outageAt = now.Add(outageAfter)
	case cause == nil && p.down != nil && p.outageAt.IsZero():
		c.effects.Outages = append(c.effects.Outages, Outage{Address: p.address, Left: p.retired})
	case cause == nil:
		p.outageAt = time.Time{}
	}
	p.down, c.changed = cause, true
}

// Route takes a forward from its sender.
func (c *Core) Route(now time.Time, f *Forward) {
	if f.candidates = c.table[f.Partition]; f.Fallback {
		f.candidates = c.fallbacks[f.Partition]
	}
	c.offer(now, f)
}

// Cancel ends a forward whose sender has given up, unless it has ended already.
func (c *Core) Cancel(f *Forward, cause error) {
	if f.cancelled = cause; f.peer != nil && slices.Contains(c.peers, f.peer) {
		c.effects.Cancel = append(c.effects.Cancel, Cancel{f.peer.channel, f})
	}
}

// Report takes in a channel's report.
func (c *Core) Report(now time.Time, channel ChannelID, report Report) {
	i := slices.IndexFunc(c.peers, func(p *peer) bool { return p.channel == channel })
	if i >= 0 && !c.peers[i].retired && (report.Up || report.Down != nil) {
		c.setDown(now, c.peers[i], report.Down)
	}
	for _, f := range report.Ended {
		f.peer = nil
		c.conclude(now, f)
	}
	if i >= 0 && report.Closed {
		c.peers = slices.Delete(c.peers, i, i+1)
	}
}

// conclude gives a forward that a channel has ended back to its sender, or to its next candidate.
func (c *Core) conclude(now time.Time, f *Forward) {
	switch err := f.Outcome.Err; {
	case f.Fate == Overflow:
		c.refuse(f, domain.ErrBusy.Withf("too many commands are on their way to the owner"))
	case f.Fate == Answered && err != nil && err.Is(domain.ErrWaitTimeout): // the peer has withdrawn it, and counted it
		c.finish(f, Answered, errNotRun(now, f))
	case f.Succeeded(), f.Fate == Answered && err != nil && !movesOn(err):
		c.finish(f, Answered, err)
	case f.Fate != Unanswered || f.Command.IsRead(): // a read can run twice
		f.Outcome = message.Outcome{}
		c.offer(now, f)
	case f.cancelled != nil:
		c.finish(f, Answered, message.StillOpen().WithCause(f.cancelled))
	default:
		c.finish(f, Answered, domain.ErrUnknown.Withf("the owner did not answer; the command may have committed"))
	}
}

// movesOn reports whether a peer's answer says nothing of what another node would do. A malformed body may
// only have a field that the peer's build lacks; if not, this node refuses it too.
func movesOn(answer *domain.Error) bool {
	return answer.Is(domain.ErrClosing) || answer.Is(domain.ErrOutdated) || answer.Is(domain.ErrMalformed)
}

// offer gives a forward that has run nowhere to its next candidate.
func (c *Core) offer(now time.Time, f *Forward) {
	if f.cancelled != nil || f.Budget <= 0 || !now.Before(f.Command.Deadline) {
		c.refuse(f, errNotRun(now, f))
		return
	}
	i := slices.IndexFunc(f.candidates, (*peer).isUsable)
	if i < 0 {
		c.finish(f, Local, nil)
		return
	}
	f.peer, f.candidates = f.candidates[i], f.candidates[i+1:]
	f.peer.outgoing = append(f.peer.outgoing, f)
}

func (p *peer) isUsable() bool { return p.down == nil && !p.retired }

func (c *Core) refuse(f *Forward, err *domain.Error) { c.finish(f, Refused, err) }

func (c *Core) finish(f *Forward, fate Fate, err *domain.Error) {
	f.Fate, f.Outcome.Err, c.effects.Done = fate, err, append(c.effects.Done, f)
}

// errNotRun is the error of a command that has run nowhere because its time is up.
func errNotRun(now time.Time, f *Forward) *domain.Error {
	if f.cancelled != nil || !now.Before(f.Command.Deadline) {
		return message.NotInTime().WithCause(f.cancelled)
	}
	return domain.ErrBusy.Withf("the owner did not take the command in time")
}

// Ready ends a turn.
func (c *Core) Ready(now time.Time) Effects {
	effects := c.effects
	c.effects = Effects{}
	for _, p := range c.peers {
		if len(p.outgoing) > 0 {
			effects.Send, p.outgoing = append(effects.Send, Send{p.channel, p.outgoing}), make([]*Forward, 0, len(p.outgoing))
		}
		if !p.outageAt.IsZero() && !p.outageAt.After(now) {
			effects.Outages, p.outageAt = append(effects.Outages, Outage{Address: p.address, Cause: p.down}), time.Time{}
		}
	}
	if c.changed {
		c.changed, effects.Local = false, make([]bool, len(c.table))
		for partition, candidates := range c.table {
			effects.Local[partition] = !slices.ContainsFunc(candidates, (*peer).isUsable)
		}
	}
	return effects
}

// Deadline returns when [Core.Ready] must be called at the latest, or zero if nothing is due.
func (c *Core) Deadline() (due time.Time) {
	for _, p := range c.peers {
		if !p.outageAt.IsZero() && (due.IsZero() || p.outageAt.Before(due)) {
			due = p.outageAt
		}
	}
	return due
}
