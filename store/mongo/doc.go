// Package mongo is the store for a service that outgrows one database server: a database in
// MongoDB 8.0 or later, on a replica set or a sharded cluster.
//
// [Open] takes a URL, and makes the store if there is none. Give the store to each node as its
// Config.Store, and close it when they have stopped. docs/mongodb.md says how to run it.
//
// # Design
//
// Every document belongs to a partition, and the partition is the shard key. So a partition's
// records, snapshots and cells are on one shard, and move together. The store's own map of the
// shards only decides which calls travel together. If it is out of date, calls are slower.
//
// An append is one document, a block, whose _id is its partition and first position. The store
// reads that the base ends a block, and inserts the next. The unique _id makes that a
// compare-and-append, with no transaction. An append that is too large for a block, an atomic
// call, and a swap or erasure of several documents are transactions. Every write but that of a
// snapshot waits for a journaled majority, and every read shows only what a majority has.
// MongoDB never rolls that back, so a record that has been seen stays in its log.
//
// Neither the driver nor the router repeats a write of the store's, since none is a retryable
// write. A write that was sent and has no clear answer is in doubt, and is never called unavailable.
// Should an insert arrive twice all the same, the store knows its own block by the order number.
//
// # Invariant 2: an outcome rests on the current log
//
// A deposed primary can serve old data, and MongoDB promises a linearizable read only for a filter
// that identifies one document. So a read has two steps. The first is a linearizable read of one
// _id, which the router sends to each shard that has one of the call's partitions. Its operationTime
// is no earlier than any write that those shards have acknowledged. The second reads a snapshot at
// that time, which a server can give only once it has all that a majority had by then.
//
// A write may start from older data, since it succeeds only if what it has read is still current.
// A check without a write, and every refusal, comes from a snapshot that is taken during the call.
//
// # Invariant 8: readers see commits in real-time order
//
// Cluster time does not follow real time across shards. A snapshot may have B and lack A, although
// A was acknowledged before B was sent. So the order comes from a counter. Each call to Append draws
// from it with a majority write, and draws again if the block before its own has a higher number.
//
// A read of several logs first reads the counter, linearizably, and then ignores the blocks with
// higher numbers. If it sees B, then B had drawn its number before that. A was acknowledged
// earlier still, so the snapshot has A, with a lower number. The blocks of an atomic call share a
// number and a commit time, so a read has all of them or none.
//
// # Invariant 9: progress never outlives what it rests on
//
// A swap reads that its marks are in the log, where they then stay. Its writes are conditional on
// the stamps of the cells that it has read. MongoDB's transactions do not detect a change to what
// they only read, so a swap also writes to each cell that must be unchanged. One such cell, the
// revision of the declarations, is in every swap of progress. Each partition has a copy of it, so that
// those swaps stay on their own shards. The rare swap that changes it writes all copies.
//
// A read of cells on several shards is one snapshot. It has each swap whole, each that returned before
// the read began, and with any swap all that its writer had read or written before.
package mongo
