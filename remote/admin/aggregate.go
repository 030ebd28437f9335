package admin

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
)

// ParseKind reads "context/name", or "context.name" as logs have it.
func ParseKind(text string) (domain.Kind, error) {
	context, name, _ := strings.Cut(strings.Replace(text, ".", "/", 1), "/")
	if domain.CheckName("context", context) != nil || domain.CheckName("aggregate", name) != nil {
		return domain.Kind{}, invalid("%.200q is no kind of aggregate, such as sales/order", text)
	}
	return domain.Kind{Context: context, Name: name}, nil
}

// Aggregate is an aggregate's latest state, with all that is open for it. One that
// has only rejections is at version 0, and one without any record is not found.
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
	// State is absent at version 0, and if Unreadable says why it cannot be loaded.
	State      json.RawMessage `json:"state,omitzero"`
	Unreadable string          `json:"unreadable,omitzero"`
	Parked     []domain.Parked `json:"parked"`
	// Timers holds the earliest [MaxPage] of those that are set.
	Timers []Timer `json:"timers"`
	// Behind names the subscriptions that follow this kind of aggregate and whose
	// saved progress has not passed its last commit: they are busy with it, or lag.
	Behind []string `json:"behind"`
}

// Outcome is what became of a command that is stored.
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
	// Version is the aggregate's afterwards. Only a commit raises it.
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

// Cause picks the request whose effects to find: either Ref with one of RequestID,
// CommandID and Version, or CorrelationID.
type Cause struct {
	Ref                  domain.Ref
	RequestID, CommandID string
	Version              int64

	// CorrelationID finds a chain's records wherever it began, also in another
	// service. They are looked for from Since on: an hour ago by default.
	CorrelationID string
	Since         time.Time

	// Within, if set, is how long after the request, or after Since, the search ends.
	Within time.Duration
}

// Tree is what one request caused in this service.
type Tree struct {
	// CorrelationID finds the rest of the chain in other services, with From as Since.
	CorrelationID string `json:"correlationId"`
	// Roots starts with the request's own record. If that began the chain, or for a
	// correlation id, it also has each record whose cause is in another service.
	Roots []Effect `json:"roots"`
	// All that was decided between From and Until is in the tree.
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	// CutShort, if set, says why the search ended before the end of the logs.
	CutShort string `json:"cutShort,omitzero"`
}

// Effect is a record with those that it caused, oldest first.
type Effect struct {
	Record
	// Parked lists the subscriptions that are stuck at this commit, or before it.
	Parked []domain.Parked `json:"parked"`
	Caused []Effect        `json:"caused"`
}
