// Package core decides what the scrubber does next. It is passive: it has no goroutine, lock, clock or I/O. A shell
// takes one [Step] at a time from a [Core], carries it out, and says how that went. The simulation is such a shell too.
//
// The subscriptions leave a [progress.Notice] for each commit that forgets or deletes. The scrubber goes through the
// notices in rounds, a batch at a time, and takes the [Job] of each through the stages of [domain.ErasureStage]:
//
//	core     the rounds, and the purge that ends one
//	batch    reads some jobs, and stores what a turn has made of them
//	task     decides, from what a turn has found, how one job goes on
//	survey   finds what a job waits for
//	records  replaces records, and the cells that hold their values
//	barrier  has all nodes drop what they hold in memory
//
// # Invariants
//
//   - All that the scrubber knows is in the store, and all that it does can be done twice. So every fault has
//     the same recovery: begin a new round. A second scrubber only makes the two lose races.
//   - A job is stored by compare-and-swap. That rests on the erasing commit, and checks the notice and the declarations.
//     So a job never passes over a later erasure, a new mark or a new saga.
//   - A stage is stored before its work begins, and a failover loses only the latest writes. So a job
//     that is still in the store has lost none of the progress that it had waited for.
//   - A job goes on to its purge only after a pass that has changed nothing. That finds
//     what a failover has brought back, and what a slow writer has stored since.
package core
