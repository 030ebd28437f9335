package operations

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/store"
)

const (
	pathPeerStats = wire.PathPeerAdmin + "stats"
	// peerTimeout is short, since one frozen peer delays the stats of all nodes.
	peerTimeout  = time.Second
	maxPeerStats = 64 << 10
)

// Cluster implements [admin.Operations].
func (n *Node) Cluster(ctx context.Context) (admin.Cluster, error) {
	heads, err := n.config.Store.Heads(ctx)
	if err != nil {
		return admin.Cluster{}, err
	}
	view := n.config.View()
	members, peers := view.Members(), view.Peers()
	found := admin.Cluster{
		Members: convert(members, func(node string) admin.Member { return admin.Member{Node: node, Self: !slices.Contains(peers, node)} }),
		Records: convert(heads, func(head store.Head) uint64 { return head.Position }),
	}
	for partition := range heads {
		owner := slices.Index(members, view.Order(partition)[0])
		found.Owners = append(found.Owners, owner)
		found.Members[owner].Partitions++
	}
	return found, nil
}

// Stats implements [admin.Operations].
func (n *Node) Stats(ctx context.Context) (admin.Stats, error) {
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	view := n.config.View()
	members, peers := view.Members(), view.Peers()
	nodes := make([]admin.NodeStats, len(members))
	var asking sync.WaitGroup
	for i, member := range members {
		asking.Go(func() {
			var err error
			if !slices.Contains(peers, member) {
				nodes[i] = statsOf(n.config.Host)
			} else if nodes[i], err = n.ask(ctx, member); err != nil {
				nodes[i] = admin.NodeStats{Unreachable: err.Error()}
			}
			nodes[i].Node = member
		})
	}
	asking.Wait()
	return admin.Stats{Nodes: nodes, Lost: n.lost()}, nil
}

func (n *Node) lost() []admin.LostNode {
	if n.config.Lost == nil {
		return nil
	}
	times := n.config.Lost()
	return convert(slices.Sorted(maps.Keys(times)), func(node string) admin.LostNode { return admin.LostNode{Node: node, Time: times[node].UTC()} })
}

func (n *Node) ask(ctx context.Context, member string) (stats admin.NodeStats, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, n.config.PeerURL(member)+pathPeerStats, nil)
	if err != nil {
		return stats, err
	}
	response, err := n.config.Peers.Do(request)
	if ctx.Err() != nil && err != nil {
		return stats, fmt.Errorf("no answer within %s", peerTimeout)
	}
	if err != nil {
		return stats, errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return stats, fmt.Errorf("it answered %s", response.Status)
	}
	err = json.UnmarshalRead(io.LimitReader(response.Body, maxPeerStats), &stats)
	return stats, err
}

// PeerHandler serves other nodes' queries. It exposes this node's counters, and none of its data.
func PeerHandler(host *partition.Host) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+pathPeerStats, func(w http.ResponseWriter, _ *http.Request) {
		body, _ := json.Marshal(statsOf(host)) // numbers and times always encode
		wire.Write(w, http.StatusOK, wire.TypeJSON, body)
	})
	return mux
}

func statsOf(host *partition.Host) admin.NodeStats {
	started, own := host.Stats()
	bounds := make([]float64, len(own.Latency))
	for i := range bounds {
		bounds[i] = owner.LatencyBound(i).Seconds()
	}
	return admin.NodeStats{
		Started: started.UTC(), Time: time.Now().UTC(), InFlight: own.InFlight,
		Commands: admin.Counts{Committed: own.Committed, Rejected: own.Rejected, Duplicate: own.Duplicate, Failed: own.Failed, Busy: own.Busy},
		Latency:  admin.Histogram{Bounds: bounds, Counts: own.Latency[:]},
	}
}
