package gateway

import "net"

// PortOn returns a port that takes its connections from any listener.
func PortOn(listener net.Listener) *Port { return &Port{listener: listener} }
