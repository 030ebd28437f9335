package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const host = "127.0.0.1"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func nodeZero(context.Context, netip.AddrPort, netip.AddrPort) (int, bool) { return 0, true }

func newNetwork(t *testing.T) *Network {
	n := New(host)
	t.Cleanup(n.Close)
	return n
}

// connect returns the ends of a connection that node 0 dialled to node 1.
func connect(t *testing.T, n *Network) (dialler, dialled net.Conn) {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", host+":0"))
	defer listener.Close()
	dialler = must(new(net.Dialer).DialContext(t.Context(), "tcp", must(n.Stream(Channel, 1, listener.Addr().String(), nodeZero))))
	dialled = must(listener.Accept())
	t.Cleanup(func() { dialler.Close(); dialled.Close() })
	return dialler, dialled
}

func receive(conn net.Conn, patience time.Duration) (string, error) {
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	buffer := make([]byte, 100)
	size, err := conn.Read(buffer)
	return string(buffer[:size]), err
}

func expect(t *testing.T, conn net.Conn, want string) {
	t.Helper()
	if got, err := receive(conn, time.Minute); got != want {
		t.Fatalf("got %q and %v, want %q", got, err, want)
	}
}

func passes(t *testing.T, from, to net.Conn, text string) {
	t.Helper()
	must(io.WriteString(from, text))
	expect(t, to, text)
}

func expectEnd(t *testing.T, conn net.Conn) {
	t.Helper()
	if got, err := receive(conn, time.Minute); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("got %q and %v, want the connection's end", got, err)
	}
}

func rule(planes Plane, from, to int, effect Effect) Rule {
	return Rule{planes, []int{from}, []int{to}, effect}
}

func TestSilenceHoldsOneDirectionUntilItIsLifted(t *testing.T) {
	n := newNetwork(t)
	dialler, dialled := connect(t, n)
	lift := n.Impose(rule(Channel, 1, 0, Effect{Silent: true}))
	must(io.WriteString(dialled, "held"))
	passes(t, dialler, dialled, "the other way")
	dialled.Close()
	if got, err := receive(dialler, 50*time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("got %q and %v through the split", got, err)
	}
	lift()
	expect(t, dialler, "held")
	expectEnd(t, dialler)
}

func TestAResetHitsOnlyWhatItsSenderDialled(t *testing.T) {
	n := newNetwork(t)
	dialler, dialled := connect(t, n)
	n.Impose(rule(Channel, 1, 0, Effect{Reset: true}))
	n.Impose(rule(Gossip, 0, 1, Effect{Reset: true}))
	passes(t, dialled, dialler, "untouched")
	n.Impose(rule(Channel, 0, 1, Effect{Reset: true}))
	expectEnd(t, dialler)
	expectEnd(t, dialled)
}

func TestDelaysAddUp(t *testing.T) {
	n := newNetwork(t)
	dialler, dialled := connect(t, n)
	for range 2 {
		n.Impose(rule(Channel, 0, 1, Effect{Delay: 20 * time.Millisecond}))
	}
	start := time.Now()
	if passes(t, dialler, dialled, "slow"); time.Since(start) < 40*time.Millisecond {
		t.Errorf("it took only %s", time.Since(start))
	}
}

func TestALossTakesTheAnswerThatEndsAMarkedTransaction(t *testing.T) {
	n, loss := newNetwork(t), &Loss{Marker: "marked"}
	client, server := connect(t, n)
	n.Impose(rule(Channel, 0, 1, Effect{Losses: []*Loss{loss}}))
	passes(t, client, server, "another query")
	passes(t, server, client, string(readyAndIdle))
	passes(t, client, server, "a marked write")
	passes(t, server, client, "Z\x00\x00\x00\x05T")
	passes(t, client, server, "commit")
	must(server.Write(readyAndIdle))
	if expectEnd(t, client); !loss.Struck.Load() {
		t.Error("the loss is not noted")
	}
}

func TestPacketsAreToldApartByTheirSender(t *testing.T) {
	n := newNetwork(t)
	var nodes [3]*net.UDPConn
	var fronts [3]netip.AddrPort
	for i := range nodes {
		nodes[i] = must(net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(host)}))
		defer nodes[i].Close()
		fronts[i] = netip.MustParseAddrPort(must(n.Gossip(i, nodes[i].LocalAddr().String(), nodeZero)))
	}
	n.Impose(rule(Gossip, 0, 1, Effect{Silent: true}))
	must(nodes[0].WriteToUDPAddrPort([]byte("dropped"), fronts[1]))
	must(nodes[2].WriteToUDPAddrPort([]byte("from a third"), fronts[1]))
	must(nodes[1].WriteToUDPAddrPort([]byte("the other way"), fronts[0]))
	expect(t, nodes[1], "from a third")
	expect(t, nodes[0], "the other way")
}

func TestRedirectTakesAHeldConnectionToTheLatestAddress(t *testing.T) {
	n := newNetwork(t)
	var servers [3]net.Listener
	for i := range servers {
		servers[i] = must(new(net.ListenConfig).Listen(t.Context(), "tcp", host+":0"))
		defer servers[i].Close()
	}
	lift := n.Impose(rule(Database, 0, Server, Effect{Silent: true}))
	dialler := must(new(net.Dialer).DialContext(t.Context(), "tcp", must(n.Stream(Database, Server, servers[0].Addr().String(), nodeZero))))
	defer dialler.Close()

	for _, successor := range servers[1:] {
		n.Impose(rule(Database, 0, Server, Effect{Redirect: successor.Addr().String()}))
	}
	lift()

	_ = servers[2].(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute))
	dialled := must(servers[2].Accept())
	defer dialled.Close()
	passes(t, dialler, dialled, "hello")
}
