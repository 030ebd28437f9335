package pebble

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

// limits shape the index. They can change without changing the format, except
// that shortHistory must never rise: a lookup scans no further than an aggregate's
// first keyed segment.
type limits struct {
	// A partition's recent records are sealed into a segment when there are that
	// many, or when the journal has grown by that many bytes since the first. The
	// one bounds a query's scan, the other what Open must read.
	segmentRecords int
	segmentAge     uint64
	// shortHistory is the version up to which a request id is found by scanning
	// the aggregate's index entries. Beyond it, each gets a key of its own.
	shortHistory int64
}

var defaultLimits = limits{segmentRecords: 8192, segmentAge: 64 << 20, shortHistory: 256}

// recent indexes, in memory, a partition's records beyond its last segment. It
// only grows, and is replaced when sealed, so a copy is a stable view.
type recent struct {
	sealed  uint64  // the last position that is in a segment
	entries []entry // entries[i] is at position sealed+1+i
	// tags[i] is a part of entries[i].aggregate, to scan through few cache lines.
	tags []uint32
}

type entry struct {
	aggregate, request hash
	offset             uint64
	version            int64 // 0 unless the record is a commit
}

// place is where a record is. Request is a part of its request id's hash.
type place struct {
	position, offset uint64
	request          uint32
}

// hasher is seeded by the store's id, so that no client can aim at a collision.
type hasher struct{ seed uint64 }

func (h hasher) aggregate(ref domain.Ref) hash {
	var buffer [192]byte
	return xxh3.Hash128Seed(ref.AppendKey(buffer[:0]), h.seed)
}

func (h hasher) request(id string) hash { return xxh3.HashString128Seed(id, h.seed) }

func (r *recent) add(h hasher, record *store.Record, offset uint64) {
	aggregate := h.aggregate(record.Ref)
	version := record.Version
	if len(record.Events) == 0 {
		version = 0
	}
	r.entries = append(r.entries, entry{aggregate, h.request(record.RequestID), offset, version})
	r.tags = append(r.tags, uint32(aggregate.Lo))
}

func (r *recent) last() uint64 { return r.sealed + uint64(len(r.entries)) }

func (r *recent) place(i int) place {
	return place{r.sealed + 1 + uint64(i), r.entries[i].offset, uint32(r.entries[i].request.Lo)}
}

// of yields the places of an aggregate's records beyond a position.
func (r *recent) of(aggregate hash, after uint64) func(yield func(place) bool) {
	return func(yield func(place) bool) {
		for i := int(min(max(after, r.sealed), r.last()) - r.sealed); ; i++ {
			skipped := slices.Index(r.tags[i:], uint32(aggregate.Lo))
			if i += skipped; skipped < 0 || r.entries[i].aggregate == aggregate && !yield(r.place(i)) {
				return
			}
		}
	}
}

func (r *recent) due(l limits, journalEnd uint64) bool {
	return len(r.entries) >= l.segmentRecords || len(r.entries) > 0 && journalEnd-r.entries[0].offset >= l.segmentAge
}

// seal writes the entries as a segment, in the order of its keys, which Pebble
// inserts far faster than at random. It returns the index that goes on from there.
func (r *recent) seal(w *writer, partition int, l limits) recent {
	groups := map[hash][]int{}
	for i := range r.entries {
		groups[r.entries[i].aggregate] = append(groups[r.entries[i].aggregate], i)
	}
	var keyed []int
	for _, aggregate := range slices.SortedFunc(maps.Keys(groups), compareHashes) {
		group := groups[aggregate]
		var version int64
		for _, i := range group {
			version = max(version, r.entries[i].version)
		}
		w.key = aggregateKey(w.key, partition, aggregate, r.place(group[len(group)-1]).position)
		w.value = append(w.value[:0], scannedRequests)
		if version > l.shortHistory {
			w.value[0] = keyedRequests
		}
		// Without a commit there is no telling whether an earlier segment ends the scan.
		if version > l.shortHistory || version == 0 {
			keyed = append(keyed, group...)
			slices.SortFunc(keyed[len(keyed)-len(group):], func(i, j int) int { return compareHashes(r.entries[i].request, r.entries[j].request) })
		}
		var previous place
		for _, i := range group {
			w.value, previous = appendPlace(w.value, r.place(i), previous), r.place(i)
		}
		w.set()
	}

	w.key, w.value = positionKey(w.key, partition, r.last()), binary.AppendUvarint(w.value[:0], r.sealed+1)
	var previous uint64
	for i := range r.entries {
		w.value, previous = binary.AppendUvarint(w.value, r.entries[i].offset-previous), r.entries[i].offset
	}
	w.set()

	for _, i := range keyed {
		w.key = requestKey(w.key, partition, r.entries[i].aggregate, r.entries[i].request)
		w.value = appendPlace(w.value[:0], r.place(i), place{})
		w.set()
	}
	// The next segment is likely to be as long.
	return recent{sealed: r.last(), entries: make([]entry, 0, len(r.entries)), tags: make([]uint32, 0, len(r.tags))}
}

// The first byte of an aggregate's index entry says whether the request ids of
// its records, and so of all later ones, have keys of their own.
const (
	scannedRequests = iota
	keyedRequests
)

func compareHashes(a, b hash) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

func appendPlace(to []byte, p, previous place) []byte {
	to = binary.AppendUvarint(binary.AppendUvarint(to, p.position-previous.position), p.offset-previous.offset)
	return binary.LittleEndian.AppendUint32(to, p.request)
}

func readPlace(d *codec.Decoder, previous place) place {
	return place{previous.position + d.Uvarint(), previous.offset + d.Uvarint(), d.Fixed32()}
}
