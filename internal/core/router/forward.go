package router

import (
	"time"

	"github.com/troupe/troupe/internal/message"
)

// Forward is a command on its way to another node. It is handed from its sender to the router, to a
// channel and back, and only its current holder may change it.
type Forward struct {
	// ID is unique within the sending process, and not 0.
	ID        uint64
	Partition int
	Command   *message.Command
	// Fallback says that this node has tried the command, and its build is outdated.
	Fallback bool
	// Line is the command as a channel carries it. The sender encodes it, so that the actors only copy.
	Line []byte
	// Budget is the time that the command may still spend with peers, all candidates together, apart from connecting.
	Budget time.Duration
	// Done gives the forward back to its sender. It must not block.
	Done func()

	// Fate and Outcome say how it has ended.
	Fate    Fate
	Outcome message.Outcome
	// Deadline is the end of its wait or of its budget, whichever comes first. The channel that has it sets this.
	Deadline time.Time
	// Reserved says that it is in that channel's reserve.
	Reserved bool

	// Only the router uses these, and it may do so while a channel has the forward.
	candidates []*peer
	peer       *peer
	cancelled  error
}

// Fate is how a forward has ended.
type Fate uint8

// The router tells a sender Answered, Refused or Local. A channel tells the router Answered, Unsent, Unanswered or Overflow.
const (
	// Answered says that the outcome is a peer's reply. For a sender it may also be the error that no reply came.
	Answered Fate = iota
	// Refused says that the command has run nowhere. The outcome says why.
	Refused
	// Local says that no peer has run it, so this node must.
	Local
	// Unsent says that the peer has certainly not run it: it has not left, or the peer has refused it.
	Unsent
	// Unanswered says that the peer may have run it.
	Unanswered
	// Overflow says that too many forwards are on their way to the peer, and that this one was not sent.
	Overflow
)

// Succeeded reports whether a forward that a channel has ended needs nothing more of the
// router. It may then go straight to its sender.
func (f *Forward) Succeeded() bool {
	return f.Fate == Answered && f.Outcome.Err == nil && (f.Outcome.State != nil || !f.Command.IsRead())
}

// Report is what a channel tells the router after a turn. The router applies Down and Up before Ended,
// so the forwards that a lost connection ends are routed with the peer already marked down.
type Report struct {
	// Down, if set, is why the channel has lost its connection or could not make one. Up says that it has one again.
	Down  error
	Up    bool
	Ended []*Forward
	// Closed says that the channel has stopped. No report follows.
	Closed bool
}
