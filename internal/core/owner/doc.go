// Package owner decides what the owner of one partition does next. It is passive: it has no
// goroutine, lock, clock or I/O. The actors of package partition drive it, and so does the simulation.
//
// A command becomes a [Job], and passes three parts:
//
//	Admission    lets it in or answers busy, and answers it at its deadline
//	Core         queues it behind its aggregate, has that loaded, and decides it
//	CommitQueue  joins the decisions of all partitions into writes, and releases their outcomes
//
// Only the core runs users' code. The other two are apart from it so that they go on while that is stuck.
//
// # Deciding ahead
//
// The core works in turns: it takes its inputs, decides what it can, and hands the decisions
// over as one [Batch]. It does not wait for the store, so an instance in its cache
// already holds decisions that are not stored yet. Three rules make that safe.
//
//   - Every instance is the fold of its aggregate's records up to the core's head, followed by its
//     pending decisions. A load leaves out what the store has beyond that head.
//   - An outcome leaves only with its batch, once the store has checked that the
//     head is in the log and that no other writer has touched the aggregate since.
//   - The head moves past another writer's records only in a catch-up, which reads them.
//
// # Generations
//
// A generation is a run of batches that each follow from the one before. The commit queue appends each
// at the head that the last one made or is about to make, without asking the core. If an append meets a conflict, goes past
// other records, fails or is in doubt, the queue halts the generation and returns its batches. The
// core then catches up, decides again what another writer has touched, and begins the next generation.
package owner
