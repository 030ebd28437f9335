package owner

import (
	"encoding/binary"
	"slices"

	"github.com/troupe/troupe/internal/base/codec"
)

const (
	// bucketBytes is roughly the size of a bucket when the shelf uses the cache's whole budget.
	bucketBytes = 512
	keyBytes    = 16
)

// shelf is the cache's second tier. It holds the packed instances of aggregates that have no entry. Packed, a small
// state takes a fifth of the memory, has no pointers for the garbage collector to follow, and can be restored
// without reading the store.
//
// A bucket is a sequence of entries, each a key and a length-prefixed instance. Eviction drops a whole bucket at a
// time.
type shelf struct {
	buckets [][]byte // nil while the shelf has never been used
	count   int      // of buckets
	size    int      // in bytes
	hand    int
}

func (s *shelf) bucket(k Key) *[]byte { return &s.buckets[k.Lo%uint64(s.count)] }

// put needs a key that is not on the shelf.
func (s *shelf) put(k Key, packed []byte) {
	if s.buckets == nil {
		s.buckets = make([][]byte, s.count)
	}
	b := s.bucket(k)
	before := cap(*b)
	if room := keyBytes + binary.MaxVarintLen16 + len(packed); len(*b)+room > before {
		*b = append(slices.Grow([]byte(nil), len(*b)+room), *b...) // append alone would double it
	}
	*b = codec.AppendField(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(*b, k.Lo), k.Hi), packed)
	s.size += cap(*b) - before
}

// take removes an instance, if it is there. It lends that to use first, unless use is nil.
func (s *shelf) take(k Key, use func(packed []byte)) {
	if s.size == 0 {
		return
	}
	b := s.bucket(k)
	for d := (codec.Decoder{Data: *b}); d.More(); {
		start := len(*b) - len(d.Data)
		if found, packed := (Key{Lo: d.Fixed64(), Hi: d.Fixed64()}), d.Field(); found == k {
			if use != nil {
				use(packed)
			}
			*b = append((*b)[:start], d.Data...)
			return
		}
	}
}

// thin drops the next bucket.
func (s *shelf) thin() {
	if s.size > 0 {
		s.hand = (s.hand + 1) % s.count
		s.size, s.buckets[s.hand] = s.size-cap(s.buckets[s.hand]), nil
	}
}

func (s *shelf) clear() { s.buckets, s.size = nil, 0 }
