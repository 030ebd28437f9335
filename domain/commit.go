package domain

import (
	"encoding/json"
	"time"
)

// Commit is one version in an aggregate's history.
type Commit struct {
	Ref     Ref
	Version int64
	Time    time.Time
	// Command is the name of the command that was decided.
	Command, CommandID, RequestID string
	// Origin says who caused it and, for a saga or a timer, which commit did.
	Origin Origin
	// Events are as they were stored: see [Event.In]. A change to a timer has the name "wow.timer".
	Events []StoredEvent
}

// StoredEvent is an event's stored name and its body.
type StoredEvent struct {
	Name string
	Data json.RawMessage
}

// History is one page of an aggregate's commits, oldest first.
type History struct {
	Commits []Commit
	// Next asks for the following page. It is 0 on the last one.
	Next uint64
}
