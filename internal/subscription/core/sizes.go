package core

// Sizes bound what the core reads, keeps and writes at a time. The simulation
// shrinks them, so that a few commits reach every limit.
type Sizes struct {
	// Page is how many records one read takes of one log, and Scan how many cursors or timers one lists.
	Page, Scan int
	// CacheBytes bounds the segments that are cached of one partition.
	CacheBytes int
	// ParkedRefs bounds the parked aggregates that a lane or an edition knows by name.
	ParkedRefs int
	// A session saves at once when it has Unsaved changes, and takes nothing more at four times as many.
	// A large change counts as one for each KiB.
	Unsaved int
	// Queue bounds the commits that wait for an edition in memory. Its batches start at FirstBatch and can grow to
	// half of Queue. Starting small lets it make progress even on a store that is too slow for large ones.
	Queue, FirstBatch int
}

// DefaultSizes are those of a real node.
func DefaultSizes() Sizes {
	return Sizes{Page: 512, Scan: 256, CacheBytes: 1 << 20, ParkedRefs: 1024, Unsaved: 512, Queue: 16384, FirstBatch: 256}
}
