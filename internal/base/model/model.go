// Package model is the runtime's view of what users declare in package domain:
// the same functions, with their type parameters erased.
package model

import (
	"reflect"
	"time"

	"github.com/troupe/troupe/internal/base/query"
)

// Aggregate is a declared aggregate. A state is a pointer to the user's type.
type Aggregate struct {
	State Codec
	// Revision is set if the user vouches for snapshots across executables.
	Revision *int
	Deciders map[string]*Decider // by command name
	Appliers map[string]*Applier // by each stored name of their event
	Timers   map[string]*Lineage // by stored name
	// Readers is nil, or the []domain.Access that a principal must pass to read it.
	Readers any
	// Shared opens the instances that have no owner to all owners.
	Shared bool
	// Published are the events that the feed has, in today's revisions.
	Published []*Lineage
}

// TimerCommand is the prefix of the command that a timer fires. The timer's stored name follows it.
const TimerCommand = "wow.timer."

// Decider decides one command.
type Decider struct {
	// Type is the body's type, and Decode is as in [Codec].
	Type   reflect.Type
	Decode func(data []byte, source any) (any, error)
	// Validate refuses a body with all its faults, and is nil for a timer. Unless HasRules, it only finds what Decode would.
	Validate func(data []byte) error
	HasRules bool
	// Digest hashes a decoded body, to tell a repeat from another use of its request id.
	Digest func(command any) uint64
	Decide func(state, command any) ([]Event, error)
	// TakesDecision says that the command of Decide is a *WithDecision[domain.Decision].
	TakesDecision bool
}

// WithDecision is a decoded body, with the context in which it is decided.
type WithDecision[D any] struct {
	Decision D
	Body     any
}

// Applier folds one event into a state.
type Applier struct {
	*Lineage
	Apply func(state, event any)
}

// Event is an event that a decide function emitted, or a change to a timer.
type Event struct {
	Kind string
	Type *Lineage
	// Value points to the body. It is nil if a timer is cancelled.
	Value any
	Timer *Timer
}

// ReplyKind is the Kind of an [Event] that stands for a command's reply. It has no Type.
const ReplyKind = "wow.reply"

// IsReply reports whether Value points to a reply.
func (e Event) IsReply() bool { return e.Kind == ReplyKind }

// Timer identifies an instance of a timer, and says when it is due. That is At if it is set, and otherwise After
// from the time when the command was decided.
type Timer struct {
	Key   string
	After time.Duration
	At    time.Time
	// Every, if set, stands in for both.
	Every *Schedule
}

// Schedule is a cron rule and the name of its zone.
type Schedule struct {
	Rule string `json:"rule"`
	Zone string `json:"zone"`
}

// PerOwnerSuffix ends the id of a projection's variant whose rows are kept per owner.
const PerOwnerSuffix = "-per-owner"

// Subscription is a saga or, if it has a Revision, a projection.
type Subscription struct {
	Context, Name string
	// Events lists the events that it handles, and Calls the commands that it may call, each as
	// "context.aggregate.name".
	Events, Calls []string
	Revision      int
	// Row is nil unless troupe keeps the rows.
	Row       reflect.Type
	Published bool
	// Restricted says that a projection has an access rule.
	Restricted, Shared, PerOwner bool
	Indexes                      []*query.Index
}
