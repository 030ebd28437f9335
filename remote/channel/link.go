package channel

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/partition"
)

// link is the actor of a [Channel]. It never waits: an opening and a
// connection's reads run as tasks that report back, and writes go to an outbox.
//
// Every forward in open belongs to the current connection. It ends in one of
// three ways: its reply comes, its grace is over, or the connection is dropped.
type link struct {
	*Channel
	connection *connection // nil if there is none
	opening    *opening    // nil unless one is under way
	open       map[uint64]*slot
	expiry     *actor.Alarm[link]
}

// opening is one try to connect, which all who ask meanwhile share.
type opening struct {
	done chan struct{}
	err  error // set before done is closed
}

func (o *opening) finish(err error) *opening {
	o.err = err
	close(o.done)
	return o
}

// connect returns the opening to wait for, and starts one if need be.
func (l *link) connect() *opening {
	if l.opening != nil {
		return l.opening
	}
	attempt := &opening{done: make(chan struct{})}
	if l.connection != nil {
		return attempt.finish(nil)
	}
	channel := l.Channel
	if !l.openings.Go(func(ctx context.Context) {
		conn, err := channel.dial(ctx)
		channel.link.Do(func(l *link) { l.opened(conn, err) })
	}) {
		return attempt.finish(errClosed)
	}
	l.opening = attempt
	return attempt
}

func (l *link) opened(conn *connection, err error) {
	if err == nil {
		l.connection = conn
		l.connected.Store(true)
		self := l.link
		l.connections.Go(func(context.Context) { conn.read(self) })
	}
	l.opening.finish(err)
	l.opening = nil
}

// replies is what one read of a connection brought.
type replies []reply

// Deliver ends the forwards that the replies answer. Ids are never used twice,
// so a late reply finds nothing.
func (batch replies) Deliver(l *link) {
	for _, r := range batch {
		if s := l.open[r.id]; s != nil {
			l.end(s, r)
		}
	}
}

// end frees a forward's slot, and answers its sender if that still listens.
func (l *link) end(s *slot, r reply) {
	delete(l.open, s.id)
	l.slots.Release(1)
	s.reply <- r
	l.forwards.Release(0)
}

// expire ends the forwards whose grace is over.
func (l *link) expire() {
	now := time.Now()
	for _, s := range l.open {
		switch {
		case s.expires.After(now):
			l.expiry.RingBy(s.expires)
		case l.connection.outbox.withdraw(s.offset):
			l.end(s, reply{err: unsent(errors.New("the peer did not read it in time"))})
			l.expectProgress(l.connection, s.offset)
		default:
			l.end(s, reply{err: errors.New("the peer did not reply in time")})
		}
	}
}

// expectProgress drops a connection that is not read up to offset within the
// connect timeout. Its peer may well answer pings, while blanks pile up. Dropping
// it at once would let one short deadline make all other forwards unknown.
func (l *link) expectProgress(conn *connection, offset uint64) {
	self := l.link
	time.AfterFunc(l.config.ConnectTimeout, func() {
		if !conn.outbox.touched(offset) {
			self.Do(func(l *link) { l.drop(conn, errors.New("the peer does not read")) })
		}
	})
}

// drop gives up a connection, unless it has been replaced, and ends its forwards.
func (l *link) drop(conn *connection, cause error) {
	if conn == nil || conn != l.connection {
		return
	}
	l.lost(cause)
	l.connection = nil
	l.connected.Store(false)
	l.expiry.Stop()
	conn.abort()
	for _, s := range l.open {
		err := fmt.Errorf("the connection was lost: %w", cause)
		if !conn.outbox.touched(s.offset) {
			err = fmt.Errorf("%w: %w", partition.ErrUnsent, err)
		}
		l.end(s, reply{err: err})
	}
	l.config.Logger.Debug("a channel lost its connection", "peer", l.address, "error", cause)
}
