package rig

import (
	"context"
	"io"
	"net"
	"sync"
)

// Proxy relays TCP connections on loopback until the test ends.
type Proxy struct {
	Address string

	mu     sync.Mutex
	target string
	open   chan struct{} // closed while bytes pass
}

// Proxy returns one that is frozen until it is given a target.
func (r *Rig) Proxy() *Proxy {
	ctx := r.T.Context()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		r.T.Fatal(err)
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	p := &Proxy{Address: listener.Addr().String(), open: make(chan struct{})}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go p.serve(ctx, near)
		}
	}()
	return p
}

// Relay makes a frozen proxy pass on what it holds, and new connections go to target.
func (p *Proxy) Relay(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
	close(p.open)
}

// Freeze makes the target look like a stopped process: connections are accepted
// and stay open, and nothing comes back.
func (p *Proxy) Freeze() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = make(chan struct{})
}

// await returns the target once the proxy is not frozen, and false if the test ends first.
func (p *Proxy) await(ctx context.Context) (target string, ok bool) {
	p.mu.Lock()
	open := p.open
	p.mu.Unlock()
	select {
	case <-open:
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.target, ctx.Err() == nil
}

func (p *Proxy) serve(ctx context.Context, near net.Conn) {
	defer near.Close()
	target, _ := p.await(ctx)
	far, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	ctx, end := context.WithCancel(ctx)
	defer end()
	relay := func(to io.Writer, from io.Reader) {
		defer end()
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if _, ok := p.await(ctx); !ok {
				return
			}
			if _, unwritten := to.Write(buffer[:n]); err != nil || unwritten != nil {
				return
			}
		}
	}
	go relay(near, far)
	go relay(far, near)
	<-ctx.Done()
}
