package aggregate

import (
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// A recurring timer is a chain of ordinary settings: each firing's commit sets the next.
// So every due time is in the log, and a fold needs neither the rule nor the zone.

// nextDue returns a schedule's first time after an instant. It fails if there is none that can be stored.
func nextDue(every model.Schedule, after time.Time) (int64, error) {
	schedule, err := domain.NewSchedule(every.Rule, every.Zone)
	if err != nil {
		return 0, err
	}
	next := schedule.Next(after)
	if next.IsZero() || next.After(lastDue) {
		return 0, fmt.Errorf("the rule %q has no time after %v", every.Rule, after)
	}
	return next.UnixMilli(), nil
}

// recur adds the next setting to a firing's events, unless its decide function has changed that timer.
// It counts from when the firing was due, so that no time is skipped.
func (a *Instance) recur(d *Decision, r *message.Recurrence) error {
	firing := d.Command
	_, slot := parseFiring(firing.RequestID)
	if slices.ContainsFunc(d.events, func(event store.Event) bool { return changesSlot(event, slot) }) {
		return nil
	}
	due, err := nextDue(r.Every, time.UnixMilli(firing.Due))
	if err != nil {
		return fmt.Errorf("the schedule of the timer %s: %w", slot, err)
	}
	next := TimerChange{Slot: slot, Replaces: new(a.timers[slot]), Timer: r.Timer, Due: due, Body: r.Body, Every: &r.Every}
	if rejection := d.Outcome.Err; rejection != nil { // a record is a commit or a rejection, never both
		next.Rejected, d.Outcome.Err, d.rejection = rejection.Code, nil, nil
	}
	data, err := strictjson.Marshal(&next)
	d.events = append(d.events, store.Event{Name: TimerEvent, Data: data})
	return err
}

func changesSlot(event store.Event, slot string) bool {
	if event.Name != TimerEvent {
		return false
	}
	change, err := DecodeTimerChange(event.Data)
	return err == nil && change.Slot == slot
}
