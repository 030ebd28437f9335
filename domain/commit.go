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
	// Origin says who caused the commit. For the command of a saga or a timer, it also names the causing commit.
	Origin Origin
	// Events are as they were stored: see [Event.In]. A change to a timer has the name "wow.timer".
	Events []StoredEvent
	// Skips lists the subscriptions that were told never to handle it.
	Skips []Skip
}

// Skip says that an operator has had a subscription pass over a commit, or over a timer that it set.
type Skip struct {
	// Subscription is as in [Parked], and so are Code and Reason, which say why it was parked.
	Subscription string `json:"subscription"`
	Code         string `json:"code"`
	Reason       string `json:"reason"`
	// By says who skipped it.
	By   string    `json:"by"`
	Time time.Time `json:"time"`
	// Commits is more than 1 if the commits that were held behind it were dropped too.
	Commits int64 `json:"commits"`
	// Timer is set for a timer: its name and, after a "/", its key if it has one.
	Timer string `json:"timer,omitzero"`
}

// StoredEvent is an event's stored name and its body.
type StoredEvent struct {
	Name string
	Data json.RawMessage
}

// History is one page of an aggregate's commits, oldest first.
type History struct {
	Commits []Commit
	// Next is the position from which to read the next page. It is 0 on the last page.
	Next uint64
}
