package load

import (
	"math"
	"sync/atomic"
	"time"
)

// Histogram counts durations to within 1%, in fixed memory, so that a long run
// does not grow the heap that it measures. It is safe for concurrent use.
//
// A duration's bucket is the exponent and first seven bits of it as a float32.
type Histogram struct {
	shards [8][40 << 7]atomic.Uint32 // 2⁴⁰ ns are 18 minutes
}

const (
	droppedBits = 16
	bucketOfOne = 127 << 7
)

// Add counts a duration. Callers with different numbers seldom share a cache line.
func (h *Histogram) Add(caller int, d time.Duration) {
	shard := &h.shards[caller%len(h.shards)]
	bucket := int(math.Float32bits(float32(max(d, 1)))>>droppedBits) - bucketOfOne
	shard[min(bucket, len(shard)-1)].Add(1)
}

func (h *Histogram) in(bucket int) (count int64) {
	for i := range h.shards {
		count += int64(h.shards[i][bucket].Load())
	}
	return count
}

// Count returns how many durations were added.
func (h *Histogram) Count() (count int64) {
	for bucket := range len(h.shards[0]) {
		count += h.in(bucket)
	}
	return count
}

// Quantile returns the duration that a share q, below 1, of all stay under.
func (h *Histogram) Quantile(q float64) time.Duration {
	rank := int64(q * float64(h.Count()))
	for bucket := range len(h.shards[0]) {
		if rank -= h.in(bucket); rank < 0 {
			return time.Duration(math.Float32frombits(uint32(bucket+bucketOfOne)<<droppedBits | 1<<(droppedBits-1)))
		}
	}
	return 0
}
