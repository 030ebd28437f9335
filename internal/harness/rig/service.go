package rig

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

// Service is the nodes of one service, which runs a [Counter] in the context of
// its name. They share one store, and are stopped when the test ends.
type Service struct {
	*Rig
	Counter
	Store store.Store
	// Nodes holds all that were started, those that have stopped too.
	Nodes []*Node

	name      string
	configure func(*troupe.Config)
}

// Node is one node of a [Service].
type Node struct {
	*troupe.Node
	// Name is the service's, with the node's index: "bank-0".
	Name string
	// Address is the one that the other nodes know it by.
	Address string
	// Store is this node's own view of the service's store.
	Store     *Store
	Aggregate *domain.Aggregate[Count]

	service *Service
	stopped bool
}

// Service starts a cluster on a store in memory, and returns once its nodes all
// see each other. Configure, if not nil, may change each node's config. Gossip is
// fast, but so slow to suspect that a crashed node stays listed. No load on the machine
// makes a node pass for frozen.
func (r *Rig) Service(name string, nodes int, configure func(*troupe.Config)) *Service {
	r.T.Helper()
	s := &Service{Rig: r, Counter: NewCounter(name), Store: memory.New(), name: name, configure: configure}
	for range nodes {
		s.Start(nil)
	}
	s.AwaitAgreement()
	return s
}

// Start adds a node. Configure, if not nil, has the last word on its config.
func (s *Service) Start(configure func(*troupe.Config)) *Node {
	s.T.Helper()
	n := &Node{Name: fmt.Sprintf("%s-%d", s.name, len(s.Nodes)), Store: s.Wrap(s.Store), service: s}
	n.Aggregate = s.Aggregate(s.Counter, n.Name)
	config := troupe.Config{
		Aggregates: []domain.Definition{n.Aggregate}, Store: n.Store, Logger: s.Logger(n.Name),
		Public: ":0", Internal: ":0", Gossip: ":0",
		Timeouts: troupe.Timeouts{Probe: time.Hour, Silence: Patience, Poll: 20 * time.Millisecond},
	}
	for _, other := range s.Live() {
		if seed := other.Addresses().Gossip; seed != "" {
			config.Seeds = append(config.Seeds, seed)
		}
	}
	for _, change := range []func(*troupe.Config){s.configure, configure} {
		if change != nil {
			change(&config)
		}
	}
	var err error
	if n.Node, err = troupe.Start(s.T.Context(), config); err != nil {
		s.T.Fatal(err)
	}
	n.Address = cmp.Or(config.AdvertiseInternal, n.Addresses().Internal)
	s.Nodes = append(s.Nodes, n)
	s.T.Cleanup(n.Crash)
	return n
}

// Alone configures a node that does not gossip, and so takes itself for the
// owner of every partition.
func Alone(config *troupe.Config) { config.Gossip, config.Seeds = "", nil }

// Portless configures a node with no socket, which can run in a synctest bubble.
func Portless(config *troupe.Config) {
	Alone(config)
	config.Public, config.Internal = "", ""
}

// Live lists the nodes that were not stopped.
func (s *Service) Live() []*Node {
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(n *Node) bool { return n.stopped })
}

// AwaitAgreement returns once the live nodes that gossip see each other, and no one else.
func (s *Service) AwaitAgreement() {
	s.T.Helper()
	gossiping := slices.DeleteFunc(s.Live(), func(n *Node) bool { return n.Addresses().Gossip == "" })
	var members []string
	for _, n := range gossiping {
		members = append(members, n.Address)
	}
	slices.Sort(members)
	s.Await("the nodes to agree on their members", func() bool {
		return !slices.ContainsFunc(gossiping, func(n *Node) bool { return !slices.Equal(n.Members(), members) })
	})
}

// Partition returns the partition of the counter with the given id.
func (s *Service) Partition(id string) int {
	return store.PartitionOf(s.Kind.Ref(id), s.Store.Info().Partitions)
}

// Order ranks the given nodes for the counter with the given id: its owner first.
func (s *Service) Order(id string, nodes ...*Node) (order []*Node) {
	byAddress := map[string]*Node{}
	for _, n := range nodes {
		byAddress[n.Address] = n
	}
	for _, address := range cluster.NewView("", slices.Collect(maps.Keys(byAddress))).Order(s.Partition(id)) {
		order = append(order, byAddress[address])
	}
	return order
}

// IDs returns count ids of counters that all pass a test.
func (s *Service) IDs(count int, fits func(id string) bool) (ids []string) {
	s.T.Helper()
	for i := 0; len(ids) < count; i++ {
		if id := fmt.Sprint("c", i); fits(id) {
			ids = append(ids, id)
		} else if i > 1000*(count+10) {
			s.T.Fatal("no id fits")
		}
	}
	return ids
}

// Roles returns a counter's id, and the live nodes in their order for it.
func (s *Service) Roles() (id string, order []*Node) { return "c", s.Order("c", s.Live()...) }

// Log returns the records of the counter with the given id.
func (s *Service) Log(id string) []store.Record {
	s.T.Helper()
	return s.Records(s.Store, s.Kind.Ref(id))
}

// InternalURLs lists the base URLs of the live nodes' internal ports.
func (s *Service) InternalURLs() (urls []string) {
	for _, n := range s.Live() {
		urls = append(urls, "http://"+n.Addresses().Internal)
	}
	return urls
}

// Must sends a request, and fails the test unless it succeeds.
func (n *Node) Must(request domain.Request) domain.Result {
	n.service.T.Helper()
	result, err := n.Send(n.service.T.Context(), request)
	if err != nil {
		n.service.T.Fatalf("%s: %v", n.Name, err)
	}
	return result
}

// Total reads a counter through the node, and fails the test if it cannot.
func (n *Node) Total(id string) int64 {
	n.service.T.Helper()
	state, err := troupe.State(n.service.T.Context(), n.Node, n.Aggregate, id)
	if err != nil {
		n.service.T.Fatalf("%s: %v", n.Name, err)
	}
	return state.Value.Total
}

// Leave stops the node gracefully, and fails the test if that is cut short.
func (n *Node) Leave() {
	n.service.T.Helper()
	n.stopped = true
	if err := n.Stop(context.Background()); err != nil {
		n.service.T.Fatalf("%s: %v", n.Name, err)
	}
}

// Crash stops the node without a word to its peers, a drain or a save.
func (n *Node) Crash() {
	n.stopped = true
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_ = n.Stop(ended) // it reports all that was cut short
}
