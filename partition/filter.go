package partition

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/zeebo/xxh3"
)

// requestFilter holds a 32-bit hash of every request id that an aggregate has
// decided, so that a fresh one needs no lookup in the store.
//
// It is one open-addressed array, because a Go map costs three cache misses
// where this costs one, and twice the memory.
type requestFilter struct {
	slots []uint32 // 0 is empty; nil once the filter has overflowed
	count int
	limit int    // of slots
	seed  uint64 // random, so that no client can make its ids collide
}

func newRequestFilter(bytes int) requestFilter {
	return requestFilter{slots: make([]uint32, 8), limit: bytes / 4, seed: rand.Uint64()} //nolint:gosec // it is never shown
}

// mayHold is false only if the id was never added.
func (f *requestFilter) mayHold(id string) bool {
	return f.slots == nil || *f.slot(f.fingerprint(id)) != 0
}

func (f *requestFilter) add(id string) { f.insert(f.fingerprint(id)) }

func (f *requestFilter) insert(mark uint32) {
	if f.slots == nil {
		return
	}
	*f.slot(mark) = mark
	if f.count++; f.count > len(f.slots)*3/4 {
		f.grow()
	}
}

func (f *requestFilter) grow() {
	old := f.slots
	if f.slots = nil; 2*len(old) > f.limit {
		return
	}
	f.slots = make([]uint32, 2*len(old))
	for _, mark := range old {
		if mark != 0 {
			*f.slot(mark) = mark
		}
	}
}

// slot returns where a fingerprint is, or would go.
func (f *requestFilter) slot(mark uint32) *uint32 {
	mask := uint32(len(f.slots) - 1)
	i := mark & mask
	for f.slots[i] != 0 && f.slots[i] != mark {
		i = (i + 1) & mask
	}
	return &f.slots[i]
}

func (f *requestFilter) size() int { return 4 * len(f.slots) }

func (f *requestFilter) fingerprint(id string) uint32 {
	return max(uint32(xxh3.HashStringSeed(id, f.seed)), 1)
}

// encode returns the seed and the fingerprints, or nil for a filter that has overflowed.
func (f *requestFilter) encode() []byte {
	if f.slots == nil {
		return nil
	}
	data := binary.LittleEndian.AppendUint64(make([]byte, 0, 8+4*f.count), f.seed)
	for _, mark := range f.slots {
		if mark != 0 {
			data = binary.LittleEndian.AppendUint32(data, mark)
		}
	}
	return data
}

// decode makes an empty filter the one that was encoded.
func (f *requestFilter) decode(data []byte) {
	if len(data) < 8 {
		f.slots = nil
		return
	}
	f.seed = binary.LittleEndian.Uint64(data)
	for marks := data[8:]; len(marks) >= 4; marks = marks[4:] {
		f.insert(binary.LittleEndian.Uint32(marks))
	}
}
