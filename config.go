package troupe

import (
	"crypto/tls"
	"log/slog"
	"net/http"
	"time"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// Config describes one node of a service. The zero value works: it gives a single node, with a store on local disk
// and no open port.
//
// An address is "host:port". The host is an IP address or "localhost", and defaults to loopback. Port 0 picks a
// free port.
type Config struct {
	// Service names the service to its peers. It defaults to the context of the
	// first aggregate.
	Service     string
	Aggregates  []domain.Definition
	Sagas       []*saga.Saga
	Projections []saga.AnyProjection
	// Changes explain what earlier builds have declared and this one lacks. Without them it does not start.
	Changes []deploy.Change

	// Dir is the directory of the node's own store: "troupe-data" by default.
	Dir string
	// Store, if set, is used instead of Dir. The node does not close it. All nodes of a cluster need the same store.
	Store store.Store

	// Public is the address of the port for end users. If empty, there is none.
	Public string
	// TLS, if set, makes the public port serve HTTPS.
	TLS *tls.Config
	// Authenticate identifies the sender of a request to the public port. Without it all requests are anonymous, so
	// the port must be on loopback unless Open is set.
	Authenticate auth.Authenticate
	// Open allows anyone who reaches the public port to use it.
	Open bool
	// PublishManifest serves the manifest on the public port too.
	PublishManifest bool
	// PublicBatches lets any client of the public port, or of [Node.Handler], send many commands in one request.
	// It states that no proxy or middleware has a rule for single commands, since those see only the batch.
	// Without it, only direct clients of a port on loopback may, and only with neither Authenticate nor Open.
	PublicBatches bool

	// Internal is the address of the port for other nodes and services. If it is empty, a node that gossips picks a
	// free port on the host of Gossip, and any other node has no internal port.
	Internal string
	// AdvertiseInternal is the address at which others reach the internal port, if that differs from Internal, as when
	// the port listens on all interfaces or is behind a proxy. The host may be a DNS name, and port 0 means the port
	// that the node listens on. For a port on all interfaces, the host defaults to the one that gossip advertises.
	AdvertiseInternal string
	// InternalTLS, if set, enables mutual TLS on the internal port and on the node's connections to other internal
	// ports. It holds the node's certificate, which is used in both directions, and the trusted authorities in
	// RootCAs. A certificate must name its node's address, or ServerName if that is set.
	InternalTLS *tls.Config
	// Permits limits which commands other services may call on the internal port.
	Permits auth.Permits
	// Gossip is the address on which the node gossips with the service's other nodes. If it is empty, a node with
	// Seeds picks a free port on loopback, and any other node runs alone.
	Gossip string
	// AdvertiseGossip is the IP address and port at which other nodes reach Gossip, over UDP and TCP, if that
	// differs from Gossip. Port 0 means the port that the node listens on.
	AdvertiseGossip string
	// Seeds are gossip addresses of other nodes. They may include this node's own, and those of nodes that are not
	// up yet. A DNS name stands for all of its addresses, and is looked up repeatedly.
	Seeds []string
	// GossipKeys, if set, encrypt and authenticate gossip. Each has 16, 24 or 32
	// random bytes. The node sends with the first and accepts all, so that a key
	// can be replaced in rolling restarts.
	GossipKeys [][]byte
	// TrustedNetwork declares that only the service's own nodes and trusted services can reach Internal and Gossip.
	// Without it, those two must stay on loopback unless InternalTLS and GossipKeys, respectively, protect them.
	TrustedNetwork bool

	// Peers holds, for each context that sagas call in other services, the base
	// URLs of its internal ports. Set Resolver instead to discover them.
	Peers    map[string][]string
	Resolver discovery.EndpointResolver
	// CallTimeouts overrides Timeouts.Call for some contexts.
	CallTimeouts map[string]time.Duration
	// HTTPClient, if set, makes the calls to other services, with its own TLS config.
	HTTPClient *http.Client

	Admin     Admin
	Telemetry Telemetry
	Limits    Limits
	Timeouts  Timeouts
	// SnapshotInterval is the minimum number of records between two snapshots of an aggregate: 100 by default. An
	// aggregate with a large state gets snapshots less often.
	SnapshotInterval int
	// StateCheck says how closely the node watches for decide functions that change their state.
	StateCheck StateCheck
	// Subscriptions is the policy by which sagas, projections and timers retry, park and save their progress.
	Subscriptions saga.Policy

	// Logger receives all of the node's logs. It defaults to [slog.Default].
	Logger *slog.Logger
}

// StateCheck is about states that have maps, slices or pointers, which a decide function could change by mistake.
// The node keeps such a state twice, lets decide functions see only one copy, and compares the two.
type StateCheck uint8

const (
	// CheckEachFlush compares them once for all the commands that an aggregate decides together, before their outcomes leave.
	CheckEachFlush StateCheck = iota
	// CheckEachCommand does so around each decide function, as package troupetest does.
	CheckEachCommand
	// CheckNever keeps one copy, and vouches that no decide function changes it.
	CheckNever
)

// Limits bound a node's queues. A command that finds a queue full fails with [domain.ErrBusy] before anything runs.
// A zero field takes the default that its comment gives.
type Limits struct {
	// Commands limits the commands in flight on the node: 4,096. CommandsPerAggregate limits those for one
	// aggregate: 1,024.
	Commands, CommandsPerAggregate int
	// CommandBytes limits the total size of the bodies of commands in flight: 128 MiB. The same limit applies
	// separately to the commands forwarded to each peer, and to the events and states that wait for a flush.
	CommandBytes int64
	// ForwardsPerPeer limits the commands being forwarded to one peer: 1,024. SlotsPerPeer limits how many of these
	// the peer works on at a time: 512.
	ForwardsPerPeer, SlotsPerPeer int
	// CallsPerContext limits the concurrent calls that sagas make to one context: 512. Further calls wait.
	CallsPerContext int
	// Watchers bounds the watches of states and rows, from Go and over HTTP: 12,288, or three
	// eighths of the process's limit on open files if that is less and the node has a public port.
	Watchers int
	// CacheBytes is the memory budget for cached aggregates, as estimated from their JSON: 128 MiB, which holds
	// about a million small ones. The state check's second copies are not counted, and the garbage collector's
	// headroom doubles the total. An evicted aggregate is loaded again on its next command.
	CacheBytes int64
}

// Timeouts are a node's time limits. A zero field takes the default that its comment gives.
type Timeouts struct {
	// Forward limits the time that a command may spend being forwarded to peers: 10 s.
	Forward time.Duration
	// Grace is how long after the deadline of a forward or a call its answer is still accepted: 2 s. After that the
	// outcome is unknown.
	Grace time.Duration
	// Connect bounds opening the channel to a peer: 5 s.
	Connect time.Duration
	// Silence is how long a peer may leave everything unanswered, including pings: 2 s. Other nodes then stand in
	// for it, and the outcomes of the commands that were sent to it are unknown.
	Silence time.Duration
	// Call is the time that a saga's call has to commit: 10 s. CallConnect is the time that it has to get a
	// connection: 2 s.
	Call, CallConnect time.Duration
	// Drain is how long a stopping node waits for the commands in flight: 10 s.
	Drain time.Duration
	// Probe is how often gossip probes a peer: 1 s. A dead node is dropped from the cluster after five to ten such
	// intervals, but other nodes stand in for it much sooner.
	Probe time.Duration
	// Poll is how often the node checks the store for records that stand-ins wrote to its partitions, and for what
	// operators did on other nodes: 250 ms.
	Poll time.Duration
}
