package admin

import (
	"time"

	"github.com/troupe/troupe/domain"
)

// Service describes the declarations of the node that answers. Only a projection's rebuild changes it: see [Declared].
type Service struct {
	Name string `json:"name"`
	// StoreID tells this service's store from any other.
	StoreID    string `json:"storeId"`
	Partitions int    `json:"partitions"`
	// CanBackUp says that the store is the embedded one.
	CanBackUp  bool          `json:"canBackUp"`
	Aggregates []domain.Kind `json:"aggregates"`
	// Subscriptions is as last read, while the store does not answer. Projections may then be missing from it.
	Subscriptions []Declared   `json:"subscriptions"`
	Projections   []Projection `json:"projections"`
}

// Declared names a subscription.
type Declared struct {
	// Name is "context/name" for a saga, "context/name@revision" for a projection,
	// and "wow/timers" for timers. Each rebuild of a revision adds ".1", ".2" and so on.
	Name string `json:"name"`
	// Kind is "saga", "projection" or "timers".
	Kind string `json:"kind"`
}

// Cluster lists the live nodes, as the answering node sees them.
type Cluster struct {
	Members []Member `json:"members"`
	// Owners holds, for each partition, the index of its owner in Members.
	Owners []int `json:"owners"`
	// Records holds, for each partition, the length of its log.
	Records []uint64 `json:"records"`
}

// Member is one node.
type Member struct {
	// Node is its internal address, or [Alone].
	Node string `json:"node"`
	// Self marks the node that answers.
	Self bool `json:"self"`
	// Partitions is the number of partitions that the node owns.
	Partitions int `json:"partitions"`
}

// Alone is the name of a node that does not gossip.
const Alone = "local"

// Stats holds the counters of all members, sorted by name.
type Stats struct {
	Nodes []NodeStats `json:"nodes"`
	// Lost lists the nodes that have vanished in the last hour without stopping in order, and are not back.
	Lost []LostNode `json:"lost"`
}

// LostNode is a former member, with the time at which the node that answers gave up on it.
type LostNode struct {
	Node string    `json:"node"`
	Time time.Time `json:"time"`
}

// NodeStats holds one node's counters since it started. To get a rate, subtract two readings with the same Started,
// and divide by the difference in Time.
type NodeStats struct {
	Node string `json:"node"`
	// Unreachable, if set, says why the node gave no figures.
	Unreachable string    `json:"unreachable,omitzero"`
	Started     time.Time `json:"started,omitzero"`
	Time        time.Time `json:"time,omitzero"`
	Commands    Counts    `json:"commands"`
	// InFlight is how many commands and reads the node has admitted and not finished.
	InFlight int `json:"inFlight"`
	// Latency is measured on a sample of commands, from their admission on the node that decides them until their
	// outcome is synced.
	Latency Histogram `json:"latency"`
}

// Counts holds the number of commands by outcome. Each command is counted once in the cluster, by the node that
// decided or refused it. Reads are not counted.
type Counts struct {
	// Committed includes commands that succeeded without events.
	Committed uint64 `json:"committed"`
	Rejected  uint64 `json:"rejected"`
	Duplicate uint64 `json:"duplicate"`
	Failed    uint64 `json:"failed"`
	Busy      uint64 `json:"busy"`
}

// Histogram counts samples by their duration. All nodes have the same bounds.
type Histogram struct {
	// Bounds are the buckets' upper ends in seconds, ascending. The first bucket starts at 0.
	Bounds []float64 `json:"bounds"`
	// Counts holds the number of samples in each bucket, and is not cumulative. The last bucket also counts all
	// longer samples.
	Counts []uint64 `json:"counts"`
}

// Quantile estimates the q-quantile of the samples, in seconds. It is 0 if there are none.
func (h Histogram) Quantile(q float64) float64 {
	var total uint64
	for _, count := range h.Counts {
		total += count
	}
	rank, lower := q*float64(total), 0.0
	for i, upper := range h.Bounds[:min(len(h.Bounds), len(h.Counts))] {
		count := float64(h.Counts[i])
		if count > 0 && rank <= count {
			return lower + (upper-lower)*rank/count
		}
		rank, lower = rank-count, upper
	}
	return 0
}
