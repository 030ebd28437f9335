package progress

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/store"
)

// The edits in this file take a subject's values out of the cells of subscriptions. A handler's error
// may quote any of them, so its text goes as a whole, and only its code stays.

// ErasedReason takes the place of such a text.
const ErasedReason = "erased"

const endingSpace, skipSpace = "ending/", "skip/"

func (s Subject) within(space string) string { return space + s.Key() + "/" }

// Leftovers returns the edits of the cells that handling the subject's commits before a position has left, which
// are those of all its commits for a tenant. Stopped are the subscriptions that do not run, and so may still have it parked.
func (s Subject) Leftovers(position uint64, version int64, stopped []Name, partitions int) []Edit {
	if s.IsTenant() {
		edits := []Edit{{Prefix: s.within(endingSpace), Change: remove}, {Prefix: s.within(skipSpace), Change: remove}}
		for _, name := range stopped {
			edits = append(edits, Edit{Prefix: string(name.Parked()), Change: maskParking(func(c *Cursor) bool { return s.Has(c.Ref) })})
		}
		return edits
	}
	ref := domain.Ref(s)
	edits := []Edit{
		{Prefix: s.within(endingSpace), Change: maskEnding(func(*Call) bool { return true })},
		{Prefix: s.within(skipSpace), Change: changeTo(func(skip *storedSkip) bool { return skip.Version <= version && maskText(&skip.Reason) })},
	}
	for _, name := range stopped {
		edits = append(edits, Edit{
			Prefix: name.Parked().Key(store.PartitionOf(ref, partitions), ref),
			Change: maskParking(func(c *Cursor) bool { return c.Ref == ref && c.holdsBefore(position+1) }),
		})
	}
	return edits
}

// Quotes returns the edits of another aggregate's cells, whose sagas have read the subject, or have had a reply or a rejection from it.
func (s Subject) Quotes(other domain.Ref, sagas []Name, partitions int) []Edit {
	of := Subject(other)
	edits := []Edit{
		{Prefix: of.within(endingSpace), Change: maskEnding(func(call *Call) bool {
			return call.Ref.Tenant == s.Tenant && (s.IsTenant() || call.Ref.ID == s.ID) // its kind may have a later name
		})},
		{Prefix: of.within(skipSpace), Change: changeTo(func(skip *storedSkip) bool { return maskText(&skip.Reason) })},
		{Prefix: of.within(journalSpace), Change: changeTo(func(e *storedEntry) bool { return e.GaveUp != nil && e.GaveUp.mask() })},
	}
	for _, name := range sagas {
		edits = append(edits, Edit{
			Prefix: name.Parked().Key(store.PartitionOf(other, partitions), other),
			Change: maskParking(func(c *Cursor) bool { return c.Ref == other }),
		})
	}
	return edits
}

// TimerEdits returns the edits of the cells of the timers that a record sets. They mask them, or remove them if it is deleted.
func TimerEdits(record *store.Record, partition int, marks *declarations.Marks, deleted bool) (edits []Edit) {
	change := remove
	if !deleted {
		change = func(cell store.Cell) []byte { return maskTimer(cell, marks) }
	}
	for _, event := range record.Events {
		if event.Name != aggregate.TimerEvent {
			continue
		}
		if set, err := aggregate.DecodeTimerChange(event.Data); err == nil && set.Timer != "" {
			key := TimerKey(partition, record.Ref, set.Slot, aggregate.TimerSetting{Due: set.Due, Version: record.Version})
			edits = append(edits, Edit{Prefix: key, Change: change})
		}
	}
	return edits
}

func maskTimer(cell store.Cell, marks *declarations.Marks) []byte {
	timer, unreadable := DecodeTimer(cell)
	change, badChange := aggregate.MaskTimer(timer.Change, marks)
	origin, badOrigin := aggregate.EraseOrigin(timer.Origin, false)
	if unreadable != nil || badChange != nil || badOrigin != nil { // it could never fire
		return nil
	}
	timer.Change, timer.Origin = change, origin
	return timer.Encode()
}

func maskParking(picks func(*Cursor) bool) func(store.Cell) []byte {
	return func(cell store.Cell) []byte {
		cursor, err := DecodeCursor(cell)
		if err != nil || cursor.Parking == nil || !picks(&cursor) || !maskText(&cursor.Parking.Reason) {
			return cell.Value // even if it is unreadable, since it stands for work that is not done
		}
		return encode(&cursor)
	}
}

func maskEnding(picks func(*Call) bool) func(store.Cell) []byte {
	return func(cell store.Cell) []byte {
		var ending Ending
		if strictjson.UnmarshalKnown(cell.Value, &ending) != nil {
			return nil
		}
		maskRejection(&ending.Rejection)
		for i := range ending.Calls {
			if call := &ending.Calls[i]; picks(call) {
				maskRejection(&call.Rejection)
			}
		}
		value, _ := strictjson.Marshal(&ending) // it was decoded
		return value
	}
}

func (c *Cause) mask() (changed bool) {
	maskRejection(&c.Rejection)
	return maskText(&c.Reason) // no failure's text is empty
}

func maskRejection(rejection **domain.Error) {
	if *rejection != nil {
		*rejection = aggregate.EraseRejection(*rejection)
	}
}

func maskText(text *string) (changed bool) {
	if changed = *text != "" && *text != ErasedReason; changed {
		*text = ErasedReason
	}
	return changed
}
