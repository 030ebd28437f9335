package channel_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// pipes is a network in memory, by address.
type pipes map[string]*pipeListener

func (p pipes) listen() *pipeListener {
	l := &pipeListener{name: fmt.Sprintf("peer-%d.invalid:1", len(p)), conns: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	p[l.name] = l
	return l
}

func (p pipes) dial(ctx context.Context, _, address string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p[address].conns <- far:
		return near, nil
	case <-p[address].closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

type pipeListener struct {
	name   string
	conns  chan net.Conn
	closed chan struct{}
	close  func()
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error   { l.close(); return nil }
func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Name: l.name} }

// proxy relays sockets to a peer, and can make those that are open go silent.
type proxy struct {
	address string
	// epoch is raised by freeze. A connection relays only in the epoch that it began in.
	epoch atomic.Int32
}

func (f *fixture) proxy(target string) *proxy {
	listener, ctx := f.listen(anyPort), f.T.Context()
	p := &proxy{address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { _ = near.Close() })
			far, err := new(net.Dialer).DialContext(ctx, "tcp", target)
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { _ = far.Close() })
			epoch := p.epoch.Load()
			go p.relay(epoch, near, far)
			go p.relay(epoch, far, near)
		}
	}()
	return p
}

func (p *proxy) relay(epoch int32, from io.Reader, to io.WriteCloser) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if p.epoch.Load() != epoch {
			return
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			_ = to.Close()
			return
		}
	}
}

// freeze leaves the open connections half-open: nothing is read, passed on or closed.
func (p *proxy) freeze() { p.epoch.Add(1) }
