package aggregate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// TimerEvent is the stored name of the events that hold a [TimerChange].
//
// A timer is stored in its aggregate's log, like the rest of its state. So when the owner decides a firing, it
// knows whether that setting is still live. The firing's own record uses up the setting, whatever its outcome.
const TimerEvent = "wow.timer"

const (
	timerRequest = message.SagaPrefix + "timer/" // then the version that set it, "/" and the slot
	maxTimerKey  = 128
)

// TimerChange sets or cancels a timer.
type TimerChange struct {
	// Slot is the timer's first name and, after a "/", its key if it has one.
	Slot string `json:"slot"`
	// Replaces is the setting that was live before, if any.
	Replaces *TimerSetting `json:"replaces,omitzero"`

	// Timer is the stored name of the body's type. It is empty for a cancellation.
	Timer string         `json:"timer,omitzero"`
	Due   int64          `json:"due,omitzero"`
	Body  jsontext.Value `json:"body,omitzero"`

	// Every is set if the timer recurs. Rejected is then the code of the rejection that the firing before has met, if any.
	Every    *model.Schedule `json:"every,omitzero"`
	Rejected string          `json:"rejected,omitzero"`
}

// TimerSetting is when a timer is due, in Unix milliseconds, and which version set it.
type TimerSetting struct {
	Due     int64 `json:"due"`
	Version int64 `json:"version"`
}

// DecodeTimerChange reads the data of a [TimerEvent].
func DecodeTimerChange(data []byte) (change TimerChange, err error) {
	if err = strictjson.Unmarshal(data, &change); err != nil {
		err = fmt.Errorf("stored timer: %w", err)
	}
	return change, err
}

// emptyFiring is the command that uses up a setting which is retired or skipped.
const emptyFiring = model.TimerCommand + "wow.dropped"

var doNothing = &model.Decider{
	Decode: func([]byte, any) (any, error) { return nil, nil },
	Decide: func(_, _ any) ([]model.Event, error) { return nil, nil },
}

// Firing returns the command that fires the setting which a commit made. It is nil if the timer is
// retired, and its aggregate gone from this build. The error wraps [declarations.ErrOutdated].
func (c *TimerChange) Firing(commit *store.Record, b *declarations.Binding) (_ *message.Command, err error) {
	kind := commit.Ref.Kind
	cmd := &message.Command{
		Ref: commit.Ref, Name: emptyFiring, Body: []byte("{}"), Due: c.Due,
		RequestID: timerRequest + strconv.FormatInt(commit.Version, 10) + "/" + c.Slot,
	}
	switch {
	case !b.IsRetired(deploy.Timer, kind.String()+"."+c.Timer):
		cmd.Name = model.TimerCommand + c.Timer
		cmd.Body, err = b.Trim(deploy.Timer, kind, c.Timer, c.Body)
		if c.Every != nil {
			cmd.Recurrence = &message.Recurrence{Every: *c.Every, Timer: c.Timer, Body: c.Body}
		}
	case !b.Serves(kind):
		return nil, nil
	}
	return cmd, err
}

// SkipFiring makes a firing do nothing but use up its setting and, if the timer recurs, set the next.
func SkipFiring(firing *message.Command) { firing.Name, firing.Body = emptyFiring, []byte("{}") }

func isFiring(command string) bool { return strings.HasPrefix(command, model.TimerCommand) }

func parseFiring(requestID string) (version, slot string) {
	version, slot, _ = strings.Cut(strings.TrimPrefix(requestID, timerRequest), "/")
	return version, slot
}

// isLive reports whether the setting that a firing is for is still the timer's.
func (a *Instance) isLive(requestID string) bool {
	version, slot := parseFiring(requestID)
	setting, set := a.timers[slot]
	return set && strconv.FormatInt(setting.Version, 10) == version
}

// isStale reports whether a firing's setting was cancelled, replaced or lost. After a failover
// another setting may have the version of one that was lost, and then their times tell them apart.
func (a *Instance) isStale(firing *message.Command) bool {
	_, slot := parseFiring(firing.RequestID)
	return a.isDeleted() || !a.isLive(firing.RequestID) || a.timers[slot].Due != firing.Due
}

func (a *Instance) changeTimer(data []byte) error {
	change, err := DecodeTimerChange(data)
	delete(a.timers, change.Slot)
	if change.Timer != "" {
		a.setTimer(change.Slot, TimerSetting{change.Due, a.version + 1})
	}
	return err
}

func (a *Instance) setTimer(slot string, setting TimerSetting) {
	if a.timers == nil {
		a.timers = map[string]TimerSetting{}
	}
	a.timers[slot] = setting
}

// lastChanges drops each change to a timer that a later one of the same command replaces.
func lastChanges(events domain.Events) domain.Events {
	if !slices.ContainsFunc(events, func(event model.Event) bool { return event.Timer != nil }) {
		return events
	}
	var kept domain.Events
	changed := map[[2]string]bool{}
	for _, event := range slices.Backward(events) {
		if event.Timer != nil {
			slot := [2]string{event.Type.FirstName, event.Timer.Key}
			if changed[slot] {
				continue
			}
			changed[slot] = true
		}
		kept = append(kept, event)
	}
	slices.Reverse(kept)
	return kept
}

// encodeTimer returns the stored form of a change to a timer, or nil if it makes no difference.
func (a *Instance) encodeTimer(event model.Event, now time.Time) ([]byte, error) {
	when := event.Timer
	declared, found := a.declared.timers[event.Type.Stored]
	if !found || event.Kind != a.declared.name || declared.Type != event.Type.Type {
		return nil, publicError{domain.ErrUndeclaredEvent.Withf("%s has no OnTimer for %s.%s", a.declared.name, event.Kind, event.Type.Stored)}
	}
	change := TimerChange{Slot: declared.FirstName}
	if when.Key != "" {
		if domain.CheckID(when.Key) != nil || len(when.Key) > maxTimerKey {
			return nil, publicError{domain.ErrFailed.Withf("a key of the timer %s is no id of at most %d bytes", declared.Name, maxTimerKey)}
		}
		change.Slot += "/" + when.Key
	}
	if setting, set := a.timers[change.Slot]; set {
		change.Replaces = &setting
	} else if event.Value == nil {
		return nil, nil
	}
	if event.Value != nil {
		var err error
		if change.Body, err = encodeFiring(declared.Lineage, event.Value); err != nil {
			return nil, publicError{domain.ErrFailed.Withf("the body of the timer %s: %v", declared.Name, err)}
		}
		change.Timer, change.Due = declared.written, dueOf(when, now)
		if change.Every = when.Every; when.Every != nil {
			if change.Due, err = nextDue(*when.Every, now); err != nil {
				return nil, publicError{domain.ErrFailed.Withf("the timer %s needs a schedule from NewSchedule", declared.Name)}
			}
		}
	}
	return strictjson.Marshal(&change)
}

// encodeFiring encodes a timer's body. It applies the limits of a command's body now, so that the firing cannot
// fail on them later.
func encodeFiring(timer *model.Lineage, value any) ([]byte, error) {
	body, err := timer.EncodeBody(value)
	if err == nil && len(body) > message.MaxBody {
		err = fmt.Errorf("larger than %d bytes", message.MaxBody)
	}
	if err == nil {
		err = strictjson.CheckBody(body)
	}
	return body, err
}

// lastDue is the last millisecond that RFC 3339 can write. A timer that is set for later is due then.
var lastDue = time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC)

// DueTime returns a stored due time, in a form that can be shown. Format 1 has some beyond [lastDue].
func DueTime(due int64) time.Time { return time.UnixMilli(min(due, lastDue.UnixMilli())).UTC() }

// dueOf rounds up, so that no timer fires early.
func dueOf(when *model.Timer, now time.Time) int64 {
	due := when.At
	if due.IsZero() {
		due = now.Add(when.After)
	}
	switch {
	case due.Before(now):
		return now.UnixMilli()
	case due.After(lastDue):
		return lastDue.UnixMilli()
	}
	return due.Add(time.Millisecond - 1).UnixMilli()
}
