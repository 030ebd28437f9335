package partition

import (
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// SagaPrefix starts every request id that a saga derives. Clients may not use it.
const SagaPrefix = "wow:"

// Command is a command, or a read of the latest state, as it travels between
// the parts of a node and between nodes. [Router.Route] checks and completes it.
type Command struct {
	// Ref may lack its tenant, and its id if the body or the request id gives one.
	Ref domain.Ref
	// Name is empty for a read.
	Name string
	// ID is made up if empty.
	ID string
	// RequestID is set to ID if empty, and Anonymous then says so: the client
	// asked for no lasting outcome, so only a commit is stored under that id.
	RequestID string
	Anonymous bool
	// Body is JSON, and Digest a hash of its value. Value, if not nil, points to
	// the Go value that Body was made from.
	Body     []byte
	Digest   uint64
	Value    any
	Expected *int64
	// Due is set on a timer's firing, to that of the setting which it is for.
	Due    int64
	Origin *domain.Origin // may be nil
	// Deadline is when the client stops waiting. A command that is still queued
	// then is withdrawn. It is set to the default wait if zero.
	Deadline time.Time
	// Punctual has the sender answered then even if a peer has the command, with no grace.
	Punctual bool
	// Accepted, if set, is called on the sender's goroutine when the command has
	// been admitted here or is about to go to a peer; more than once if that peer
	// turns out to be gone.
	Accepted func()

	reconciled, bodyChecked bool // see [Command.reconcileID] and [Command.checkBody]
}

// IsRead reports whether the command only asks for the state.
func (c *Command) IsRead() bool { return c.Name == "" }

func (c *Command) owner() string {
	if c.Origin == nil {
		return ""
	}
	return c.Origin.Owner
}

func (c *Command) accept() {
	if c.Accepted != nil {
		c.Accepted()
	}
}

// Outcome is what became of a [Command].
type Outcome struct {
	// Version is the aggregate's version after the command, or the one that a
	// rejection judged. It is 0 if there is no such aggregate, or none was seen.
	Version   int64
	Duplicate bool
	// Position is where the partition's log has the command's commit or, for a
	// duplicate, its first record. It is 0 if the command made no events.
	Position uint64
	// Basis is zero unless the store has confirmed the outcome.
	Basis Basis
	// Err is nil on success.
	Err *domain.Error
	// State answers a read.
	State *State
}

// Basis is the head of its partition as of which an outcome was confirmed. The outcome holds for as long as
// that is in the log. An owner keeps its epoch while its heads follow from one another, so of two in
// one epoch only the later needs checking.
type Basis struct {
	Head  store.Head
	Epoch uint64
}

// State is an aggregate with its value as JSON.
type State = domain.State[[]byte]

// Failure returns the outcome of a command that ended with err.
func Failure(err *domain.Error) Outcome { return Outcome{Err: err} }
