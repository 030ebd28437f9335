// Package progress is what subscriptions keep in the store's cells, and all that can be
// done with it from any node: enrolling, surveying, resuming and skipping.
// docs/format.md describes the cells.
//
// Progress has two parts. A checkpoint says how far a log has been read. A [Cursor]
// says which of one aggregate's commits before that point are unfinished. So every commit
// up to the checkpoint is either handled or covered by a cursor, and no aggregate keeps the
// checkpoint back.
//
// Sagas and timers share a [Checkpoint] for each partition. Each edition of a projection
// has one [Projection] cell for all partitions. Whoever runs them swaps that cell with
// every write, which fences out any other node that runs them too.
package progress
