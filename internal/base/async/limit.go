package async

import "sync/atomic"

// Limit admits work up to a count and a size in bytes, and refuses the rest at
// once. It is safe for concurrent use.
type Limit struct {
	maxCount, maxBytes uint64
	// used packs the closed flag, the count and the bytes, so that one compare-and-swap checks and updates all three.
	used    atomic.Uint64
	drained chan struct{}
}

const (
	countShift = 40
	closedFlag = 1 << 63

	// MaxLimitCount is the highest count that a [Limit] can admit.
	MaxLimitCount = closedFlag>>countShift - 1
	maxLimitBytes = 1<<countShift - 1
)

// NewLimit returns a limit of count pieces of work, with a total size of bytes.
func NewLimit(count int, bytes int64) *Limit {
	return &Limit{
		maxCount: uint64(min(max(count, 0), MaxLimitCount)),
		maxBytes: uint64(min(max(bytes, 0), maxLimitBytes)),
		drained:  make(chan struct{}),
	}
}

// Acquire admits one piece of work of the given size, if it fits and the limit
// is not closed. Each success needs one [Limit.Release] with the same size.
func (l *Limit) Acquire(bytes int) bool {
	for {
		used := l.used.Load()
		// The closed flag reads as a count beyond any maximum.
		if used>>countShift >= l.maxCount || used&maxLimitBytes+uint64(bytes) > l.maxBytes {
			return false
		}
		if l.used.CompareAndSwap(used, used+weight(bytes)) {
			return true
		}
	}
}

// Release gives back what [Limit.Acquire] took.
func (l *Limit) Release(bytes int) {
	if l.used.Add(-weight(bytes)) == closedFlag {
		close(l.drained)
	}
}

// Shrink gives back some of the size of one piece of work, which is then released with the rest.
func (l *Limit) Shrink(bytes int) { l.used.Add(-uint64(bytes)) }

// Close refuses all further work. The channel is closed once all that was
// admitted has been released.
func (l *Limit) Close() <-chan struct{} {
	if l.used.Or(closedFlag) == 0 {
		close(l.drained)
	}
	return l.drained
}

// Closed reports whether [Limit.Close] was called.
func (l *Limit) Closed() bool { return l.used.Load()&closedFlag != 0 }

func weight(bytes int) uint64 { return 1<<countShift + uint64(bytes) }
