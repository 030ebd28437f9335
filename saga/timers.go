package saga

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// Timers are a subscription whose commits are handled later. As it reads the
// log, it keeps a cell for each live setting, in the order in which they are due,
// and saves these with its checkpoint. A cell that is due goes to its
// aggregate's track like any commit, and so is retried and parked in the same
// way. The cells are only an index: whether a setting fires is up to the owner.

const (
	timersContext = "wow"
	// maxFiring bounds the due timers of one session that are being handled, and
	// firingsInFlight their commands on a node, which leaves room for all others.
	maxFiring, firingsInFlight = 64, 256
)

// dueTimer is the value of a timer's cell: what firing needs of the commit that set it.
type dueTimer struct {
	Due       int64          `json:"due"`
	Ref       domain.Ref     `json:"ref"`
	Position  uint64         `json:"position"`
	Version   int64          `json:"version"`
	CommandID string         `json:"commandId"`
	Origin    jsontext.Value `json:"origin,omitzero"`
	Change    jsontext.Value `json:"change"`
}

// commit stands in for the one that set the timer. In this subscription, a
// commit's time is the instant up to which its settings are due.
func (d *dueTimer) commit() *store.Record {
	return &store.Record{
		Head: store.Head{Position: d.Position}, Ref: d.Ref, Version: d.Version, Time: d.Due, CommandID: d.CommandID, Origin: d.Origin,
		Events: []store.Event{{Name: partition.TimerEvent, Data: d.Change}},
	}
}

func (e *Engine) addTimers() {
	own := newTarget(e, timersContext, true, min(firingsInFlight, e.config.CallsInFlight))
	e.targets[timersContext] = own
	e.consumers = append(e.consumers, &consumer{
		subscription: &subscription{context: timersContext, name: "timers"}, deferred: true,
		attempt: func(ctx context.Context, commit *store.Record, _ generations) error { return fire(ctx, own, commit) },
	})
}

// fire fires the settings of a commit that are due. A rejection is an outcome too.
func fire(ctx context.Context, own *target, commit *store.Record) error {
	origin, err := partition.DecodeOrigin(commit.Origin)
	if err != nil {
		return Unrecoverable(err)
	}
	for change, err := range timerChanges(commit) {
		if err != nil {
			return Unrecoverable(err)
		}
		if change.Timer == "" || change.Due > commit.Time {
			continue // a whole commit, which a resume has read, may set others for later
		}
		cmd := change.Firing(commit)
		cmd.Origin = new(causedBy(commit, &origin))
		if err := own.call(ctx, nil, cmd).Err; err != nil && !err.Decided() {
			contract := &domain.Contract{Kind: domain.Kind{Context: timersContext, Name: "timer"}, Name: change.Slot}
			return &callError{request: domain.Request{Contract: contract}, target: commit.Ref, err: err, local: true}
		}
	}
	return nil
}

func timerChanges(commit *store.Record) func(yield func(*timerChange, error) bool) {
	return func(yield func(*timerChange, error) bool) {
		for _, event := range commit.Events {
			if event.Name != partition.TimerEvent {
				continue
			}
			change, err := partition.DecodeTimerChange(event.Data)
			if !yield(&timerChange{change, event.Data}, err) {
				return
			}
		}
	}
}

type timerChange struct {
	partition.TimerChange
	stored []byte
}

func (s *session) timersKey() string { return fmt.Sprintf("timer/%04d/", s.partition) }

// index brings the cells up to date with a commit.
func (s *session) index(commit *store.Record) {
	key := func(slot string, setting partition.TimerSetting) string {
		return fmt.Sprintf("%s%020d/%s@%d/%s", s.timersKey(), setting.Due, commit.Ref, setting.Version, slot)
	}
	for change, err := range timerChanges(commit) {
		if err != nil {
			// Its firing fails for the same reason, and parks the aggregate.
			change.TimerChange = partition.TimerChange{Timer: "unreadable"}
		}
		if change.Replaces != nil {
			s.changed[key(change.Slot, *change.Replaces)] = nil
		}
		if change.Timer == "" {
			continue
		}
		s.changed[key(change.Slot, partition.TimerSetting{Due: change.Due, Version: commit.Version})] = &dueTimer{
			change.Due, commit.Ref, commit.Head.Position, commit.Version, commit.CommandID, commit.Origin, change.stored,
		}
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
	if s.readDueAgain = s.readingDue; s.readingDue {
		return
	}
	s.readingDue = true
	var cells []store.Cell
	prefix, limit := s.timersKey(), maxFiring+len(s.firing)
	s.useStore(func(ctx context.Context, in store.Store) (err error) {
		cells, err = in.Cells(ctx, prefix, "", limit)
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
	case p != nil && p.Resuming: // it waits for that to end, which brings a save
	case p != nil:
		s.hold(p, timer.commit(), nil)
		s.finish(queued{timer: cell.Key})
	case len(s.firing) >= maxFiring:
		return false
	default:
		s.firing[cell.Key] = true
		s.enqueue(queued{commit: timer.commit(), timer: cell.Key})
	}
	return true
}
