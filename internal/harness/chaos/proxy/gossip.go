package proxy

import (
	"bytes"
	"context"
	"net"
	"net/netip"
	"time"
)

// packetFront is the socket that stands for a node's gossip port.
type packetFront struct {
	node int
	conn *net.UDPConn
}

// Listen opens one free port of a host for both TCP and UDP, as gossip needs.
func Listen(ctx context.Context, host string) (stream net.Listener, packets *net.UDPConn, err error) {
	for range 10 {
		if stream, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, "0")); err != nil {
			break
		}
		if packets, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(addrPort(stream.Addr()))); err == nil {
			return stream, packets, nil
		}
		_ = stream.Close()
	}
	return nil, nil, err
}

// Gossip opens a proxy for TCP and UDP to a node that gossips at target, and
// returns its address. A packet's sender is known by its source, since a node
// sends from the port that it listens on.
func (n *Network) Gossip(to int, target string, identify Identify) (string, error) {
	behind, err := netip.ParseAddrPort(target)
	if err != nil {
		return "", err
	}
	listener, conn, err := Listen(n.tasks.Context(), n.host)
	if err != nil {
		return "", err
	}
	n.accept(listener, Gossip, to, target, identify)
	n.packets.Store(behind, &packetFront{to, conn})
	context.AfterFunc(n.tasks.Context(), func() { _ = conn.Close() })
	n.tasks.Go(func(context.Context) {
		buffer := make([]byte, 64<<10)
		for {
			size, source, err := conn.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			if sender, known := n.packets.Load(source); known {
				n.deliver(sender.(*packetFront), to, behind, bytes.Clone(buffer[:size]))
			}
		}
	})
	return listener.Addr().String(), nil
}

// deliver sends a packet on from its sender's proxy, so that a reply passes the proxies too.
func (n *Network) deliver(sender *packetFront, to int, target netip.AddrPort, packet []byte) {
	send := func() { _, _ = sender.conn.WriteToUDPAddrPort(packet, target) } // packets may be lost
	switch effect := n.rules.Load().on(link{Gossip, sender.node, to}); {
	case effect.Silent || effect.Reset:
	case effect.Delay > 0:
		time.AfterFunc(effect.Delay, send)
	default:
		send()
	}
}
