// Package subscription runs the sagas, projections and timers of a node.
//
// What to do next is decided by package core, which is passive. The [Engine] is its shell: one
// actor feeds it, and carries out its effects on goroutines that report back. The rest is:
//
//	spec       what users declare, with the type parameters erased
//	progress   what is stored, and what operators do with that
//	projector  runs a projection's functions over a batch
//
// This package also has what happens within one attempt of a saga, and the reads of rows.
package subscription
