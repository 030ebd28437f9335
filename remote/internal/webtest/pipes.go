package webtest

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"testing"
)

// Listener accepts in-memory connections, which work inside a synctest bubble.
type Listener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

// Listen returns an open listener.
func Listen() *Listener { return &Listener{conns: make(chan net.Conn), closed: make(chan struct{})} }

// Dial waits until the listener accepts a connection.
func (l *Listener) Dial(ctx context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Accept implements [net.Listener].
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close implements [net.Listener].
func (l *Listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

// Addr implements [net.Listener].
func (*Listener) Addr() net.Addr { return &net.TCPAddr{} }

// Network returns a client that reaches nothing but the given hosts, in memory.
// A host with no handler never accepts, and one that is not listed refuses.
func Network(tb testing.TB, hosts map[string]http.Handler) *http.Client {
	tb.Helper()
	listeners := map[string]*Listener{}
	for host, handler := range hosts {
		listener := Listen()
		listeners[host+":80"] = listener
		tb.Cleanup(func() { _ = listener.Close() })
		if handler != nil {
			server := &http.Server{Handler: handler} //nolint:gosec // only the test connects
			go server.Serve(listener)                //nolint:errcheck // it ends with the test
			tb.Cleanup(func() { _ = server.Close() })
		}
	}
	transport := &http.Transport{DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
		if listener := listeners[address]; listener != nil {
			return listener.Dial(ctx)
		}
		return nil, errors.New("connection refused")
	}}
	tb.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}
