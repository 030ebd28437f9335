package journal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sync"

	"github.com/cockroachdb/pebble/v2"
)

const (
	// filterLoad is how many aggregates a word of the filter takes. About 1% of the absent ones then pass it.
	filterLoad = 5
	// leastWords is the size of a new filter.
	leastWords = 512
	// scanKeys is how many index keys one miss reads into the filter. That costs a few times what its seek did.
	scanKeys = 256
)

// filter is a Bloom filter of the aggregates in one partition's segments. Without it, only a seek
// through every level of the database shows that an aggregate is new.
//
// It is in memory, and the lookups that it would have saved build it: each reads some more of the
// index, in the order of the hashes. So it costs nothing at a start, or if no aggregates are made.
// When it is full, it starts over at twice the size.
//
// It has every aggregate with a hash below next. The writer adds those of a new segment before any
// view has that. Those of the segments up to since, which came before the filter, are scanned for.
type filter struct {
	mu            sync.Mutex
	words         []uint64 // a power of two of them, or none
	count         int
	next          uint64 // the high half of a hash
	since, latest uint64 // the last positions of segments
}

// bitsOf returns the word of an aggregate, and the bits that it sets there.
func (f *filter) bitsOf(aggregate hash) (word *uint64, mask uint64) {
	for i := range 5 {
		mask |= 1 << (aggregate.Lo >> (6 * i) & 63)
	}
	index, _ := bits.Mul64(aggregate.Hi, uint64(len(f.words)))
	return &f.words[index], mask
}

// lacks reports whether the aggregate is certainly in no segment.
func (f *filter) lacks(aggregate hash) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if aggregate.Hi >= f.next {
		return false
	}
	word, mask := f.bitsOf(aggregate)
	return *word&mask != mask
}

// addSegment is for the writer, with the aggregates of the segment that ends at a position.
func (f *filter) addSegment(aggregates []hash, last uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.latest = last; f.words != nil {
		f.add(aggregates)
	}
}

func (f *filter) add(aggregates []hash) {
	for _, aggregate := range aggregates {
		if word, mask := f.bitsOf(aggregate); *word&mask != mask {
			*word |= mask
			f.count++
		}
	}
	if f.count > filterLoad*len(f.words) {
		f.startOver(2 * len(f.words))
	}
}

func (f *filter) startOver(words int) {
	f.words, f.count, f.next, f.since = make([]uint64, words), 0, 0, f.latest
}

// extend adds what scan finds, which sees the segments up to a position. Scan returns all aggregates
// from one hash to before another of its choice. It runs without the lock, which the writer needs.
func (f *filter) extend(segmentsEnd uint64, scan func(from uint64) (aggregates []hash, next uint64)) {
	f.mu.Lock()
	if f.words == nil {
		f.startOver(leastWords)
	}
	from, words, useful := f.next, len(f.words), segmentsEnd >= f.since && f.next < math.MaxUint64
	f.mu.Unlock()
	if !useful {
		return
	}
	aggregates, next := scan(from)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.next == from && len(f.words) == words {
		f.next = next
		f.add(aggregates)
	}
}

// scanAggregates is the scan of [filter.extend]. It has an iterator of its own, and gets nowhere
// if that fails, since damage elsewhere in the index must not fail the reader's lookup.
func (r *reader) scanAggregates(partition int, from uint64) (aggregates []hash, next uint64) {
	first := aggregateKey(nil, partition, hash{Hi: from}, 0)
	iter, err := r.index.Clone(pebble.CloneOptions{IterOptions: &pebble.IterOptions{
		LowerBound: first, UpperBound: partitionKey(nil, aggregatePrefix, partition+1),
	}})
	if err != nil {
		return nil, from
	}
	next = math.MaxUint64
	for ok := iter.First(); ok && len(iter.Key()) == len(first); ok = iter.Next() {
		halves := iter.Key()[len(first)-24:] // the position follows them
		aggregate := hash{Hi: binary.BigEndian.Uint64(halves), Lo: binary.BigEndian.Uint64(halves[8:])}
		if len(aggregates) >= scanKeys && aggregate.Hi != aggregates[len(aggregates)-1].Hi {
			next = aggregate.Hi
			break
		}
		aggregates = append(aggregates, aggregate)
	}
	if malformed := next == math.MaxUint64 && iter.Valid(); iter.Close() != nil || malformed {
		return nil, from
	}
	return aggregates, next
}
