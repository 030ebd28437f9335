package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/chaos/bank"
	"github.com/troupe/troupe/store"
)

// diary replays the records of one diary.
type diary struct {
	notes []bank.Op
	// due holds the timers that are set.
	due   map[bank.Op]time.Time
	rings int
}

// checkDiary checks that the saga noted each notable change once and in order,
// and that each timer which was not cancelled rang once, and not early.
func checkDiary(changes []bank.Change, records []store.Record) (d diary, violations []error) {
	d.due = map[bank.Op]time.Time{}
	for _, record := range records {
		if err := d.replay(&record); err != nil {
			violations = append(violations, fmt.Errorf("%w, at position %d", err, record.Head.Position))
		}
	}
	for op := range d.due {
		violations = append(violations, fmt.Errorf("timer: that of op %d never rang", op))
	}
	var notable []bank.Op
	for _, change := range changes {
		if change.Op.Notable() {
			notable = append(notable, change.Op)
		}
	}
	if got := d.notes; !slices.Equal(got, notable) {
		for len(got) > 0 && len(notable) > 0 && got[0] == notable[0] {
			got, notable = got[1:], notable[1:]
		}
		violations = append(violations, fmt.Errorf("saga: the notes go on with ops %v, and the commits with %v", got[:min(len(got), 3)], notable[:min(len(notable), 3)]))
	}
	return d, violations
}

func (d *diary) replay(record *store.Record) error {
	var note bank.Note
	if len(record.Events) == 0 || json.Unmarshal(record.Events[0].Data, &note) != nil {
		return fmt.Errorf("phantom: the diary's record of %s holds no note", record.Command)
	}
	at := time.UnixMilli(record.Time)
	if record.Events[0].Name == bank.Noted {
		d.notes, d.due[note.Op] = append(d.notes, note.Op), at.Add(note.Op.Delay())
		delete(d.due, note.Cancels)
		return nil
	}
	due, set := d.due[note.Op]
	delete(d.due, note.Op)
	switch d.rings++; {
	case !set:
		return fmt.Errorf("timer: that of op %d rang although it was not set, or no longer", note.Op)
	case at.Before(due):
		return fmt.Errorf("timer: that of op %d rang %s early", note.Op, due.Sub(at))
	}
	return nil
}
