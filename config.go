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

// Config describes one node of a service. The zero value works: a node on its
// own, with a store on local disk and no open port.
//
// An address is "host:port". The host is an IP address or "localhost", and
// loopback if left out. Port 0 picks a free one.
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
	// Store, if set, is used instead, and is not closed by the node. All nodes of
	// a cluster need the same store.
	Store store.Store

	// Public is the address of the port for end users. If empty, there is none.
	Public string
	// TLS, if set, makes the public port serve HTTPS.
	TLS *tls.Config
	// Authenticate says who sent a request to the public port. Without it all
	// requests are anonymous, so the port must be on loopback, or Open.
	Authenticate auth.Authenticate
	// Open states that anyone who reaches the public port may use it.
	Open bool
	// PublishManifest serves the manifest on the public port too.
	PublishManifest bool
	// PublicBatches lets any client of the public port, or of [Node.Handler], send many commands in one request.
	// It states that no proxy or middleware has a rule for single commands, since those see only the batch.
	// Without it, only direct clients of a port on loopback may, and only with neither Authenticate nor Open.
	PublicBatches bool

	// Internal is the address of the port for other nodes and services. If empty,
	// there is none, unless the node gossips: then it is a free one on gossip's host.
	Internal string
	// AdvertiseInternal is where others reach that port, if not where it listens:
	// on all interfaces, or behind a proxy. Its host may be a DNS name, and port 0
	// stands for the port listened on. A port on all interfaces defaults to the
	// host that gossip advertises.
	AdvertiseInternal string
	// InternalTLS, if set, puts mutual TLS on the internal port and on all that the
	// node sends to other such ports. It holds the node's certificate, which serves
	// for both, and in RootCAs the authorities whose certificates are let in. A
	// certificate must name its node's address or, if that is set, ServerName.
	InternalTLS *tls.Config
	// Permits limits which commands other services may call there.
	Permits auth.Permits
	// Gossip is the address at which the node finds the service's other nodes. If
	// empty, it stays alone, unless there are seeds: then it is a free one on loopback.
	Gossip string
	// AdvertiseGossip is the IP address and port at which other nodes reach that, on
	// UDP and TCP, if not where it listens. Port 0 stands for the port listened on.
	AdvertiseGossip string
	// Seeds are gossip addresses of other nodes. They may include this node's own,
	// and those of nodes that are not up yet. A DNS name stands for all of its
	// addresses, and is looked up again and again.
	Seeds []string
	// GossipKeys, if set, encrypt and authenticate gossip. Each has 16, 24 or 32
	// random bytes. The node sends with the first and accepts all, so that a key
	// can be replaced in rolling restarts.
	GossipKeys [][]byte
	// TrustedNetwork states that only the service's own nodes and trusted services
	// can reach Internal and Gossip. Without this, Internal needs InternalTLS
	// and Gossip needs GossipKeys to be reachable from beyond loopback.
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
	// SnapshotInterval is the least number of records between two snapshots of an
	// aggregate: 100 by default. A large state gets fewer.
	SnapshotInterval int
	// StateCheck says how closely the node watches for decide functions that change their state.
	StateCheck StateCheck
	// Subscriptions says how sagas, projections and timers retry, park and save their progress.
	Subscriptions saga.Policy

	// Logger is [slog.Default] if nil. The node logs through nothing else.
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

// Limits bound a node's queues. A command that finds one full is answered busy
// before anything runs. A zero field has the default named.
type Limits struct {
	// Commands bounds those in flight on the node: 4,096. CommandsPerAggregate
	// bounds those of one aggregate: 1,024.
	Commands, CommandsPerAggregate int
	// CommandBytes bounds their bodies together, and likewise those on their way
	// to each peer, and the events and states that wait for a flush: 128 MiB.
	CommandBytes int64
	// ForwardsPerPeer bounds the commands on their way to one peer: 1,024. Of
	// these, SlotsPerPeer are open on that peer at a time: 512.
	ForwardsPerPeer, SlotsPerPeer int
	// CallsPerContext bounds sagas' calls to one context, and further ones wait: 512.
	CallsPerContext int
	// Watchers bounds the watches of states and rows, from Go and over HTTP: 12,288, or three
	// eighths of the process's limit on open files if that is less and the node has a public port.
	Watchers int
	// CacheBytes is the budget for aggregates in memory, as estimated from their
	// JSON: 128 MiB, which holds about a million small ones. The state check's
	// second copies come on top, and the collector's headroom doubles all that.
	// One that was evicted is loaded again on its next command.
	CacheBytes int64
}

// Timeouts are a node's bounds on time. A zero field has the default named.
type Timeouts struct {
	// Forward is the time that a command may spend with peers: 10 s.
	Forward time.Duration
	// Grace is how long after a forward's or a call's deadline its answer still
	// counts, instead of leaving the outcome unknown: 2 s.
	Grace time.Duration
	// Connect bounds opening the channel to a peer: 5 s.
	Connect time.Duration
	// Silence is how long a peer may answer nothing, not even a ping, before others
	// stand in for it and the commands that it has are unknown: 2 s.
	Silence time.Duration
	// Call is the time that a saga's call has to commit: 10 s. CallConnect bounds
	// getting its connection: 2 s.
	Call, CallConnect time.Duration
	// Drain is how long commands in flight get when the node stops: 10 s.
	Drain time.Duration
	// Probe is how often gossip checks on a peer: 1 s. A dead node is dropped after
	// five to ten. Others stand in for it long before.
	Probe time.Duration
	// Poll is how often the node looks for what other nodes wrote to its
	// partitions as stand-ins, and for what their operators did: 250 ms.
	Poll time.Duration
}
