package domain

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// Entry is one event from the history of another system, for an import. It becomes
// one commit. [Event.Entry] makes one.
type Entry struct {
	// Ref is in the default tenant if it names none.
	Ref Ref `json:"ref"`
	// Version is the aggregate's version after the event, from 1. It is how a repeat is known. If
	// the entries of an import all leave it 0, each aggregate's are counted from 1.
	Version int64 `json:"version"`
	// Time is when the event happened. It is stored to the millisecond.
	Time time.Time `json:"time"`
	// Event is the event's name, followed by "@" and its revision if the name has had several.
	Event string          `json:"event"`
	Body  json.RawMessage `json:"body,omitzero"`

	// Owner and Space of an aggregate's first entry become the aggregate's. Operator says who acted.
	Owner    string `json:"owner,omitzero"`
	Space    string `json:"space,omitzero"`
	Operator string `json:"operator,omitzero"`

	err error
}

// Entry returns an occurrence of the event at a past time, for an aggregate in the default tenant.
func (e Event[E]) Entry(id string, at time.Time, body E) Entry {
	data, err := e.lineage.Encode(&body)
	return Entry{Ref: e.kind.Ref(id), Time: at, Event: e.lineage.Name + "@" + strconv.Itoa(e.lineage.Revision), Body: data, err: err}
}

// Err says why [Event.Entry] could not encode the body. An import refuses such an entry.
func (e *Entry) Err() error { return e.err }

// Imported counts the entries that an import has finished. They are always the first of its input.
type Imported struct {
	// Stored are new, and Duplicates were in the store already.
	Stored     int64 `json:"stored"`
	Duplicates int64 `json:"duplicates"`
}

// EntryError is why an import has stopped at an entry. Those before it are stored, and no other.
type EntryError struct {
	// Number is the entry's place in the input, from 1.
	Number int64
	Reason string
}

func (e *EntryError) Error() string { return fmt.Sprintf("entry %d: %s", e.Number, e.Reason) }
