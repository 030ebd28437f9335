// Package core decides what a node's sagas, timers and projections do next. It is
// passive: it has no goroutine, lock, clock or I/O. A shell gives a [Core] its inputs,
// carries out the effects that [Core.Ready] returns, and hands each back to
// [Core.Done]. The node's actor is one such shell, and the simulation is another.
//
// # Sagas and timers
//
// They run in the partitions that the node owns:
//
//	session    has a partition's checkpoint loaded, and reads its log once for all sagas
//	lane       is one saga's part of a session
//	track      is one aggregate's unfinished commits in a lane, attempted one at a time
//	scheduler  starts one saga's attempts, in all partitions, taking its tenants in turn
//
// A reader never waits for a handler. It adds each commit to its track's cursor, and keeps the
// commit itself in memory only while there is room. A save stores the checkpoint with the
// cursor of every track, so no finished commit is repeated. Tracks that are parked, or
// beyond their tenant's share of the lane, then leave memory, and scans bring them back.
//
// # Projections
//
// A projection runs on one node, for all partitions:
//
//	merger      reads all logs as of one moment, and merges them by their records' numbers
//	edition     queues its share of that stream, and applies it in batches
//	projection  keeps the served edition and the one that is being built, and switches over
//
// # Invariants
//
//   - A reader moves from one head to the next only by a segment that starts at exactly that
//     head, token included. So if its latest head is in the log, all that it has read is.
//   - Every write swaps the checkpoint by its value, and rests on the heads that it names and
//     on those of the sagas' own calls. Reads of cursors check the checkpoint too.
//   - Every write also checks that the stored declarations are those of the filter. So no checkpoint
//     passes an event for which another build has a handler.
//   - A session reads its cursors or saves them, never both at once, and so does an edition.
//     What is in memory is therefore the store plus the unsaved changes.
//   - Every fault has the same recovery: drop what is in memory, and load again. That uses
//     up no attempt. Sagas remember what they had finished, unless the log has lost records.
package core
