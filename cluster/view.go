package cluster

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"
)

// View is an immutable list of the live nodes, as one node sees them. It determines the routes.
//
// Nodes are ranked for each partition by rendezvous hashing of their internal addresses. So nodes that see the same
// members agree without coordination, a join or a leave moves only that node's partitions, and a node that restarts
// on the same address gets the same partitions back.
type View struct {
	self    string
	members []string // sorted; lacks self once it has left
	builds  map[string]string
}

// NewView returns the view of the node at self, given the members' addresses.
func NewView(self string, members []string) View {
	return View{self: self, members: slices.Compact(slices.Sorted(slices.Values(members)))}
}

// WithBuilds returns the view with the id of each member's declarations, by address. It keeps the map.
func (v View) WithBuilds(builds map[string]string) View {
	v.builds = builds
	return v
}

// Self is this node's address.
func (v View) Self() string { return v.self }

// Build returns the id of a member's declarations.
func (v View) Build(member string) string { return v.builds[member] }

// Builds returns those of the members, in their order.
func (v View) Builds() []string {
	builds := make([]string, len(v.members))
	for i, member := range v.members {
		builds[i] = v.builds[member]
	}
	return builds
}

// Members lists the internal addresses of all live nodes, in order.
func (v View) Members() []string { return slices.Clone(v.members) }

// Peers lists the members other than this node.
func (v View) Peers() []string {
	return slices.DeleteFunc(v.Members(), func(member string) bool { return member == v.self })
}

// without returns the view without the members for which gone returns true.
func (v View) without(gone func(member string) bool) View {
	return View{self: v.self, members: slices.DeleteFunc(v.Members(), gone), builds: v.builds}
}

// Order ranks the members for a partition: first its owner, then those that stand in.
func (v View) Order(partition int) []string { return v.rank(uint64(partition)) }

func (v View) rank(seed uint64) []string {
	order := v.Members()
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(xxh3.HashStringSeed(b, seed), xxh3.HashStringSeed(a, seed)) })
	return order
}

// Ahead lists the members that rank before this node for a partition.
func (v View) Ahead(partition int) []string {
	order := v.Order(partition)
	if rank := slices.Index(order, v.self); rank >= 0 {
		return order[:rank]
	}
	return order
}

// Fallbacks lists the members that rank after this node for a partition, and whose build differs from its own.
func (v View) Fallbacks(partition int) []string {
	return slices.DeleteFunc(v.Order(partition)[len(v.Ahead(partition)):], func(member string) bool { return v.builds[member] == v.builds[v.self] })
}

// Owns reports whether this node ranks first for a partition.
func (v View) Owns(partition int) bool {
	return len(v.members) > 0 && v.Order(partition)[0] == v.self
}

// Candidates ranks the members for a job that one node does for all.
func (v View) Candidates(job string) []string { return v.rank(xxh3.HashString(job)) }

// Reaches reports whether a node is a member.
func (v View) Reaches(node string) bool { return slices.Contains(v.members, node) }
