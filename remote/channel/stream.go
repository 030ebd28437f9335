package channel

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	core "github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/outbox"
)

const (
	// Once more than softBacklog bytes of replies wait for a peer, its state reads are refused. Beyond maxBacklog
	// the peer has evidently stopped reading, and its stream is ended.
	softBacklog = 16 << 20
	maxBacklog  = 64 << 20
)

// stream is the server's side of one channel.
type stream struct {
	config     *ServerConfig
	parser     core.Parser // used only by the reading goroutine
	outbox     *outbox.Outbox
	unanswered *async.Limit
	abort      context.CancelFunc
}

// take starts the forwards in one read of the stream. It never waits for a partition, so that one stuck command
// cannot stall the stream's flow control.
func (st *stream) take(lines []byte) {
	now := time.Now()
	for line := range bytes.Lines(lines) {
		cmd := new(message.Command)
		id, err := st.parser.Forward(line, now, cmd)
		if id == 0 {
			st.config.Logger.Debug("a peer sent a line that is no forward", "error", err)
			continue
		}
		if !st.unanswered.Acquire(0) {
			return // the stream is closing, and its goodbye line refuses this forward
		}
		if err == nil {
			err = st.config.Accept(cmd, func(outcome *message.Outcome) { st.answer(id, outcome) })
		}
		if err != nil {
			st.send(func(waiting []byte) []byte { return core.AppendRefusal(waiting, id, err) })
		}
	}
}

func (st *stream) answer(id uint64, outcome *message.Outcome) {
	st.send(func(waiting []byte) []byte {
		if outcome.State != nil && len(waiting) > softBacklog { // the sender can read the state for itself
			return core.AppendRefusal(waiting, id, errors.New("there is no room for the state"))
		}
		return core.AppendOutcome(waiting, id, outcome)
	})
}

func (st *stream) send(add func(waiting []byte) []byte) {
	if st.outbox.Put(add) > maxBacklog {
		st.abort()
	}
	st.unanswered.Release(0)
}

// sayGoodbye waits until every accepted forward is answered, then sends the goodbye line and waits until it is written.
func (st *stream) sayGoodbye(ctx context.Context) {
	if async.Await(ctx, st.unanswered.Close()) == nil {
		st.outbox.Put(core.AppendGoodbye)
		st.outbox.End()
		<-ctx.Done()
	}
}
