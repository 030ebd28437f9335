package channel

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/partition"
)

// slot is the permission for one forward, and then that forward. Its holder
// gives it back unless it is told to the link, which then does. So it is freed
// exactly once, and not while the peer may still be working on it.
type slot struct {
	channel *Channel
	spent   atomic.Bool

	// Set by the sender; the link's once the slot is told to it.
	id      uint64
	line    *[]byte
	expires time.Time
	reply   chan reply
	offset  uint64 // of the line in the stream
}

var (
	errSpent   = errors.New("the slot was already used or released")
	errLate    = errors.New("the deadline has passed")
	errNoState = errors.New("the reply to a read has no state")
)

// Release implements [partition.Stream].
func (s *slot) Release() {
	if !s.spent.Swap(true) {
		s.channel.slots.Release(1)
	}
}

// Forward implements [partition.Stream].
func (s *slot) Forward(ctx context.Context, cmd *partition.Command, deadline time.Time) (partition.Outcome, error) {
	if s.spent.Swap(true) {
		return partition.Outcome{}, unsent(errSpent)
	}
	c := s.channel
	if err := s.prepare(ctx, cmd, deadline); err != nil {
		c.slots.Release(1)
		return partition.Outcome{}, unsent(err)
	}
	s.reply = c.replyChannels.Get().(chan reply)
	c.link.Tell(s)
	r, answered := actor.Receive(ctx, s.reply)
	if !answered {
		return partition.Outcome{}, fmt.Errorf("gave up on a forward that may run: %w", ctx.Err())
	}
	c.replyChannels.Put(s.reply)
	if cmd.IsRead() && r.err == nil && r.outcome.Err == nil && r.outcome.State == nil {
		return partition.Outcome{}, errNoState
	}
	return r.outcome, r.err
}

func (s *slot) prepare(ctx context.Context, cmd *partition.Command, deadline time.Time) (err error) {
	c := s.channel
	if !c.connected.Load() {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		if err := c.Connect(ctx); err != nil {
			return err
		}
	}
	timeLeft := time.Until(deadline)
	if timeLeft <= 0 || ctx.Err() != nil {
		return errors.Join(errLate, ctx.Err())
	}
	s.id, s.expires = c.lastID.Add(1), deadline.Add(c.config.Grace)
	s.line = lineBuffers.Get().(*[]byte)
	if *s.line, err = encodeForward(*s.line, s.id, cmd, timeLeft); err != nil {
		return err
	}
	if !c.forwards.Acquire(0) {
		return errClosed
	}
	return nil
}

// Deliver writes the forward.
func (s *slot) Deliver(l *link) {
	defer recycle(s.line)
	if l.connection == nil {
		l.end(s, reply{err: unsent(errors.New("the connection was lost"))})
		return
	}
	s.offset = l.connection.outbox.put(*s.line)
	l.open[s.id] = s
	l.expiry.RingBy(s.expires)
}
