package cluster

import (
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/memberlist"
	"github.com/stretchr/testify/require"
)

// virtual is a network in fake time, on which nodes gossip at the default pace. Its ports count from 1.
type virtual [5]*port

// port is a transport that reaches those on its side.
type port struct {
	network *virtual
	address netip.AddrPort
	side    atomic.Int64
	packets chan *memberlist.Packet
	streams chan net.Conn
}

func inVirtualTime(t *testing.T, test func(t *testing.T, v *virtual)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		v := new(virtual)
		for i := range v {
			address := netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), uint16(i))
			v[i] = &port{network: v, address: address, packets: make(chan *memberlist.Packet, 1024), streams: make(chan net.Conn, 1024)}
		}
		t.Cleanup(func() { time.Sleep(time.Minute) }) // for the probes in flight
		test(t, v)
	})
}

// start starts a node, which is named by a letter. All have the first port as their seed.
func (v *virtual) start(t *testing.T, port int) *node {
	t.Helper()
	n := &node{name: string(rune('a' + port - 1)), changed: make(chan struct{}, 1)}
	var err error
	n.Cluster, err = joinWith(t.Context(), Config{
		Identity: Identity{Address: n.name}, Bind: v[0].address, Seeds: []string{v[1].address.String()},
		ProbeInterval: time.Second, Logger: slog.New(slog.DiscardHandler), OnChange: n.note,
	}, func(list *memberlist.Config) {
		require.NoError(t, list.Transport.Shutdown())
		list.Transport = v[port]
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, n.Close()) })
	time.Sleep(time.Second)
	return n
}

func (p *port) reach(address string) *port {
	if other := p.network[netip.MustParseAddrPort(address).Port()]; other.side.Load() == p.side.Load() {
		return other
	}
	return nil
}

func (p *port) WriteTo(packet []byte, address string) (time.Time, error) {
	if other := p.reach(address); other != nil {
		other.packets <- &memberlist.Packet{Buf: packet, From: net.UDPAddrFromAddrPort(p.address), Timestamp: time.Now()}
	}
	return time.Now(), nil
}

func (p *port) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	other := p.reach(address)
	if other == nil {
		return nil, errors.New("cut off")
	}
	near, far := net.Pipe()
	other.streams <- far
	return near, near.SetWriteDeadline(time.Now().Add(timeout)) // memberlist counts on a buffer for its label
}

func (p *port) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	return p.address.Addr().AsSlice(), int(p.address.Port()), nil
}
func (p *port) PacketCh() <-chan *memberlist.Packet { return p.packets }
func (p *port) StreamCh() <-chan net.Conn           { return p.streams }
func (*port) Shutdown() error                       { return nil }

func TestSplitHealsAfterMemberlistHasForgottenTheOtherSide(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, v *virtual) {
		a, b, c, d := v.start(t, 1), v.start(t, 2), v.start(t, 3), v.start(t, 4)
		v[1].side.Store(2) // the seed stays away
		v[4].side.Store(1)
		time.Sleep(3 * time.Minute)
		require.Equal(t, [][]string{{"a"}, {"b", "c"}, {"d"}}, [][]string{a.members(), b.members(), d.members()})

		v[4].side.Store(0)
		time.Sleep(10 * time.Second)
		for _, n := range []*node{b, c, d} {
			require.Equal(t, []string{"b", "c", "d"}, n.members())
		}
	})
}

func TestDeathIsNoticedInTimeThoughOthersHaveJustLeft(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, v *virtual) {
		a, b, c := v.start(t, 1), v.start(t, 2), v.start(t, 3)
		b.Leave()
		c.Leave()
		v.start(t, 4)
		require.Equal(t, []string{"a", "d"}, a.members())

		v[4].side.Store(1)
		time.Sleep(15 * time.Second)
		require.Equal(t, []string{"a"}, a.members())
	})
}
