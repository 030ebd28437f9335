package admin

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
)

// ParseKind parses "context/name", or "context.name" as it appears in logs.
func ParseKind(text string) (domain.Kind, error) {
	context, name, _ := strings.Cut(strings.Replace(text, ".", "/", 1), "/")
	if domain.CheckName("context", context) != nil || domain.CheckName("aggregate", name) != nil {
		return domain.Kind{}, invalid("%.200q is no kind of aggregate, such as sales/order", text)
	}
	return domain.Kind{Context: context, Name: name}, nil
}

// Aggregate is an aggregate's latest state, with its pending timers and unfinished subscriptions. An aggregate with
// only rejections is at version 0, and one without any record is not found.
type Aggregate struct {
	Ref       domain.Ref `json:"ref"`
	Partition int        `json:"partition"`
	// Node owns the partition.
	Node      string    `json:"node"`
	Version   int64     `json:"version"`
	Owner     string    `json:"owner,omitzero"`
	Space     string    `json:"space,omitzero"`
	FirstTime time.Time `json:"firstTime,omitzero"`
	LastTime  time.Time `json:"lastTime,omitzero"`
	// State is absent at version 0, and if it cannot be loaded. Unreadable then says why not.
	State      json.RawMessage `json:"state,omitzero"`
	Unreadable string          `json:"unreadable,omitzero"`
	Parked     []domain.Parked `json:"parked"`
	// Timers holds the pending timers, up to the earliest [MaxPage].
	Timers []Timer `json:"timers"`
	// Behind names the subscriptions that follow this kind of aggregate and whose saved progress has not passed its
	// last commit. They are either handling that commit or lagging.
	Behind []string `json:"behind"`
}

// Changed is an aggregate in a list, with its latest commit.
type Changed struct {
	Ref     domain.Ref `json:"ref"`
	Version int64      `json:"version"`
	Time    time.Time  `json:"time"`
	Command string     `json:"command"`
}

// Outcome says how a stored command was decided.
type Outcome string

// The values of Outcome.
const (
	Committed Outcome = "committed"
	Rejected  Outcome = "rejected"
	Unchanged Outcome = "unchanged" // it succeeded without events
)

// Record is one decided command.
type Record struct {
	Ref     domain.Ref `json:"ref"`
	Outcome Outcome    `json:"outcome"`
	// Version is the aggregate's version after the command. Only a commit raises it.
	Version   int64     `json:"version"`
	Time      time.Time `json:"time"`
	Command   string    `json:"command"`
	CommandID string    `json:"commandId"`
	RequestID string    `json:"requestId"`
	// Origin has the operator, and the ids of correlation and causation.
	Origin domain.Origin `json:"origin"`
	// Events are as stored. A change to a timer has the name "wow.timer".
	Events    []Event       `json:"events"`
	Rejection *domain.Error `json:"rejection,omitzero"`
	// Skips lists the subscriptions that were told never to handle the commit.
	Skips []domain.Skip `json:"skips,omitempty"`
}

// Event is a stored event.
type Event struct {
	Name string          `json:"name"`
	Data json.RawMessage `json:"data"`
}

// Cause selects the request whose effects to find. Set either Ref with one of RequestID, CommandID and Version, or
// only CorrelationID.
type Cause struct {
	Ref                  domain.Ref
	RequestID, CommandID string
	Version              int64

	// CorrelationID finds a chain's records, even if it began in another service. The search goes forward from
	// Since if that is set, and otherwise backward from the newest record.
	CorrelationID string
	Since         time.Time

	// Within, if set, is how much of the logs' time the search covers.
	Within time.Duration
	// After is the Next of a tree for the same cause. The answer then has only what that search did not reach.
	After string
}

// Tree is what one request caused in this service.
type Tree struct {
	// CorrelationID finds the rest of the chain in other services, with Since if that is known.
	CorrelationID string    `json:"correlationId"`
	Since         time.Time `json:"since,omitzero"`
	// Roots starts with the request's own record. If that request began the chain, or if the search is by
	// correlation id, it also has each record whose cause is in another service. A partial result also has the
	// records whose cause may be in another part.
	Roots []Effect `json:"roots"`
	// All that was decided between From and Until is in the tree, or in its earlier parts.
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	// CutShort, if set, says why the search ended before the end of the logs. Next then lets it go on.
	CutShort string `json:"cutShort,omitzero"`
	Next     string `json:"next,omitzero"`
}

// Effect is a record with the records that it caused, oldest first.
type Effect struct {
	Record
	// CauseID is set for a commit. It is the causation id of the records that it caused.
	CauseID string `json:"causeId,omitzero"`
	// Parked lists the subscriptions that are stuck at this commit, or before it.
	Parked []domain.Parked `json:"parked"`
	Caused []Effect        `json:"caused"`
}
