package subscription

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

func timersKey(partition int) string { return fmt.Sprintf("timer/%04d/", partition) }

// index brings the cells up to date with a commit.
func (s *session) index(commit *store.Record) {
	key := func(slot string, setting partition.TimerSetting) string {
		return fmt.Sprintf("%s%020d/%s@%d/%s", timersKey(s.partition), setting.Due, commit.Ref, setting.Version, slot)
	}
	for i, event := range commit.Events {
		if event.Name != partition.TimerEvent {
			continue
		}
		change, err := partition.DecodeTimerChange(event.Data)
		if err != nil {
			// Its firing fails for the same reason, and parks the aggregate.
			change = partition.TimerChange{Timer: "unreadable"}
		}
		if change.Replaces != nil {
			s.changed[key(change.Slot, *change.Replaces)] = nil
		}
		if change.Timer == "" {
			continue
		}
		s.changed[key(change.Slot, partition.TimerSetting{Due: change.Due, Version: commit.Version})] = newDueTimer(commit, i, change.Due)
		if len(s.changed) >= cellPage {
			s.saveNow()
		} else if due := time.UnixMilli(change.Due); time.Until(due) < s.policy.SaveInterval {
			s.saveAlarm.RingBy(time.Now().Add(time.Until(due) / 2)) // it fires only from its cell
		}
	}
}

// readDue reads the first cells, gives those that are due to their tracks, and
// sets the alarm for the next. It follows each save, so all changes reach it.
func (s *session) readDue() {
	if !s.consumer.deferred || s.windingDown || s.saving {
		return
	}
	s.readDueAgain = s.readingDue
	if s.readingDue {
		return
	}
	s.readingDue = true
	var cells []store.Cell
	prefix, limit := timersKey(s.partition), maxFiring+len(s.firing)
	s.useStore(func(ctx context.Context, in store.Store) (err error) {
		cells, err = listCells(ctx, in, prefix, "", limit)
		return err
	}, func() {
		s.readingDue = false
		for _, cell := range cells {
			if !s.takeDue(cell) {
				break
			}
		}
		if s.readDueAgain {
			s.readDue()
		}
	})
}

// takeDue reports whether the cells after this one are worth a look.
func (s *session) takeDue(cell store.Cell) bool {
	var timer dueTimer
	if err := json.Unmarshal(cell.Value, &timer); err != nil {
		s.logger.Error("a timer's cell is unreadable", "cell", cell.Key, "error", err)
		return true
	}
	if due := time.UnixMilli(timer.Due); time.Now().Before(due) {
		s.dueAlarm.RingBy(due)
		return false
	}
	_, ended := s.changed[cell.Key]
	switch p := s.parked[timer.Ref]; {
	case ended || s.firing[cell.Key]:
	case p != nil:
		s.hold(p, timer.queued(cell.Key), nil)
		s.finish(queued{cell: cell.Key})
	case len(s.firing) >= maxFiring:
		return false
	default:
		s.firing[cell.Key] = true
		s.enqueue(timer.queued(cell.Key))
	}
	return true
}
