package aggregate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

const (
	// snapshotLayout is part of every shape, and changes with [Instance.encode].
	snapshotLayout = "layout 2"
	// replayCost is the number of snapshot bytes that cost as much as replaying one record. A large state is saved
	// less often, so that the cost of snapshots per record stays constant.
	replayCost = 32
	// maxSnapshot is the size above which a state gets no snapshot, and is always replayed.
	maxSnapshot = 16 << 20
	// maxSavedFilter is the size up to which a snapshot holds the request filter.
	// An aggregate that is loaded without it has request ids looked up, until a [Backfill].
	maxSavedFilter = 4 << 10
	// maxPacked is the size of an encoded instance beyond which it is not worth packing.
	maxPacked = 2 << 10
)

// snapshotDue reports whether enough records have passed since the last snapshot.
func (a *Instance) snapshotDue(interval int) bool {
	return a.unsaved >= interval && !a.declared.stateless && a.unsaved*replayCost >= a.bulk()
}

// snapshot returns the encoded instance, followed by eight bytes of its XXH3 hash. Otherwise a truncated snapshot
// would look like a valid one with fewer request ids.
func (a *Instance) snapshot() (*store.Snapshot, error) {
	a.unsaved = 0
	data, err := a.encode(nil)
	if err == nil && len(data) > maxSnapshot {
		err = fmt.Errorf("the state is larger than %d bytes", maxSnapshot)
	}
	if err != nil {
		return nil, err
	}
	return &store.Snapshot{Shape: a.declared.shape, Data: binary.LittleEndian.AppendUint64(data, xxh3.Hash(data))}, nil
}

// fromSnapshot makes a new instance the one that a snapshot at a position holds.
func (a *Instance) fromSnapshot(data []byte, position uint64) error {
	data, err := checkedSnapshot(data)
	if err != nil {
		return err
	}
	return a.restore(data, position)
}

// checkedSnapshot returns the encoded instance in a snapshot.
func checkedSnapshot(data []byte) ([]byte, error) {
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxh3.Hash(data[:end]) {
		return nil, errors.New("its checksum is wrong")
	}
	return data[:end], nil
}

// Pack appends a small instance in the form of a snapshot, to keep it in less memory. It needs its
// whole filter there, since it has no position from which a backfill could tell how far to read. It runs users' code.
func (a *Instance) Pack(to []byte) (_ []byte, ok bool) {
	if a.declared.stateless || !a.requests.complete() || a.requests.count == 0 || a.bulk()+a.requests.size() > maxPacked || !a.Verify() {
		return to, false
	}
	to, err := a.encode(to)
	return to, err == nil && len(to) <= maxPacked
}

// Unpack makes a new instance the one that was packed. It runs users' code.
func (a *Instance) Unpack(data []byte) error { return a.restore(data, 0) }

// encode appends the instance. It fails for a state that would not come back exactly,
// since an aggregate must be the same however it was loaded.
func (a *Instance) encode(to []byte) ([]byte, error) {
	var state []byte
	err := panics.Catch(func() (err error) {
		state, err = a.declared.State.EncodeExact(a.state)
		return err
	})
	if a.measured, a.growth = len(state), 0; err != nil {
		return to, err
	}
	to = a.erased.encode(to)
	for _, number := range [...]int64{a.version, a.firstTime, a.lastTime - a.firstTime, int64(a.unsaved), int64(len(a.timers))} {
		to = binary.AppendUvarint(to, uint64(number))
	}
	for _, slot := range slices.Sorted(maps.Keys(a.timers)) {
		setting := a.timers[slot]
		to = binary.AppendUvarint(binary.AppendUvarint(codec.AppendField(to, slot), uint64(setting.Due)), uint64(setting.Version))
	}
	to = codec.AppendField(codec.AppendField(codec.AppendField(to, a.firstOrigin), a.lastOrigin), state)
	if a.requests.complete() && a.requests.size() <= maxSavedFilter {
		to = a.requests.encode(to)
	}
	return to, nil
}

// encode appends twice the erasure's version, plus 1 if it deletes, and unless that is 0 the id of the marks.
func (e *erased) encode(to []byte) []byte {
	if e == nil {
		return append(to, 0)
	}
	number := uint64(e.Version) << 1
	if e.Deleted {
		number++
	}
	return binary.LittleEndian.AppendUint64(binary.AppendUvarint(to, number), e.marks.ID)
}

func decodeErased(d *codec.Decoder) (_ Erasure, marks uint64) {
	number := d.Uvarint()
	if number > 0 {
		marks = d.Fixed64()
	}
	return Erasure{Version: int64(number >> 1), Deleted: number&1 == 1}, marks
}

// restore makes a new instance the one that was encoded, as of a position. It keeps nothing of data.
func (a *Instance) restore(data []byte, position uint64) error {
	d := codec.Decoder{Data: data}
	if erasure, marks := decodeErased(&d); erasure.Version > 0 {
		if a.foldFor(erasure); a.erased.marks.ID != marks {
			return errNewMarks
		}
	}
	a.version, a.firstTime = int64(d.Uvarint()), int64(d.Uvarint())
	a.lastTime, a.unsaved = a.firstTime+int64(d.Uvarint()), int(d.Uvarint())
	for timers := d.Uvarint(); timers > 0 && d.Err == nil; timers-- {
		a.setTimer(string(d.Field()), TimerSetting{Due: int64(d.Uvarint()), Version: int64(d.Uvarint())})
	}
	a.firstOrigin, a.lastOrigin = append([]byte(nil), d.Field()...), append([]byte(nil), d.Field()...)
	state := d.Field()
	owner, err := message.AggregateOwner(a.firstOrigin)
	if err = errors.Join(d.Err, err); err != nil {
		return err
	}
	a.owner, a.measured = owner, len(state)
	if a.requests.restore(d.Data, position); a.declared.stateless {
		return nil
	}
	return panics.Catch(func() error {
		if err := a.declared.State.DecodeInto(state, a.state); err != nil || !a.keptTwice() {
			return err
		}
		return a.declared.State.DecodeInto(state, a.working)
	})
}
