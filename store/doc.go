// Package store is the interface between troupe and durable storage.
//
// A store holds a gapless log of records for each of a fixed number of
// partitions, the latest snapshot of each aggregate, and a sorted set of cells
// for progress that is not part of a log. docs/format.md says what nodes put in them.
//
// Most programs only open one, with package pebble, postgres, mongo, memory or anystore,
// and give it to a node. A tool may read one through [ReadTail] and [Records].
//
// # Writing a store
//
// All of troupe's safety depends on the rules documented on [Store] and [Append]. Two nodes may write to one
// partition at once, and only the store keeps them from both deciding a request. Package storetest checks an
// implementation against those rules.
//
// Save [Format] and the result of [NewInfo] when the store is created, and pass them to [Info.Check] when it is
// opened. The store must be able to find records by position, by aggregate, and by aggregate and request id.
// [Append.Touches], [Append.Stamp], [Page] and [Swap.Check] hold the logic that all stores share.
package store
