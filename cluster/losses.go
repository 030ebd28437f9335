package cluster

import (
	"maps"
	"strings"
	"time"
)

// farewell starts the message that a node sends before it leaves. Its boot id follows.
// Memberlist reports a leave and a death alike, so only this tells them apart.
const farewell = "farewell "

// departure is a peer that has said farewell, or that gossip has dropped, or both.
type departure struct {
	// address is set once gossip has dropped the peer.
	address   string
	time      time.Time
	announced bool
}

// Lost returns when gossip gave up on each peer that vanished without leaving, by its internal
// address. A peer is listed for an hour, or until a node is back at that address.
func (c *Cluster) Lost() map[string]time.Time {
	r, lost := c.roster, map[string]time.Time{}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.departures {
		if !d.announced && time.Since(d.time) < formerPatience {
			lost[d.address] = d.time
		}
	}
	for _, m := range r.members {
		delete(lost, m.Address)
	}
	return lost
}

// sayFarewell sends each peer one packet. A peer that misses it shows this node as lost.
func (c *Cluster) sayFarewell() {
	self := c.list.LocalNode().Name
	for _, peer := range c.list.Members() {
		if peer.Name != self {
			_ = c.list.SendBestEffort(peer, []byte(farewell+self))
		}
	}
}

// NotifyMsg implements [memberlist.Delegate]. A farewell may arrive before or after the leave.
func (r *roster) NotifyMsg(message []byte) {
	bootID, ok := strings.CutPrefix(string(message), farewell)
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, isMember := r.members[bootID]; ok && (isMember || r.departures[bootID].address != "") {
		r.departures[bootID] = departure{time: time.Now(), announced: true}
	}
}

// noteDeparture needs the lock, and the peer must still be among the members.
func (r *roster) noteDeparture(bootID string) {
	maps.DeleteFunc(r.departures, func(_ string, d departure) bool { return time.Since(d.time) >= formerPatience })
	if m, known := r.members[bootID]; known && m.Address != r.identity.Address {
		r.departures[bootID] = departure{m.Address, time.Now(), r.departures[bootID].announced}
	}
}
