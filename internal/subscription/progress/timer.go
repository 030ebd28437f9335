package progress

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

// HeldTimer says when a timer is due, and where the log has its setting.
type HeldTimer struct {
	Due      int64  `json:"due"`
	Position uint64 `json:"position"`
	Event    int    `json:"event"`
	Version  int64  `json:"version"`
	// Recurs says that its firing sets the next time. So a skip only marks it as Skipped, and it fires to no other effect.
	Recurs  bool `json:"recurs,omitzero"`
	Skipped bool `json:"skipped,omitzero"`
}

// Timer is an entry in the index of pending timers, with all that its firing needs.
// It is only an index: whether a setting fires is up to the aggregate's owner.
type Timer struct {
	HeldTimer
	Ref       domain.Ref     `json:"ref"`
	CommandID string         `json:"commandId"`
	Origin    jsontext.Value `json:"origin,omitzero"`
	Change    jsontext.Value `json:"change"`
	// CommitSize is the [store.Record.Size] of the commit that set it, or 0 if that is not known.
	CommitSize int `json:"commitSize,omitzero"`
}

// NewTimer returns the entry for one of a commit's events.
func NewTimer(commit *store.Record, event int, due int64) *Timer {
	return &Timer{
		HeldTimer: HeldTimer{Due: due, Position: commit.Head.Position, Event: event, Version: commit.Version},
		Ref:       commit.Ref, CommandID: commit.CommandID, Origin: commit.Origin, Change: commit.Events[event].Data,
	}
}

// Commit returns a stand-in for the commit that set the timer, whose one event is the setting.
func (t *Timer) Commit() *store.Record {
	return &store.Record{
		Head: store.Head{Position: t.Position}, Ref: t.Ref, Version: t.Version, CommandID: t.CommandID, Origin: t.Origin,
		Events: []store.Event{{Name: aggregate.TimerEvent, Data: t.Change}},
	}
}

// Encode returns the value of the timer's cell.
func (t *Timer) Encode() []byte { return encode(t) }

// DecodeTimer reads a cell that exists.
func DecodeTimer(cell store.Cell) (Timer, error) { return decode[Timer](cell) }

// TimersIn is what the keys of a partition's timers start with. They sort by when they are due.
func TimersIn(partition int) string { return "timer/" + partitionPart(partition) + "/" }

// TimerKey is the key of one setting.
func TimerKey(in int, ref domain.Ref, slot string, setting aggregate.TimerSetting) string {
	var buffer [192]byte
	key := append(appendPadded(append(buffer[:0], TimersIn(in)...), uint64(setting.Due), 20), '/')
	key = strconv.AppendInt(append(append(key, ref.String()...), '@'), setting.Version, 10)
	return string(append(append(key, '/'), slot...))
}
