// Package message has what all layers of a node, and its clients, pass to each other:
// a [Command] on its way to be decided, and its [Outcome] on the way back. It links no runtime.
package message

import (
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
)

const (
	// MaxBody is the size in bytes of the largest body that a client may send.
	MaxBody = 256 << 10
	// MaxSize is that of the largest message between nodes and services.
	MaxSize = MaxBody + 64<<10
	// DefaultWait is how long a client waits if it does not say.
	DefaultWait = 10 * time.Second
	// MaxWait is how long it waits at most.
	MaxWait = time.Minute

	// SagaPrefix starts every request id that a saga derives. Clients may not use it.
	SagaPrefix = "wow:"
)

// Command is a command, or a read of the latest state. The node where it enters checks and completes it.
type Command struct {
	// Ref may lack its tenant, and its id if the body or the request id gives one.
	Ref domain.Ref
	// Name is empty for a read.
	Name string
	// ID is generated if empty.
	ID string
	// RequestID is set to ID if empty, and Anonymous is then set. Such a client has not asked for its outcome to be
	// kept, so only a commit is stored under that id.
	RequestID string
	Anonymous bool
	// Body is JSON. Value, if not nil, points to the Go value that it was made from.
	Body     []byte
	Value    any
	Expected *int64
	// Due is set on a timer's firing, to that of the setting which it is for.
	Due    int64
	Origin *domain.Origin // may be nil
	// Recurrence is set on the firing of a timer that has a schedule.
	Recurrence *Recurrence
	// EndUser makes the sender subject to access rules. Only the node where the command enters needs it.
	EndUser bool
	// Deadline is when the client stops waiting. A command that is still queued at that time is withdrawn. If zero,
	// it is set to [DefaultWait] from now.
	Deadline time.Time
	// Punctual has the sender answered at the deadline even if a peer has the command, with no grace.
	Punctual bool
	// Validated says that the body has passed this build's rules. It does not travel to a peer.
	Validated bool
	// Accepted, if set, is called when the command has been admitted here or has gone to a
	// peer; more than once if that peer turns out to be gone. It must not block.
	Accepted func()

	reconciled, bodyChecked bool // so that the body is read once for each
}

// IsRead reports whether the command only asks for the state.
func (c *Command) IsRead() bool { return c.Name == "" }

// IsCall reports whether a saga or a timer sends the command.
func (c *Command) IsCall() bool { return strings.HasPrefix(c.RequestID, SagaPrefix) }

// Owner returns the owner to whose aggregates the sender is confined, if any.
func (c *Command) Owner() string {
	if c.Origin == nil {
		return ""
	}
	return c.Origin.Owner
}

// Complete fills in what the sender has left out, apart from the aggregate's id.
func (c *Command) Complete(now time.Time, ids *IDs) {
	if c.Ref.Tenant == "" {
		c.Ref.Tenant = domain.DefaultTenant
	}
	if c.ID == "" {
		c.ID, c.Anonymous = ids.next(), c.RequestID == ""
	}
	if c.RequestID == "" {
		c.RequestID = c.ID
	}
	if c.Deadline.IsZero() {
		c.Deadline = now.Add(DefaultWait)
	}
}

// Moment selects a past state: the last one that is neither after Version nor after Time. A zero field sets no bound.
type Moment struct {
	Version int64
	Time    time.Time
}
