package channel

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	core "github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/core/router"
)

// link is the actor of a [Channel], and the shell of its core. It owns the connection and the slots.
// It never waits: a connection is a task that reports back.
type link struct {
	*Channel
	core   *core.Core
	report func(router.Report)
	alarm  *actor.Alarm[link]
	tasks  *async.Tasks
	// connection is that of the latest try, even if it is still opening or has ended.
	connection *connection
	// refusals keeps a peer that refuses every try from flooding the log.
	refusals rate.Sometimes
}

func (l *link) send(forwards []*router.Forward) {
	now := time.Now()
	for _, f := range forwards {
		l.core.Send(now, f)
	}
	l.flush(now)
}

func (l *link) flush(now time.Time) {
	effects := l.core.Ready(now)
	if effects.Drop != 0 && l.connection != nil {
		l.connection.abort()
	}
	if effects.Dial != 0 {
		l.dial(effects.Dial)
	}
	if effects.Write != nil {
		l.connection.writes <- effects.Write // this cannot block: the core writes only after the last write was taken
	}
	for _, accepted := range effects.Accepted {
		accepted()
	}
	for _, f := range effects.Succeeded {
		f.Done()
	}
	switch due := l.core.Deadline(); {
	case effects.Report.Closed:
		l.stop(effects.Report)
		return
	case !due.IsZero():
		l.alarm.RingBy(due)
	}
	if effects.HasReport() {
		l.report(effects.Report)
	}
}

// stop ends the actor, and sends the last report once the channel's tasks have ended too.
func (l *link) stop(last router.Report) {
	l.alarm.Stop()
	l.actor.Stop()
	ended := l.tasks.Stop()
	go func() {
		<-ended
		l.report(last)
	}()
}

// dial starts a connection, which tells the core of all that happens to it.
func (l *link) dial(number uint64) {
	conn := newConnection(l.tasks.Context(), func() { l.input(func(l *link, _ time.Time) { l.core.Written(number) }) })
	l.connection = conn
	l.tasks.Go(func(context.Context) {
		defer conn.release()
		err := conn.open(l.Channel)
		if refusal, refused := errors.AsType[*domain.Error](err); refused && !refusal.Retryable() {
			l.refusals.Do(func() {
				l.config.Logger.Warn("a peer refused the channel", "peer", l.address, "status", refusal.Status, "error", refusal)
			})
		}
		if err == nil {
			l.input(func(l *link, now time.Time) { l.core.Connected(now, number) })
			err = l.readReplies(conn)
			l.config.Logger.Debug("a channel lost its connection", "peer", l.address, "error", err)
		}
		l.input(func(l *link, now time.Time) { l.core.Lost(now, number, err) })
	})
}

// readReplies hands the actor all replies until the stream ends. It waits for nothing else, so the stream's window stays open.
func (l *link) readReplies(conn *connection) error {
	var reader core.ReplyReader
	var read []core.Reply
	replies := actor.NewBatch(l.actor, (*link).replied)
	return reader.Cause(core.ReadLines(conn.replies, func(lines []byte) {
		read = reader.Read(read[:0], lines)
		replies.Add(read...)
		clear(read)
	}))
}

func (l *link) replied(replies []core.Reply) {
	now := time.Now()
	for i := range replies {
		l.core.Replied(now, &replies[i])
	}
	l.flush(now)
}
