package sim

import (
	"context"
	"slices"

	"github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/core/router"
)

// channelShell drives the core of the channel to one peer, as the actor in remote/channel does.
type channelShell struct {
	*process
	id       router.ChannelID
	peer     *node
	core     *channel.Core
	mailbox  mailbox
	forwards batch[*router.Forward]
	alarm    alarm

	aborted, ended bool

	// Socket is that of the latest try to connect, and number the core's name for that.
	socket *socket
	number uint64
	// parser reads back what is written, for the checks.
	parser channel.Parser
}

func newChannelShell(p *process, id router.ChannelID, peer *node) *channelShell {
	c := &channelShell{process: p, id: id, peer: peer, mailbox: mailbox{process: p}, core: channel.New(channel.Config{
		Slots: p.breakSlots(p.Limits.Slots), MaxForwards: p.Limits.Forwards, MaxBytes: int64(p.Limits.ForwardBytes),
		Grace: p.Timeouts.Grace, WriteTimeout: p.Timeouts.Connect,
	})}
	c.alarm = alarm{process: p, ring: func() { c.input(func() {}) }}
	c.forwards = batch[*router.Forward]{mailbox: &c.mailbox, take: func(forwards []*router.Forward) {
		c.turn(func() {
			for _, f := range forwards {
				c.core.Send(c.now, f)
			}
		})
	}}
	c.input(func() {})
	return c
}

func (c *channelShell) cancel(f *router.Forward) { c.input(func() { c.core.Cancel(c.now, f) }) }
func (c *channelShell) close()                   { c.input(func() { c.core.Close(c.now) }) }

func (c *channelShell) abort() {
	c.aborted = true
	c.input(func() { c.core.Abort(c.now) })
}

func (c *channelShell) input(change func()) { c.mailbox.post(func() { c.turn(change) }) }

func (c *channelShell) turn(change func()) {
	if c.ended {
		return
	}
	change()
	effects := c.core.Ready(c.now)
	if effects.Drop != 0 && c.socket != nil {
		c.socket.end(context.Canceled)
	}
	if effects.Dial != 0 {
		c.dial(effects.Dial)
	}
	if effects.Write != nil {
		c.write(effects.Write)
	}
	for _, f := range effects.Succeeded {
		f.Done()
	}
	if c.ended = effects.Report.Closed; effects.HasReport() {
		c.checkEnded(effects.Report.Ended)
		c.router.report(c.id, effects.Report)
	}
	c.alarm.ringBy(c.core.Deadline())
}

func (c *channelShell) dial(number uint64) {
	var reader channel.ReplyReader
	s := c.net.dial(c.process, c.peer, func() { c.input(func() { c.core.Connected(c.now, number) }) })
	s.onLines = func(lines []byte) {
		replies := reader.Read(nil, lines)
		c.input(func() {
			for i := range replies {
				c.core.Replied(c.now, &replies[i])
			}
		})
	}
	s.onEnd = func(cause error) {
		if cause = reader.Cause(cause); s.open && cause != context.Canceled { //nolint:errorlint // nothing wraps it
			c.say(c.name, "loses its connection to %s: %v", c.peer.name, cause)
		}
		c.input(func() { c.core.Lost(c.now, number, cause) })
	}
	c.socket, c.number = s, number
}

// write is over at once if the socket has room for the lines, and otherwise once the peer has them all.
func (c *channelShell) write(lines []byte) {
	number := c.number
	written := func() { c.input(func() { c.core.Written(number) }) }
	if c.checkWrite(lines); c.sometimes(4) {
		c.socket.write(lines)
		c.socket.send(written)
	} else {
		c.socket.write(slices.Clone(lines))
		written()
	}
}
