package aggregate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

const (
	// Overhead estimates the bytes that an instance and its cache entry take, besides its state and its filter.
	Overhead = 512
	// timerOverhead does the same for each timer.
	timerOverhead = 64
	// minRemeasure is how many bytes of events may be applied without measuring the state again.
	minRemeasure = 4 << 10
)

// Options are what the instances of one node share.
type Options struct {
	// SnapshotInterval is the least number of records between two snapshots.
	SnapshotInterval int
	// FilterBytes bounds an instance's filter of request ids, and FilterSeed must be unknown to clients.
	FilterBytes int
	FilterSeed  uint64
	StateCheck  StateCheck
}

// StateCheck says how often a state is compared with the copy that decide functions get.
type StateCheck uint8

// These are troupe.CheckEachFlush and its siblings.
const (
	CheckEachFlush StateCheck = iota
	CheckEachCommand
	CheckNever
)

// Instance is an aggregate in memory: the fold of its records. The zero value is one that is not loaded.
//
// Deciding and loading both change it through [Instance.commit], so live state equals replayed state.
//
// A decide function gets a shallow copy of the state, and could change its maps, slices and pointers.
// So such a state is kept twice, and each event is applied to both. Decide functions see only the
// working copy, and reads and snapshots only the other. [Instance.Verify] compares the two.
type Instance struct {
	declared *Type
	state    any
	working  any // the same as state, unless it is kept twice
	// unverified says that an outcome rests on the two being equal, and that they have not been compared since.
	unverified bool
	version    int64
	erased     *erased // nil unless the aggregate was forgotten or deleted

	owner                   string
	firstTime, lastTime     int64
	firstOrigin, lastOrigin []byte

	requests requestFilter
	timers   map[string]TimerSetting // the live ones, by slot
	unsaved  int                     // records since the last snapshot
	// measured is the size of the state's JSON when that was last made, and growth what may have been added since.
	measured, growth int
}

// New returns an instance with no record.
func (t *Type) New(options *Options) Instance {
	a := Instance{declared: t, state: t.State.New(), requests: newRequestFilter(options.FilterBytes, options.FilterSeed)}
	if a.working = a.state; !t.State.Plain() && options.StateCheck != CheckNever {
		a.working = t.State.New()
	}
	return a
}

// Loaded is false for the zero value.
func (a *Instance) Loaded() bool { return a.declared != nil }

// Version is the number of its commits.
func (a *Instance) Version() int64 { return a.version }

// Timers returns the live settings, by slot.
func (a *Instance) Timers() map[string]TimerSetting { return a.timers }

// Unverified reports whether [Instance.Verify] must pass before the latest outcomes may leave.
func (a *Instance) Unverified() bool { return a.unverified }

func (a *Instance) keptTwice() bool { return a.working != a.state }

// Verify reports whether the working copy still equals the state. It may run users' code.
func (a *Instance) Verify() (equal bool) {
	if !a.keptTwice() {
		return true
	}
	_ = panics.Catch(func() error { // then they count as different
		var size int
		equal, size = a.declared.State.Compare(a.state, a.working)
		a.growth = max(a.growth, size-a.measured) // a small event can make a large state
		return nil
	})
	a.unverified = a.unverified && !equal
	return equal
}

// Fold adds a record that was read from the store. After an error the instance must be dropped.
func (a *Instance) Fold(record *store.Record, watch Watch) error {
	a.noteRequest(record.Command, record.RequestID)
	if len(record.Events) == 0 {
		return nil
	}
	if record.Version != a.version+1 {
		return fmt.Errorf("version %d follows %d", record.Version, a.version)
	}
	record, err := a.admit(record)
	if err != nil {
		return err
	}
	call := Call{Ref: record.Ref, Version: record.Version, Event: record.Events[0].Name}
	if err := watch.Enter(call); err != nil {
		return fmt.Errorf("%s %w", call, err)
	}
	err = panics.Catch(func() error { return a.commit(record.Time, record.Origin, record.Events, nil) })
	watch.Leave()
	return err
}

// noteRequest does what every record does, with events or without. It comes before
// [Instance.commit], which may set anew the timer that a firing uses up.
func (a *Instance) noteRequest(command, requestID string) {
	a.requests.add(requestID)
	a.unsaved++
	if isFiring(command) && a.isLive(requestID) {
		_, slot := parseFiring(requestID)
		delete(a.timers, slot)
	}
}

// commit applies the events of the next version. Sources, if any, are the values that
// they were encoded from, without the changes to timers.
func (a *Instance) commit(at int64, origin []byte, events []store.Event, sources []any) error {
	for _, event := range events {
		var source any
		if len(sources) > 0 && event.Name != TimerEvent {
			source, sources = sources[0], sources[1:]
		}
		if err := a.apply(event, source); err != nil {
			return err
		}
	}
	a.version++
	a.lastTime, a.lastOrigin = at, append(a.lastOrigin[:0], origin...)
	if a.version == 1 {
		a.firstTime, a.firstOrigin = at, append([]byte(nil), origin...)
		owner, err := message.AggregateOwner(origin)
		if err != nil {
			return err
		}
		a.owner = owner
	}
	// Measuring only when the state may have doubled keeps the cost for each event constant.
	if a.growth > max(a.measured, minRemeasure) {
		a.Measure()
	}
	return nil
}

func (a *Instance) apply(event store.Event, source any) error {
	if event.Name == TimerEvent {
		return a.changeTimer(event.Data)
	}
	if a.declared.stateless {
		return nil
	}
	applier := a.declared.Appliers[event.Name]
	if applier == nil {
		return a.declared.passOver(event.Name)
	}
	value, err := a.declared.read(applier, event.Name, event.Data, source)
	again := value
	if err == nil && a.keptTwice() && !applier.Plain() { // a state may keep what its event points to
		again, err = a.declared.read(applier, event.Name, event.Data, nil)
	}
	if err != nil {
		return fmt.Errorf("event %q of version %d: %w", event.Name, a.version+1, err)
	}
	if applier.Apply(a.state, value); a.keptTwice() {
		applier.Apply(a.working, again)
	}
	a.growth += len(event.Data)
	return nil
}

// Measure finds out the state's true size. It runs users' code.
func (a *Instance) Measure() {
	a.growth = 0
	_ = panics.Catch(func() error { // a state that cannot be encoded fails its reads, not its commands
		encoded, err := strictjson.MarshalState(a.state)
		a.measured = len(encoded)
		return err
	})
}

// MayBeSmaller reports whether much of [Instance.Size] is a guess: that the state has
// grown by the size of all events since it was measured.
func (a *Instance) MayBeSmaller() bool { return a.growth > max(a.measured/8, minRemeasure) }

// Size estimates the instance's memory. It is rounded, so that most events leave it as it is.
// It leaves out the working copy, so that the state check does not decide which aggregates fit the cache.
func (a *Instance) Size() int {
	state := a.measured + a.growth&^(Overhead-1)
	return Overhead + state + len(a.timers)*timerOverhead + (len(a.firstOrigin)+len(a.lastOrigin))&^(Overhead-1) + a.requests.size()
}

// Read answers a read. It runs users' code.
func (a *Instance) Read(read *message.Command) message.Outcome {
	if a.version == 0 || a.hiddenFrom(read) {
		return message.Outcome{Err: errNotFound(read.Ref)}
	}
	if a.isDeleted() {
		return message.Outcome{Err: errDeleted(domain.ErrNotFound, read.Ref)}
	}
	outcome := message.Outcome{State: &message.State{}}
	err := panics.Catch(func() (err error) {
		outcome.State.Value, err = strictjson.MarshalState(a.state)
		return err
	})
	first, badFirst := message.DecodeOrigin(a.firstOrigin)
	last, badLast := message.DecodeOrigin(a.lastOrigin)
	if err = cmp.Or(err, badFirst, badLast); err != nil {
		return message.Outcome{Err: domain.ErrFailed.Withf("the state of %s cannot be encoded", read.Ref.Kind).WithCause(err)}
	}
	outcome.Version, outcome.State.Lifetime = a.version, domain.Lifetime{
		Version: a.version, Owner: a.owner, Space: first.Space,
		FirstTime: time.UnixMilli(a.firstTime).UTC(), LastTime: time.UnixMilli(a.lastTime).UTC(),
		FirstOperator: first.Operator, LastOperator: last.Operator,
	}
	return outcome
}

func errDeleted(code domain.Code, ref domain.Ref) *domain.Error {
	return code.Withf("the %s %q was deleted", ref.Kind.Name, ref.ID)
}

func errVersionMismatch(expected, version int64) *domain.Error {
	return domain.ErrVersionMismatch.Withf("expected version %d, but it is %d", expected, version)
}

func errNotFound(ref domain.Ref) *domain.Error {
	return domain.ErrNotFound.Withf("there is no %s %q", ref.Kind.Name, ref.ID)
}
