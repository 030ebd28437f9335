package proxy

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/troupe/troupe/internal/base/async"
)

// Identify says which node holds the dialling end of a connection, if any does.
type Identify func(ctx context.Context, dialler, dialled netip.AddrPort) (node int, ok bool)

// Stream opens a TCP proxy to an end that listens at target, and returns its address.
func (n *Network) Stream(plane Plane, to int, target string, identify Identify) (string, error) {
	listener, err := new(net.ListenConfig).Listen(n.tasks.Context(), "tcp", net.JoinHostPort(n.host, "0"))
	if err != nil {
		return "", err
	}
	n.accept(listener, plane, to, target, identify)
	return listener.Addr().String(), nil
}

func (n *Network) accept(listener net.Listener, plane Plane, to int, target string, identify Identify) {
	context.AfterFunc(n.tasks.Context(), func() { _ = listener.Close() })
	n.tasks.Go(func(context.Context) {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if !n.tasks.Go(func(ctx context.Context) {
				defer conn.Close()
				if from, ok := identify(ctx, addrPort(conn.RemoteAddr()), addrPort(conn.LocalAddr())); ok {
					n.relay(ctx, link{plane, from, to}, conn.(*net.TCPConn), target)
				}
			}) {
				_ = conn.Close()
			}
		}
	})
}

func addrPort(address net.Addr) netip.AddrPort { return netip.MustParseAddrPort(address.String()) }

// relay serves one connection until both directions have ended, or it is reset.
func (n *Network) relay(ctx context.Context, l link, dialler *net.TCPConn, target string) {
	ctx, reset := context.WithCancel(ctx)
	defer reset()
	effect, ok := n.await(ctx, l, func(e Effect) bool { return e.Reset || !e.Silent })
	if !ok || effect.Reset {
		abort(dialler)
		return
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", cmp.Or(effect.Redirect, target))
	if err != nil {
		abort(dialler)
		return
	}
	dialled := conn.(*net.TCPConn)
	defer dialled.Close()
	defer context.AfterFunc(ctx, func() { abort(dialler); abort(dialled) })()
	n.tasks.Go(func(context.Context) {
		n.await(ctx, l, func(e Effect) bool { return e.Reset })
		reset()
	})

	var doom atomic.Pointer[[]*Loss]
	var halves sync.WaitGroup
	halves.Go(func() {
		n.pump(ctx, l, dialler, dialled, func(effect Effect, data []byte) bool {
			if losses := slices.DeleteFunc(effect.Losses, func(l *Loss) bool { return !bytes.Contains(data, []byte(l.Marker)) }); len(losses) > 0 {
				doom.Store(&losses)
			}
			return true
		})
	})
	n.pump(ctx, l.reverse(), dialled, dialler, func(_ Effect, data []byte) bool {
		losses := doom.Load()
		if losses == nil || !(*losses)[0].AtOnce && !bytes.HasSuffix(data, readyAndIdle) {
			return true
		}
		for _, loss := range *losses {
			loss.Struck.Store(true)
		}
		abort(dialler)
		return false
	})
	halves.Wait()
}

// readyAndIdle is the message with which PostgreSQL ends an answer when no transaction is open any more.
var readyAndIdle = []byte("Z\x00\x00\x00\x05I")

// pump copies one direction, for as long as pass agrees, and then passes on its end.
func (n *Network) pump(ctx context.Context, l link, from, to *net.TCPConn, pass func(Effect, []byte) bool) {
	defer to.CloseWrite() //nolint:errcheck // it fails only if the connection is gone
	buffer := make([]byte, 64<<10)
	for {
		size, ended := from.Read(buffer)
		effect, ok := n.await(ctx, l, func(e Effect) bool { return !e.Silent })
		if !ok || ended != nil || !async.Sleep(ctx, effect.Delay) || !pass(effect, buffer[:size]) {
			return
		}
		if _, err := to.Write(buffer[:size]); err != nil {
			abort(from)
			return
		}
	}
}

// abort closes a connection with a reset.
func abort(conn *net.TCPConn) {
	_ = conn.SetLinger(0)
	_ = conn.Close()
}
