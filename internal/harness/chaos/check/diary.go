package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/store"
)

// diary replays the records of one diary.
type diary struct {
	notes []note
	// due holds the timers that are set, by their notes' numbers.
	due   map[int]time.Time
	rings int
}

// note is a saga's call for an op, with its record.
type note struct {
	op bank.Op
	*store.Record
}

// checkTimers checks that each timer which was not cancelled rang once, and not early.
func checkTimers(records []store.Record) (d diary, violations []error) {
	d.due = map[int]time.Time{}
	for _, record := range records {
		if err := d.replay(&record); err != nil {
			violations = append(violations, fmt.Errorf("%w, at position %d", err, record.Head.Position))
		}
	}
	for number := range d.due {
		violations = append(violations, fmt.Errorf("timer: that of note %d never rang", number))
	}
	return d, violations
}

func (d *diary) replay(record *store.Record) error {
	var event bank.Note
	if len(record.Events) == 0 || json.Unmarshal(record.Events[0].Data, &event) != nil {
		return fmt.Errorf("phantom: the diary's record of %s holds no note", record.Command)
	}
	at := time.UnixMilli(record.Time)
	if record.Events[0].Name == bank.Noted {
		d.notes, d.due[event.Number] = append(d.notes, note{event.Op, record}), at.Add(event.Op.Delay())
		delete(d.due, event.Cancels)
		return nil
	}
	due, set := d.due[event.Number]
	delete(d.due, event.Number)
	switch d.rings++; {
	case !set:
		return fmt.Errorf("timer: that of op %d rang although it was not set, or no longer", event.Op)
	case at.Before(due):
		return fmt.Errorf("timer: that of op %d rang %s early", event.Op, due.Sub(at))
	}
	return nil
}

// checkNotes checks that the saga noted each notable change once and in order.
func checkNotes(notes []note, changes []bank.Change) error {
	var got, notable []bank.Op
	for _, n := range notes {
		got = append(got, n.op)
	}
	for _, change := range changes {
		if change.Op.Notable() {
			notable = append(notable, change.Op)
		}
	}
	if slices.Equal(got, notable) {
		return nil
	}
	for len(got) > 0 && len(notable) > 0 && got[0] == notable[0] {
		got, notable = got[1:], notable[1:]
	}
	return fmt.Errorf("saga: the notes go on with ops %v, and the commits with %v", got[:min(len(got), 3)], notable[:min(len(notable), 3)])
}
