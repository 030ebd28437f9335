package aggregate

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Nothing says which parts of a state came from personal fields. So an instance is never erased in place: it is dropped at
// an erasure, and its history is folded again. An instance knows from its first record on which erasure it is folded for.

// erased is the latest erasure of an instance's aggregate, and the marks that its records were masked with.
type erased struct {
	Erasure
	marks *declarations.Marks
}

var (
	errErased   = errors.New("it has been erased since it was loaded")
	errNewMarks = errors.New("it was masked with other marks")
)

// eraser decides [domain.Forget] and [domain.Delete], as far as a decider does: see [Instance.erase].
var eraser = &model.Decider{
	Decode: func(data []byte, _ any) (any, error) { return nil, strictjson.Unmarshal(data, new(domain.Empty)) },
	Digest: func(any) uint64 { return 0 },
}

// Marks returns the personal fields of the type, as far as the node has read the store's declarations.
func (t *Type) Marks() *declarations.Marks { return t.catalog.Binding().Marks(t.stored) }

// foldFor must come before an instance's first record.
func (a *Instance) foldFor(e Erasure) {
	if e.Version > 0 {
		a.erased = &erased{e, a.declared.Marks()}
	}
}

// Erasure returns the latest of the instance's aggregate.
func (a *Instance) Erasure() Erasure {
	if a.erased == nil {
		return Erasure{}
	}
	return a.erased.Erasure
}

func (a *Instance) isDeleted() bool { return a.erased != nil && a.erased.Deleted }

// HasOldMarks reports whether a field was marked since the forgotten instance was loaded. It must then be loaded again.
func (a *Instance) HasOldMarks() bool {
	return a.erased != nil && a.erased.marks.ID != a.declared.Marks().ID
}

// admit returns a commit as it is to be folded. It fails for an erasure that the instance is not folded for.
func (a *Instance) admit(commit *store.Record) (*store.Record, error) {
	// A load that stops short of a deletion, as on a node that is behind the log, can meet its tombstones.
	if commit.Events[0].Name == model.ErasedEvent || a.isDeleted() {
		if !a.isDeleted() {
			a.foldFor(Erasure{Version: max(commit.Version+1, a.Erasure().Version), Deleted: true})
		}
		tombstone, err := a.erased.Erase(commit, nil)
		return &tombstone, err
	}
	if erasure, is := ErasureOf(commit); is && erasure.Version > a.Erasure().Version {
		return nil, errErased
	}
	return a.masked(commit)
}

// masked returns a record of the instance's aggregate as it may be used: itself, or else a copy.
func (a *Instance) masked(record *store.Record) (*store.Record, error) {
	if a.erased == nil || !a.erased.Covers(record) {
		return record, nil
	}
	masked, err := a.erased.Erase(record, a.erased.marks)
	return &masked, err
}

// maskedFiring returns a firing without the personal values of a setting that was made before the aggregate was forgotten.
// The index of timers may still have them. A stale firing is left alone, since nothing is made of its body.
func (a *Instance) maskedFiring(cmd *message.Command) (_ *message.Command, err error) {
	if !isFiring(cmd.Name) || a.isStale(cmd) {
		return cmd, nil
	}
	if _, slot := parseFiring(cmd.RequestID); a.timers[slot].Version > a.erased.Version {
		return cmd, nil
	}
	masked := *cmd
	if masked.Origin = withoutFacts(cmd.Origin); cmd.Name != emptyFiring {
		masked.Body, err = a.erased.marks.Mask(deploy.Timer, strings.TrimPrefix(cmd.Name, model.TimerCommand), cmd.Body)
	}
	if cmd.Recurrence != nil && err == nil {
		masked.Recurrence = new(*cmd.Recurrence)
		masked.Recurrence.Body, err = a.erased.marks.Mask(deploy.Timer, cmd.Recurrence.Timer, cmd.Recurrence.Body)
	}
	return &masked, err
}

func withoutFacts(origin *domain.Origin) *domain.Origin {
	if origin != nil {
		origin = new(*origin)
		origin.Facts, origin.Trace.Baggage = nil, ""
	}
	return origin
}

// erase decides a command that forgets or deletes. Its commit spoils the instance.
func (a *Instance) erase(d *Decision) (err error) {
	cmd := d.Command
	if d.origin, err = EraseOrigin(d.origin, false); err != nil {
		return err
	}
	event, exists := model.ForgottenEvent, a.version > 0
	if cmd.Name == model.DeleteCommand { // rejections may hold personal values too, and belong to no owner
		event, exists = model.DeletedEvent, exists || cmd.Owner() == "" && a.requests.mayHoldAny()
	}
	switch {
	case !exists || a.hiddenFrom(cmd):
		err = d.reject(errNotFound(cmd.Ref))
	case a.isDeleted():
	case cmd.Expected != nil && *cmd.Expected != a.version:
		err = d.reject(errVersionMismatch(*cmd.Expected, a.version))
	case a.unverified && !a.Verify(): // the decisions before it must be made again first
		d.Spoiled = true
	default:
		d.events, d.Spoiled = []store.Event{{Name: event, Data: []byte(emptyBody)}}, true
		if a.version++; event == model.DeletedEvent {
			err = a.cancelTimers(d)
		}
	}
	if err == nil && (len(d.events) > 0 || !cmd.Anonymous) {
		a.noteRequest(cmd.Name, cmd.RequestID)
		d.Condition = OnRecord
	}
	return err
}

// cancelTimers takes the live settings out of the index of timers. Any that do not fit the commit are stale when they are due.
func (a *Instance) cancelTimers(d *Decision) error {
	size := 0
	for _, slot := range slices.Sorted(maps.Keys(a.timers)) {
		data, err := strictjson.Marshal(&TimerChange{Slot: slot, Replaces: new(a.timers[slot])})
		if size += len(TimerEvent) + len(data); err != nil || size > maxCommit || len(d.events) == maxEvents {
			return err
		}
		d.events = append(d.events, store.Event{Name: TimerEvent, Data: data})
	}
	return nil
}

// keepAsTombstone erases the record of a command that has met a deleted aggregate, since no later erasure will.
func (d *Decision) keepAsTombstone() (err error) {
	d.digest, d.erased = 0, true
	d.origin, err = EraseOrigin(d.origin, true)
	return err
}
