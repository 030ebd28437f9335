package cluster

import (
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/memberlist"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	quickProbes = 50 * time.Millisecond
	// noProbes finds no death and tries no seed again, so only gossip changes a view.
	noProbes = time.Hour
	// patience is below the 30 s at which memberlist by default repairs a view.
	patience = 25 * time.Second
)

// rig starts the nodes of one cluster.
type rig struct {
	t      *testing.T
	config Config
}

func newRig(t *testing.T, probeInterval time.Duration) *rig {
	t.Helper()
	t.Parallel()
	// Where loopback has many addresses, a port that a node gives up goes to no other test.
	host := [4]byte{127, 0, 0, 1}
	if runtime.GOOS == "linux" {
		rand.Read(host[1:3])
		host[1] |= 0x80
	}
	return &rig{t, Config{
		Identity:      Identity{Service: "shop", StoreID: rand.Text(), Partitions: 64},
		Bind:          netip.AddrPortFrom(netip.AddrFrom4(host), 0),
		ProbeInterval: probeInterval, Logger: slog.New(slog.DiscardHandler),
	}}
}

// node is a member whose internal address is a plain name.
type node struct {
	*Cluster
	name    string
	cut     atomic.Bool
	changed chan struct{}

	mu   sync.Mutex
	view View
}

type option func(*Config)

func seeds(nodes ...*node) option {
	return func(c *Config) {
		for _, n := range nodes {
			c.Seeds = append(c.Seeds, n.Address())
		}
	}
}

func at(n *node) option {
	return func(c *Config) { c.Bind = netip.MustParseAddrPort(n.Address()) }
}

func (r *rig) tryStart(name string, options ...option) (n *node, err error) {
	n = &node{name: name, changed: make(chan struct{}, 1)}
	config := r.config
	config.Address, config.OnChange = name, n.note
	for _, option := range options {
		option(&config)
	}
	if n.Cluster, err = joinWith(r.t.Context(), config, n.makeCuttable); err == nil {
		r.t.Cleanup(func() { require.NoError(r.t, n.Close()) })
	}
	return n, err
}

func (r *rig) start(name string, options ...option) *node {
	r.t.Helper()
	n, err := r.tryStart(name, options...)
	require.NoError(r.t, err)
	return n
}

// three starts a cluster whose first node has no seeds.
func (r *rig) three() (a, b, c *node) {
	r.t.Helper()
	a = r.start("a")
	b = r.start("b", seeds(a))
	c = r.start("c", seeds(a, b))
	r.agree(a, b, c)
	return a, b, c
}

// agree waits until each of the nodes has seen just these as the members.
func (r *rig) agree(nodes ...*node) {
	r.t.Helper()
	var want []string
	for _, n := range nodes {
		want = append(want, n.name)
	}
	slices.Sort(want)
	for _, n := range nodes {
		r.await(n, func(members []string) bool { return slices.Equal(want, members) })
	}
}

func (r *rig) await(n *node, fits func(members []string) bool) {
	r.t.Helper()
	for timeout := time.After(patience); !fits(n.members()); {
		select {
		case <-n.changed:
		case <-timeout:
			r.t.Fatalf("%s still sees %v", n.name, n.members())
		}
	}
}

func (n *node) note(view View) {
	n.mu.Lock()
	n.view = view
	n.mu.Unlock()
	select {
	case n.changed <- struct{}{}:
	default:
	}
}

func (n *node) members() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.view.Members()
}

func (n *node) makeCuttable(config *memberlist.Config) {
	config.Transport = cuttable{config.Transport, &n.cut}
	// A dead node is soon forgotten, as it is after a long split.
	config.GossipToTheDeadTime = 0
}

// cuttable is a real transport that can be kept from sending.
type cuttable struct {
	memberlist.Transport
	cut *atomic.Bool
}

func (c cuttable) WriteTo(packet []byte, address string) (time.Time, error) {
	if c.cut.Load() {
		return time.Now(), nil
	}
	return c.Transport.WriteTo(packet, address)
}

func (c cuttable) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	if c.cut.Load() {
		return nil, errors.New("cut off")
	}
	return c.Transport.DialTimeout(address, timeout)
}
