package channel

import (
	"context"
	"net"

	"github.com/troupe/troupe/partition"
)

// DialThrough replaces TCP, which cannot run in a synctest bubble.
func (d *Dialer) DialThrough(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	d.transport.DialContext = dial
}

// FreeSlots counts the slots that could be reserved at once.
func FreeSlots(c partition.Channel) (free int) {
	slots := c.(*Channel).slots
	for slots.TryAcquire(1) {
		free++
	}
	slots.Release(int64(free))
	return free
}
