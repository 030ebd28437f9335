// Package channel decides what goes to one peer, and when. It is the passive core of that peer's
// channel actor, with no goroutine, lock, clock or I/O. It also has the lines that a channel carries.
//
// A forward goes connect, reserve, send. It waits in one first-in-first-out queue until there is a
// connection, a free slot and a writer that is ready for more. Up to then it is certainly unsent. From
// then on it counts as sent, and holds its slot until its reply comes, its grace is over or the connection ends.
package channel

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/internal/core/fair"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

const (
	// fullWrite is the size beyond which a write takes no further forward.
	fullWrite = 64 << 10
	// The pause between two tries to connect doubles from the first to the longest.
	firstPause, longestPause = 10 * time.Millisecond, 200 * time.Millisecond
)

var (
	errClosed     = errors.New("the channel was closed")
	errNotReading = errors.New("the peer does not read")
)

// Config is what a [Core] is made from.
type Config struct {
	// Slots is how many forwards may be open on the peer at a time.
	Slots int
	// MaxForwards and MaxBytes bound those that are open or queued, apart from a [fair.Reserve] for further tenants.
	MaxForwards int
	MaxBytes    int64
	// Grace is how long after a forward's deadline its reply is still accepted.
	Grace time.Duration
	// WriteTimeout is how long the peer may leave a write unread before the connection is dropped.
	WriteTimeout time.Duration
}

// Core is the state of the channel to one peer. It connects at once, and again after each loss until it is closed.
//
// Each try to connect has a number. Inputs name it, so that a late input from an old connection cannot harm a new one.
type Core struct {
	config Config
	phase  phase
	// connection is the number of the latest try.
	connection uint64
	pauses     backoff.ExponentialBackOff // with no jitter, so that a seed replays
	retryAt    time.Time
	closing    bool

	queue []*router.Forward
	open  map[uint64]slot
	// used is how much of the common room the forwards take.
	used, common fair.Size
	reserve      *fair.Reserve
	// expiry is when to look for queued forwards past their deadline, and open ones past their grace. It may be too early.
	expiry time.Time
	// writeDue is when the connection must have taken the last write. It is zero once it has.
	writeDue time.Time
	buffer   []byte

	effects Effects
}

type phase uint8

const (
	// starting is the first try to connect, and forwards queue during it. After a failure or a loss
	// the peer is likely dead, so they are unsent at once until the channel is connected again.
	starting phase = iota
	connected
	waiting // for the pause before the next try
	reconnecting
	closed
)

// slot is held by a forward that was sent. It stays taken if the forward is cancelled, since the peer may still be working on it.
type slot struct {
	forward *router.Forward // nil once cancelled
	room    room
	expires time.Time
}

// room is what a forward takes of the channel's limits.
type room struct {
	bytes    int
	tenant   string
	reserved bool
}

func roomOf(f *router.Forward) room {
	return room{len(f.Command.Body), f.Command.Ref.Tenant, f.Reserved}
}

// Effects is what the shell must do after a turn, in the order of its fields. It is valid until the next.
type Effects struct {
	// Drop and Dial, unless 0, are the numbers of a connection to end and of one to make.
	Drop, Dial uint64
	// Write goes to the current connection. The core leaves these bytes alone until [Core.Written].
	Write []byte
	// Accepted holds the Accepted callbacks of the forwards in Write.
	Accepted []func()
	// Succeeded go straight back to their senders.
	Succeeded []*router.Forward
	Report    router.Report
}

// HasReport reports whether the router is to be told anything.
func (e *Effects) HasReport() bool {
	return e.Report.Down != nil || e.Report.Up || e.Report.Closed || len(e.Report.Ended) > 0
}

// New returns a channel that has begun to connect.
func New(config Config) *Core {
	common, reserve := fair.Divide(fair.Size{Count: config.MaxForwards, Bytes: config.MaxBytes}, message.MaxSize)
	pauses := backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: longestPause, Multiplier: 2}
	return &Core{config: config, pauses: pauses, common: common, reserve: reserve, connection: 1, open: map[uint64]slot{}, effects: Effects{Dial: 1}}
}

// Send queues a forward.
func (c *Core) Send(now time.Time, f *router.Forward) {
	switch {
	case c.closing || c.phase > connected:
		c.end(f, router.Unsent)
	case !c.takeRoom(f):
		c.end(f, router.Overflow)
	default:
		c.queue = append(c.queue, f)
		c.setDeadline(now, f)
	}
}

func (c *Core) takeRoom(f *router.Forward) bool {
	bytes := len(f.Command.Body)
	if f.Reserved = !c.used.Fits(bytes, c.common); f.Reserved {
		return c.reserve.Acquire(f.Command.Ref.Tenant, bytes)
	}
	c.used.Add(bytes)
	return true
}

func (c *Core) freeRoom(r room) {
	if r.reserved {
		c.reserve.Release(r.tenant, r.bytes)
	} else {
		c.used.Remove(r.bytes)
	}
}

// setDeadline gives a forward the end of its wait or of its budget, whichever comes first. The budget runs only once there is a connection.
func (c *Core) setDeadline(now time.Time, f *router.Forward) {
	if f.Deadline = f.Command.Deadline; c.phase == connected && f.Budget < f.Deadline.Sub(now) {
		f.Deadline = now.Add(f.Budget)
	}
	c.expiry = earlier(c.expiry, f.Deadline)
}

// Cancel ends a forward at once, if the channel has it.
func (c *Core) Cancel(now time.Time, f *router.Forward) {
	if s := c.open[f.ID]; s.forward == f {
		c.open[f.ID] = slot{nil, s.room, s.expires}
		c.end(f, router.Unanswered)
	} else if i := slices.Index(c.queue, f); i >= 0 {
		c.queue = slices.Delete(c.queue, i, i+1)
		c.endQueued(now, f)
	}
}

// Connected says that a try has succeeded.
func (c *Core) Connected(now time.Time, connection uint64) {
	if connection != c.connection || c.phase != starting && c.phase != reconnecting {
		return
	}
	c.pauses.Reset()
	c.phase, c.writeDue, c.buffer = connected, time.Time{}, nil
	c.effects.Report.Up, c.effects.Report.Down = true, nil
	for _, f := range c.queue {
		c.setDeadline(now, f)
	}
}

// Written says that a connection has taken all of the last write, and is ready for the next.
func (c *Core) Written(connection uint64) {
	if connection == c.connection {
		c.writeDue = time.Time{}
	}
}

// Replied ends the forward that a reply answers. Ids are never used twice, so a late reply finds nothing.
func (c *Core) Replied(now time.Time, reply *Reply) {
	s, found := c.open[reply.ID]
	if !found {
		return
	}
	if s.forward != nil {
		s.forward.Outcome = reply.Outcome
	}
	c.release(now, reply.ID, reply.Fate)
}

// Lost says that a try has failed, or that its connection has ended. If that was with [ErrGoodbye], the peer has run none of the open forwards.
func (c *Core) Lost(now time.Time, connection uint64, cause error) {
	if connection != c.connection || c.phase == waiting || c.phase == closed {
		return
	}
	fate := router.Unanswered
	if errors.Is(cause, ErrGoodbye) {
		fate = router.Unsent
	}
	for _, id := range slices.Sorted(maps.Keys(c.open)) {
		c.release(now, id, fate)
	}
	c.endQueue(now)
	c.phase, c.retryAt, c.writeDue = waiting, now.Add(c.pauses.NextBackOff()), time.Time{}
	c.effects.Drop, c.effects.Report.Down, c.effects.Report.Up = connection, cause, false
}

// Close ends the queued forwards as unsent, and the channel once the open ones have ended.
func (c *Core) Close(now time.Time) {
	c.closing = true
	c.endQueue(now)
}

// Abort is like [Core.Close], but waits for no reply.
func (c *Core) Abort(now time.Time) {
	c.Close(now)
	c.Lost(now, c.connection, errClosed)
}

// Ready ends a turn.
func (c *Core) Ready(now time.Time) Effects {
	if isDue(c.expiry, now) {
		c.expire(now)
	}
	if c.phase == connected && isDue(c.writeDue, now) {
		c.Lost(now, c.connection, errNotReading)
	}
	switch {
	case c.phase == closed:
	case c.closing && len(c.open) == 0:
		c.phase, c.effects.Drop, c.effects.Dial, c.effects.Report.Closed = closed, c.connection, 0, true
	case c.phase == waiting && isDue(c.retryAt, now):
		c.connection++
		c.phase, c.effects.Dial = reconnecting, c.connection
	case c.phase == connected && c.writeDue.IsZero():
		c.write(now)
	}
	effects := c.effects
	c.effects = Effects{Succeeded: effects.Succeeded[:0]}
	return effects
}

// Deadline returns when [Core.Ready] must be called at the latest, or zero if nothing is due.
func (c *Core) Deadline() time.Time {
	switch c.phase {
	case closed:
		return time.Time{}
	case waiting:
		return c.retryAt
	default:
		return earlier(c.expiry, c.writeDue)
	}
}

// write gives the free slots to the oldest forwards in the queue, and joins their lines into one write.
func (c *Core) write(now time.Time) {
	lines, count := c.buffer[:0], 0
	for ; count < len(c.queue) && len(c.open) < c.config.Slots && len(lines) < fullWrite; count++ {
		f := c.queue[count]
		lines = appendForward(lines, f.Line, f.Deadline.Sub(now))
		c.open[f.ID] = slot{f, roomOf(f), f.Deadline.Add(c.config.Grace)}
		if f.Command.Accepted != nil {
			c.effects.Accepted = append(c.effects.Accepted, f.Command.Accepted)
		}
	}
	if count == 0 {
		return
	}
	c.queue, c.effects.Write, c.writeDue = slices.Delete(c.queue, 0, count), lines, now.Add(c.config.WriteTimeout)
	if c.buffer = lines; cap(lines) > 2*fullWrite { // a large message has grown it
		c.buffer = nil
	}
}

// expire ends the queued forwards whose deadline has come, and the open ones whose grace is over.
func (c *Core) expire(now time.Time) {
	c.expiry = time.Time{}
	c.queue = slices.DeleteFunc(c.queue, func(f *router.Forward) bool {
		if isDue(f.Deadline, now) {
			c.endQueued(now, f)
			return true
		}
		c.expiry = earlier(c.expiry, f.Deadline)
		return false
	})
	var overdue []uint64
	for id, s := range c.open {
		if isDue(s.expires, now) {
			overdue = append(overdue, id)
		} else {
			c.expiry = earlier(c.expiry, s.expires)
		}
	}
	slices.Sort(overdue)
	for _, id := range overdue {
		c.release(now, id, router.Unanswered)
	}
}

// release frees a slot, and ends its forward unless that was cancelled.
func (c *Core) release(now time.Time, id uint64, fate router.Fate) {
	s := c.open[id]
	delete(c.open, id)
	if c.freeRoom(s.room); s.forward != nil {
		s.forward.Budget = s.forward.Deadline.Sub(now)
		c.end(s.forward, fate)
	}
}

func (c *Core) endQueue(now time.Time) {
	for _, f := range c.queue {
		c.endQueued(now, f)
	}
	c.queue = nil
}

func (c *Core) endQueued(now time.Time, f *router.Forward) {
	if c.freeRoom(roomOf(f)); c.phase == connected {
		f.Budget = f.Deadline.Sub(now)
	}
	c.end(f, router.Unsent)
}

func (c *Core) end(f *router.Forward, fate router.Fate) {
	if f.Fate = fate; f.Succeeded() {
		c.effects.Succeeded = append(c.effects.Succeeded, f)
	} else {
		c.effects.Report.Ended = append(c.effects.Report.Ended, f)
	}
}

func isDue(t, now time.Time) bool { return !t.IsZero() && !t.After(now) }

// earlier returns the earlier of two times, where the zero time means never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
