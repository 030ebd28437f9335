package cluster

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
	"golang.org/x/time/rate"
)

// A node tries to find up to maxFormer lost peers again, each for formerPatience.
// By then the address may well be another program's, and only seeds are tried.
const maxFormer, formerPatience = 32, time.Hour

// roster is our own copy of the member list, maintained by memberlist's callbacks. They run under memberlist's
// locks, and get pointers to data that it keeps changing. So they only copy, signal or log, and never call
// memberlist or OnChange.
type roster struct {
	identity Identity
	meta     []byte
	logger   *slog.Logger
	refusals rate.Sometimes
	changed  chan struct{}

	mu         sync.Mutex
	members    map[string]member    // by boot id
	former     []formerPeer         // the most recently lost last
	departures map[string]departure // by boot id
}

type formerPeer struct {
	gossip string
	lost   time.Time
}

type member struct {
	Identity
	gossip string
}

func newRoster(identity Identity, meta []byte, logger *slog.Logger) *roster {
	return &roster{
		identity: identity, meta: meta, logger: logger, refusals: rate.Sometimes{Interval: time.Minute},
		changed: make(chan struct{}, 1), members: map[string]member{}, departures: map[string]departure{},
	}
}

func (r *roster) view() View {
	r.mu.Lock()
	defer r.mu.Unlock()
	builds := map[string]string{}
	for _, m := range slices.SortedFunc(maps.Values(r.members), func(a, b member) int { return cmp.Compare(a.Started, b.Started) }) {
		builds[m.Address] = m.Build
	}
	members := slices.Collect(maps.Keys(builds))
	builds[r.identity.Address] = r.identity.Build
	return NewView(r.identity.Address, members).WithBuilds(builds)
}

// isAt reports whether a member gossips at the address.
func (r *roster) isAt(address string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.members {
		if m.gossip == address {
			return true
		}
	}
	return false
}

func (r *roster) formerPeers() (addresses []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, peer := range r.former {
		if time.Since(peer.lost) < formerPatience {
			addresses = append(addresses, peer.gossip)
		}
	}
	return addresses
}

func (r *roster) change(apply func()) {
	r.mu.Lock()
	apply()
	r.mu.Unlock()
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// NotifyJoin implements [memberlist.EventDelegate].
func (r *roster) NotifyJoin(node *memberlist.Node) {
	if identity, err := r.identity.admit(node.Meta); err == nil {
		r.change(func() {
			r.members[node.Name] = member{identity, node.Address()}
			maps.DeleteFunc(r.departures, func(_ string, d departure) bool { return d.address == identity.Address })
		})
	}
}

// NotifyUpdate implements [memberlist.EventDelegate].
func (r *roster) NotifyUpdate(node *memberlist.Node) { r.NotifyJoin(node) }

// NotifyLeave implements [memberlist.EventDelegate].
func (r *roster) NotifyLeave(node *memberlist.Node) {
	r.change(func() {
		r.noteDeparture(node.Name)
		delete(r.members, node.Name)
		address := node.Address()
		r.former = append(slices.DeleteFunc(r.former, func(peer formerPeer) bool { return peer.gossip == address }), formerPeer{address, time.Now()})
		r.former = r.former[max(len(r.former)-maxFormer, 0):]
	})
}

// NotifyAlive implements [memberlist.AliveDelegate]. It keeps nodes of other clusters out of the gossip.
func (r *roster) NotifyAlive(node *memberlist.Node) error {
	_, err := r.identity.admit(node.Meta)
	if err != nil {
		r.refusals.Do(func() { r.logger.Warn("refused a node", "node", node.Address(), "error", err) })
	}
	return err
}

// NotifyMerge implements [memberlist.MergeDelegate]. It makes a join with another cluster fail.
func (r *roster) NotifyMerge(nodes []*memberlist.Node) error {
	for _, node := range nodes {
		if err := r.NotifyAlive(node); err != nil {
			return err
		}
	}
	return nil
}

// NodeMeta implements [memberlist.Delegate].
func (r *roster) NodeMeta(int) []byte           { return r.meta }
func (*roster) GetBroadcasts(int, int) [][]byte { return nil }
func (*roster) LocalState(bool) []byte          { return nil }
func (*roster) MergeRemoteState([]byte, bool)   {}
