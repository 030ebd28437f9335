package channel

import (
	"context"
	"net"
)

// DialThrough replaces TCP, which cannot run in a synctest bubble.
func (d *Dialer) DialThrough(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	d.transport.DialContext = dial
}
