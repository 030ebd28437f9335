package router

import (
	"time"

	"github.com/troupe/troupe/internal/message"
)

// Forward is a command on its way to another node. It belongs to whoever has it: its sender,
// the router or one channel. Only its ID may be read by all.
type Forward struct {
	// ID is unique within the sending process, and not 0.
	ID        uint64
	Partition int
	Command   *message.Command
	// Line is the command as a channel carries it. The sender encodes it, so that the actors only copy.
	Line []byte
	// Budget is the time that the command may still spend with peers, all candidates together, apart from connecting.
	Budget time.Duration
	// Done gives the forward back to its sender. It must not block.
	Done func()

	// Fate and Outcome say how it has ended.
	Fate    Fate
	Outcome message.Outcome
	// Deadline is when the channel that has it gives up sending it.
	Deadline time.Time

	// These are the router's, also while a channel has the forward.
	candidates []*peer
	peer       *peer
	cancelled  error
}

// Fate is how a forward has ended.
type Fate uint8

// A sender gets one of the first three, and the router any but Refused and Local.
const (
	// Answered says that it has an outcome from a peer, or one that says that the peer gave none.
	Answered Fate = iota
	// Refused says that it has run nowhere, and has an outcome that says why.
	Refused
	// Local says that no peer has run it, and that this node is to.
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

// Report is what a channel tells the router after a turn. Its news come before its forwards,
// so a peer counts as down before the forwards that were lost with it look for another.
type Report struct {
	// Down, if set, is why the channel has lost its connection or could not make one. Up says that it has one again.
	Down  error
	Up    bool
	Ended []*Forward
	// Closed is the channel's last word.
	Closed bool
}
