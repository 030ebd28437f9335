package journal

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"slices"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

// Limits tune the indexes. They are not part of the format, but ShortHistory must never
// rise, because a lookup stops scanning at an aggregate's first segment with request keys.
type Limits struct {
	// SegmentRecords is the size at which an in-memory index becomes a segment. It bounds a query's scan.
	SegmentRecords int
	// SegmentAge does the same once the journal has grown by that many bytes since the
	// index's first record. It bounds what [Recover] must read.
	SegmentAge uint64
	// ShortHistory is the version up to which a request id is found by scanning the
	// aggregate's locations. Beyond it, each request id gets a key of its own.
	ShortHistory int64
}

// DefaultLimits are the limits of every store outside tests.
var DefaultLimits = Limits{SegmentRecords: 8192, SegmentAge: 64 << 20, ShortHistory: 256}

// memIndex is the in-memory index of a partition's records after its last segment.
// Its slices are only appended to, so a copy of it can be read without a lock.
type memIndex struct {
	segmentsEnd uint64   // the last position that is in a segment
	entries     []entry  // entries[i] is at position segmentsEnd+1+i
	tags        []uint32 // tags[i] is the tag of entries[i].aggregate, kept apart for a fast scan
}

type entry struct {
	aggregate, request hash
	offset             uint64
	version            int64 // 0 for a record that is no commit, or that Recover read without its events
}

// tag shortens a hash to 32 bits, which rule out most candidates.
func tag(h hash) uint32 { return uint32(h.Lo) }

// location is a record's position in its log and offset in the journal.
type location struct {
	position, offset uint64
	requestTag       uint32
}

func (m *memIndex) add(h hasher, record *store.Record, offset uint64) {
	aggregate, version := h.aggregate(record.Ref), record.Version
	if len(record.Events) == 0 {
		version = 0
	}
	m.entries = append(m.entries, entry{aggregate, h.request(record.RequestID), offset, version})
	m.tags = append(m.tags, tag(aggregate))
}

func (m *memIndex) last() uint64 { return m.segmentsEnd + uint64(len(m.entries)) }

func (m *memIndex) location(i int) location {
	return location{m.segmentsEnd + 1 + uint64(i), m.entries[i].offset, tag(m.entries[i].request)}
}

// history yields the locations of an aggregate's records after a position.
func (m *memIndex) history(aggregate hash, after uint64) iter.Seq[location] {
	return func(yield func(location) bool) {
		for i := int(min(max(after, m.segmentsEnd), m.last()) - m.segmentsEnd); ; i++ {
			skipped := slices.Index(m.tags[i:], tag(aggregate))
			if i += skipped; skipped < 0 || m.entries[i].aggregate == aggregate && !yield(m.location(i)) {
				return
			}
		}
	}
}

// An aggregate's value in a segment starts with one of these. With keyedRequests, the
// request ids of those records and of all its later ones have keys of their own.
const (
	scannedRequests = iota
	keyedRequests
)

// addSegment writes an index as a segment, and returns the empty index that follows it.
// It writes in key order, which Pebble inserts far faster than a random one.
func (w *writer) addSegment(partition int, m *memIndex, l Limits, f *filter) memIndex {
	groups := map[hash][]int{}
	for i := range m.entries {
		groups[m.entries[i].aggregate] = append(groups[m.entries[i].aggregate], i)
	}
	var keyed []int
	aggregates := slices.SortedFunc(maps.Keys(groups), compareHashes)
	f.addSegment(aggregates, m.last())
	for _, aggregate := range aggregates {
		group := groups[aggregate]
		var version int64
		for _, i := range group {
			version = max(version, m.entries[i].version)
		}
		w.key = aggregateKey(w.key, partition, aggregate, m.location(group[len(group)-1]).position)
		w.value = append(w.value[:0], scannedRequests)
		if version > l.ShortHistory {
			w.value[0] = keyedRequests
		}
		// If the version is unknown, a scan might stop before this segment.
		if version > l.ShortHistory || version == 0 {
			keyed = append(keyed, group...)
			slices.SortFunc(keyed[len(keyed)-len(group):], func(i, j int) int { return compareHashes(m.entries[i].request, m.entries[j].request) })
		}
		var previous location
		for _, i := range group {
			w.value, previous = appendLocation(w.value, m.location(i), previous), m.location(i)
		}
		w.set()
	}

	w.key, w.value = positionKey(w.key, partition, m.last()), binary.AppendUvarint(w.value[:0], m.segmentsEnd+1)
	var previous uint64
	for i := range m.entries {
		w.value, previous = binary.AppendUvarint(w.value, m.entries[i].offset-previous), m.entries[i].offset
	}
	w.set()

	for _, i := range keyed {
		w.key = requestKey(w.key, partition, m.entries[i].aggregate, m.entries[i].request)
		w.value = appendLocation(w.value[:0], m.location(i), location{})
		w.set()
	}
	// The next segment is likely to be as long.
	return memIndex{m.last(), make([]entry, 0, len(m.entries)), make([]uint32, 0, len(m.tags))}
}

func compareHashes(a, b hash) int { return cmp.Or(cmp.Compare(a.Hi, b.Hi), cmp.Compare(a.Lo, b.Lo)) }

// appendLocation encodes a location as its difference from the previous one.
func appendLocation(to []byte, at, previous location) []byte {
	to = binary.AppendUvarint(binary.AppendUvarint(to, at.position-previous.position), at.offset-previous.offset)
	return binary.LittleEndian.AppendUint32(to, at.requestTag)
}

func readLocation(d *codec.Decoder, previous location) location {
	return location{previous.position + d.Uvarint(), previous.offset + d.Uvarint(), d.Fixed32()}
}
