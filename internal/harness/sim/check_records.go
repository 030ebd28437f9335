package sim

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// checkRecord runs for each record that is stored, and gives its command the fold after it.
func (w *World) checkRecord(record *store.Record) {
	c, before := w.history.commands[record.CommandID], w.db.foldOf(record.Ref)
	after, due := before.decide(c)
	switch stored := verdictIn(record); {
	case c.record != nil:
		w.violate("%s is stored twice", c)
	case w.db.requests[requestKey{record.Ref, record.RequestID}] != nil:
		w.violate("the request %s to %s has a second record", record.RequestID, label(record.Ref))
	case c.outcome != nil && ranNowhere(c.outcome.Err):
		w.violate("%s is stored, though it was answered %v", c, c.outcome.Err)
	case c.runsOn == nil:
		w.violate("%s is stored, though its owner has said that it never would be", c)
	case record.Time > c.decideBy.UnixMilli():
		w.violate("%s was decided after its deadline", c)
	case record.Version != before.verdict.version+int64(min(len(record.Events), 1)):
		w.violate("%s is stored as %s with %d events, after version %d", c, nameOf(record), len(record.Events), before.verdict.version)
	case record.Ref != c.Ref || record.Command != c.Name || record.RequestID != c.RequestID || record.Erased != before.deleted || !record.Erased && record.Digest != digestOf(c):
		w.violate("the record of %s is that of another command", c)
	case after == before:
		w.violate("%s is stored as %s, where the model gives %s and no record", c, stored, due)
	case stored != due:
		w.violate("%s is stored as %s, where the model gives %s", c, stored, due)
	case !slices.EqualFunc(after.events, record.Events, func(event model.Event, stored store.Event) bool { return isStoredAs(event, stored, record, before) }):
		w.violate("%s has the events %s, which the model does not give", nameOf(record), record.Events)
	case record.Snapshot != nil:
		c.runsOn.checkSnapshot(record, after)
	}
	for earlier := range before.records {
		if other := earlier.command; other.runsOn == c.runsOn && other.admittedAt > c.admittedAt && c.runsOn != nil && !c.runsOn.replaced {
			w.violate("%s is stored after %s, which %s admitted later", c, other.ID, c.runsOn.name)
		}
	}
	c.record, c.fold, c.storedAt, c.owedToMail = record, after, w.tick(), w.owedToMail(record)
}

func digestOf(c *command) uint64 {
	_, digest, _ := c.declared().Decode(&c.Command)
	return digest
}

func isStoredAs(event model.Event, stored store.Event, record *store.Record, before *fold) bool {
	if event.Timer == nil {
		value, err := event.Type.Read(stored.Name, stored.Data, nil)
		return firstName(stored) == event.Type.FirstName && err == nil && reflect.DeepEqual(value, event.Value)
	}
	change, err := aggregate.DecodeTimerChange(stored.Data)
	var replaces int64
	if change.Replaces != nil {
		replaces = change.Replaces.Version
	}
	if err != nil || stored.Name != aggregate.TimerEvent || change.Slot != slotOf(event) || replaces != before.timers[change.Slot].version {
		return false
	}
	if event.Value == nil {
		return change.Timer == ""
	}
	roundedUpBy := time.Duration(change.Due-record.Time)*time.Millisecond - event.Timer.After
	return change.Timer == event.Type.Stored && (roundedUpBy == 0 || roundedUpBy == time.Millisecond)
}

// checkSnapshot loads a record's snapshot as an owner would, and compares that with a replay.
func (p *process) checkSnapshot(record *store.Record, replayed *fold) {
	w := p.World
	handler, _ := p.catalog.Handler(record.Ref.Kind, "")
	loader := handler.Type.Load(record.Ref, 0, &aggregate.Options{FilterBytes: DefaultSetup().Limits.FilterBytes})
	must(loader.Fold(&store.History{Snapshot: record.Snapshot.Data, SnapshotAt: record.Head.Position}, unwatched{}))
	read, loaded := &command{Command: message.Command{Ref: record.Ref}, build: p.build}, &loader.Instance
	_, due := replayed.decide(read)
	if got := verdictOf(new(loaded.Read(&read.Command))); got != due || loader.BadSnapshot != nil {
		w.violate("the snapshot of %s has %s, where a replay gives %s", nameOf(record), got, due)
	}
	if !maps.EqualFunc(loaded.Timers(), replayed.timers, func(s aggregate.TimerSetting, live liveTimer) bool { return s.Version == live.version }) {
		w.violate("the snapshot of %s has the timers %v, where a replay gives %v", nameOf(record), loaded.Timers(), replayed.timers)
	}
	for earlier := range replayed.records {
		if !loaded.MayHaveDecided(earlier.command.RequestID) {
			w.violate("the snapshot of %s lacks the request id %s", nameOf(record), earlier.command.RequestID)
		}
	}
}

// unwatched implements [aggregate.Watch] for the checks' own calls into users' code.
type unwatched struct{}

func (unwatched) Enter(aggregate.Call) error { return nil }
func (unwatched) Leave()                     {}
