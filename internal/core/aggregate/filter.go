package aggregate

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// requestFilter holds a 32-bit hash of every request id that an aggregate has decided, so that a new id needs no
// lookup in the store.
//
// It is an open-addressed array, because a Go map would cost three cache misses instead of one, and twice the memory.
type requestFilter struct {
	slots []uint32 // 0 is empty; nil once the filter has overflowed
	seed  uint64   // secret, so that no client can make its ids collide
	// lacksBefore, if not 0, says that the ids of the records before this position are missing.
	lacksBefore uint64
	count       int
	limit       int // of slots

	misses   int64     // lookups in the store that it did not avoid
	backfill *Backfill // nil unless one is under way
}

func newRequestFilter(bytes int, seed uint64) requestFilter {
	return requestFilter{slots: make([]uint32, 8), seed: seed, limit: bytes / 4}
}

// empty returns a filter that can be merged with this one.
func (f *requestFilter) empty() requestFilter {
	return newRequestFilter(4*f.limit, f.seed)
}

func (f *requestFilter) complete() bool { return f.slots != nil && f.lacksBefore == 0 }

// mayHold is false only if the aggregate has certainly not decided the id.
func (f *requestFilter) mayHold(id string) bool {
	return !f.complete() || *f.slot(f.fingerprint(id)) != 0
}

// mayHoldAny is false only if the aggregate has certainly no record.
func (f *requestFilter) mayHoldAny() bool { return !f.complete() || f.count > 0 }

// couldHold reports whether the filter may grow enough for that many ids.
func (f *requestFilter) couldHold(ids int64) bool { return ids <= int64(f.limit/2) }

func (f *requestFilter) add(id string) { f.insert(f.fingerprint(id)) }

func (f *requestFilter) merge(other *requestFilter) {
	if other.slots == nil {
		f.slots = nil
	}
	for _, mark := range other.slots {
		if mark != 0 && f.slots != nil && *f.slot(mark) == 0 {
			f.insert(mark)
		}
	}
}

func (f *requestFilter) insert(mark uint32) {
	if f.slots == nil {
		return
	}
	*f.slot(mark) = mark
	f.count++
	if f.count > len(f.slots)*3/4 {
		f.grow()
	}
}

func (f *requestFilter) grow() {
	old := f.slots
	if 2*len(old) > f.limit {
		f.slots, f.lacksBefore = nil, 0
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

// encode appends the seed and the fingerprints of a complete filter.
func (f *requestFilter) encode(to []byte) []byte {
	data := binary.LittleEndian.AppendUint64(to, f.seed)
	for _, mark := range f.slots {
		if mark != 0 {
			data = binary.LittleEndian.AppendUint32(data, mark)
		}
	}
	return data
}

// restore fills an empty filter from a snapshot taken at a position. If the snapshot has no filter, it records that
// the earlier ids are missing.
func (f *requestFilter) restore(data []byte, position uint64) {
	if len(data) < 8 {
		f.lacksBefore = position + 1
		return
	}
	f.seed = binary.LittleEndian.Uint64(data)
	for marks := data[8:]; len(marks) >= 4; marks = marks[4:] {
		f.insert(binary.LittleEndian.Uint32(marks))
	}
}
