package sim

import (
	"bytes"

	"github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/message"
)

// server is the receiving end of the channels from all peers, as in remote/channel.
type server struct {
	*process
	streams []*stream
	closing bool
}

// stream is the server's side of one connection.
type stream struct {
	*server
	socket     *socket
	parser     channel.Parser
	unanswered int
}

// accept reports whether the server takes a connection.
func (s *server) accept(socket *socket) bool {
	if s.closing {
		return false
	}
	st := &stream{server: s, socket: socket}
	socket.onLines, s.streams = st.take, append(s.streams, st)
	return true
}

// close makes each stream answer what it has accepted, and then say goodbye.
func (s *server) close() {
	s.closing = true
	for _, st := range s.streams {
		st.sayGoodbye()
	}
}

func (st *stream) take(lines []byte) {
	if st.closing {
		return // the goodbye refuses them
	}
	for line := range bytes.Lines(lines) {
		cmd := new(message.Command)
		id, err := st.parser.Forward(line, st.now, cmd)
		if err != nil {
			st.violate("%s cannot read the forward %s: %v", st.name, line, err)
			return
		}
		st.unanswered++
		if refusal := st.host.accept(cmd, func(outcome *message.Outcome) { st.reply(id, channel.AppendOutcome(nil, id, outcome)) }); refusal != nil {
			st.say(st.name, "refuses %s: %s", cmd.ID, refusal.Message)
			st.reply(id, channel.AppendRefusal(nil, id, refusal))
		}
	}
}

func (st *stream) reply(id uint64, line []byte) {
	delete(st.socket.peer.forwards, id)
	st.socket.write(line)
	st.unanswered--
	st.sayGoodbye()
}

// sayGoodbye ends the stream if it is time to.
func (st *stream) sayGoodbye() {
	if st.closing && st.unanswered == 0 {
		st.socket.write(st.breakGoodbye(channel.AppendGoodbye(nil)))
		st.socket.close()
	}
}
