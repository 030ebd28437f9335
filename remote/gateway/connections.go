package gateway

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
)

// connections counts a port's connections, and marks those beyond its limit so that they get an error. If the
// listener just stopped accepting, their clients would have to time out.
type connections struct {
	limit int
	open  atomic.Int64
	// unused holds the connections that have sent nothing yet. Clients open spare ones, and Shutdown would wait
	// five seconds for them.
	unused sync.Map
}

type surplusKey struct{}

func isSurplus(r *http.Request) bool { return r.Context().Value(surplusKey{}) != nil }

// opened is the server's ConnContext.
func (c *connections) opened(ctx context.Context, conn net.Conn) context.Context {
	c.unused.Store(conn, nil)
	if c.open.Add(1) > int64(c.limit) {
		return context.WithValue(ctx, surplusKey{}, true)
	}
	return ctx
}

// changed is the server's ConnState.
func (c *connections) changed(conn net.Conn, state http.ConnState) {
	if state != http.StateNew {
		c.unused.Delete(conn)
	}
	if state == http.StateClosed || state == http.StateHijacked {
		c.open.Add(-1)
	}
}

func (c *connections) closeUnused() {
	for conn := range c.unused.Range {
		_ = conn.(net.Conn).Close()
	}
}
