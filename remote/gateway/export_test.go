package gateway

import (
	"net"

	"github.com/troupe/troupe/internal/base/async"
)

// PortOn returns a port that takes its connections from any listener.
func PortOn(listener net.Listener) *Port { return newPort(listener, nil, maxConnections, maxRequests) }

// SmallPortOn is [PortOn] with limits that a test can reach.
func SmallPortOn(listener net.Listener, connections, requests int) *Port {
	return newPort(listener, nil, connections, requests)
}

// WithBulk sets the public port's room for large bodies.
func (g *Gateway) WithBulk(bytes int64) *Gateway {
	g.publicBulk = async.NewLimit(maxRequests, bytes)
	return g
}
