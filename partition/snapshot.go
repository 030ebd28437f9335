package partition

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/codec"
	"github.com/troupe/troupe/store"
)

const (
	// replayCost is what replaying one record costs, in bytes of snapshot. A large
	// state is saved less often, so that saving costs a constant for each record.
	replayCost = 256
	// maxSnapshot is the size of a state beyond which it is only ever replayed.
	maxSnapshot = 16 << 20
	// maxSavedFilter is the size up to which a snapshot holds the request filter.
	// An aggregate that is loaded without it has request ids looked up, until a [backfill].
	maxSavedFilter = 4 << 10
	// maxShelved is the size of an encoded image beyond which it is not worth shelving.
	maxShelved = 2 << 10
)

// snapshotDue reports whether enough records have passed since the last snapshot.
func (m *image) snapshotDue(interval int) bool {
	return m.unsaved >= interval && m.unsaved*replayCost >= m.bulk()
}

// snapshot returns an image's snapshot, or says in the log why it has none.
func (h *Host) snapshot(ref domain.Ref, m *image) *store.Snapshot {
	snapshot, err := m.snapshot()
	if err != nil {
		m.kind.noSnapshot.Do(func() {
			h.logger.Warn("an aggregate gets no snapshot, and is replayed whole", "aggregate", ref, "error", err)
		})
	}
	return snapshot
}

// snapshot returns the encoded image, followed by eight bytes of its XXH3 hash. A snapshot
// that had lost its end would otherwise pass for one with fewer request ids.
func (m *image) snapshot() (*store.Snapshot, error) {
	m.unsaved = 0
	data, err := m.encode(nil)
	if err == nil && len(data) > maxSnapshot {
		err = fmt.Errorf("the state is larger than %d bytes", maxSnapshot)
	}
	if err != nil {
		return nil, err
	}
	return &store.Snapshot{Shape: m.kind.shape, Data: binary.LittleEndian.AppendUint64(data, xxh3.Hash(data))}, nil
}

// fromSnapshot makes a new image the one that a snapshot at a position holds.
func (m *image) fromSnapshot(data []byte, position uint64) error {
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxh3.Hash(data[:end]) {
		return errors.New("its checksum is wrong")
	}
	return m.restore(data[:end], position)
}

// shelve appends the image's form on a [shelf], if it has one. It needs its whole
// filter there: its position does not say how far a backfill would have to read.
func (m *image) shelve(to []byte) (_ []byte, ok bool) {
	if !m.requests.complete() || m.requests.count == 0 || m.bulk()+m.requests.size() > maxShelved {
		return to, false
	}
	if m.seal.Sum != 0 && !m.reseal() {
		return to, false
	}
	to, err := m.encode(binary.AppendUvarint(to, m.position))
	return to, err == nil && len(to) <= maxShelved
}

// unshelve makes a new image the one that was shelved.
func (m *image) unshelve(data []byte) error {
	d := codec.Decoder{Data: data}
	position := d.Uvarint()
	return m.restore(d.Data, position)
}

// encode appends the image. It fails for a state that would not come back exactly,
// since an aggregate must be the same however it was loaded.
func (m *image) encode(to []byte) ([]byte, error) {
	var state []byte
	err := Guard(func() (err error) {
		state, err = m.kind.State.EncodeExact(m.state)
		return err
	})
	if m.measured, m.growth = len(state), 0; err != nil {
		return to, err
	}
	for _, number := range [...]int64{m.version, m.firstTime, m.lastTime - m.firstTime, int64(m.unsaved), int64(len(m.timers))} {
		to = binary.AppendUvarint(to, uint64(number))
	}
	for slot, setting := range m.timers {
		to = binary.AppendUvarint(binary.AppendUvarint(codec.AppendField(to, slot), uint64(setting.Due)), uint64(setting.Version))
	}
	to = codec.AppendField(codec.AppendField(codec.AppendField(to, m.firstOrigin), m.lastOrigin), state)
	if m.requests.complete() && m.requests.size() <= maxSavedFilter {
		to = m.requests.encode(to)
	}
	return to, nil
}

// restore makes a new image the one that was encoded, as of a position. It keeps nothing of data.
func (m *image) restore(data []byte, position uint64) error {
	d := codec.Decoder{Data: data}
	m.position, m.version, m.firstTime = position, int64(d.Uvarint()), int64(d.Uvarint())
	m.lastTime, m.unsaved = m.firstTime+int64(d.Uvarint()), int(d.Uvarint())
	for timers := d.Uvarint(); timers > 0 && d.Err == nil; timers-- {
		m.setTimer(string(d.Field()), TimerSetting{Due: int64(d.Uvarint()), Version: int64(d.Uvarint())})
	}
	m.firstOrigin, m.lastOrigin = append([]byte(nil), d.Field()...), append([]byte(nil), d.Field()...)
	state := d.Field()
	creator, err := DecodeOrigin(m.firstOrigin)
	if err = errors.Join(d.Err, err); err != nil {
		return err
	}
	m.owner, m.measured = creator.Owner, len(state)
	m.requests.restore(d.Data, position)
	return Guard(func() error { return m.kind.State.DecodeInto(state, m.state) })
}
