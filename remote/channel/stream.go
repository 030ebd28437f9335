package channel

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/partition"
)

const (
	// Beyond softBacklog bytes of replies that wait for a peer, its reads are
	// refused. Beyond maxBacklog it is not reading, and its stream is ended.
	softBacklog = 16 << 20
	maxBacklog  = 64 << 20
)

// stream is the server's side of one channel.
type stream struct {
	config     *ServerConfig
	parser     lineParser // the reader's alone
	outbox     *outbox
	unanswered *actor.Limit
	abort      context.CancelFunc
}

// take starts the forwards that one read brought. It never waits for a
// partition, so that one stuck command cannot close the stream's window.
func (st *stream) take(lines []byte) {
	now := time.Now()
	for line := range bytes.Lines(lines) {
		id, cmd, err := st.parser.decodeForward(line, now)
		if id == 0 {
			st.config.Logger.Debug("a peer sent a line that is no forward", "error", err)
			continue
		}
		if !st.unanswered.Acquire(0) {
			return // the goodbye refuses it
		}
		if err == nil {
			err = st.config.Accept(cmd, func(outcome partition.Outcome) { st.answer(id, outcome) })
		}
		if err != nil {
			st.send(encodeRefusal(nil, id, statusRefused, err))
		}
	}
}

func (st *stream) answer(id uint64, outcome partition.Outcome) {
	buffer := lineBuffers.Get().(*[]byte)
	defer recycle(buffer)
	var err error
	*buffer, err = encodeOutcome(*buffer, id, outcome)
	switch {
	case outcome.State != nil && (err != nil || st.outbox.waiting() > softBacklog):
		// The sender can read the state for itself.
		*buffer = encodeRefusal(*buffer, id, statusRefused, errors.New("there is no room for the state"))
	case err != nil:
		*buffer = encodeRefusal(*buffer, id, statusUnreadable, err)
	}
	st.send(*buffer)
}

func (st *stream) send(line []byte) {
	if st.outbox.put(line); st.outbox.waiting() > maxBacklog {
		st.abort()
	}
	st.unanswered.Release(0)
}

// sayGoodbye waits until all that was accepted is answered, and then until the
// last line is written.
func (st *stream) sayGoodbye(ctx context.Context) {
	if actor.Await(ctx, st.unanswered.Close()) == nil {
		st.outbox.put(encodeRefusal(nil, 0, statusClosed, errors.New("the node is stopping")))
		st.outbox.end()
		<-ctx.Done()
	}
}
