// Package partition has the actors that a command passes: the PartitionedRouter, and an owner for each
// partition. Each is a thin shell around a passive core, in internal/core/router and internal/core/owner.
//
//	router.go     [Router.Route] checks a command, and forwards it to a peer's [Channel] or keeps it
//	submit.go     its sender makes it a job and waits; [Host.Accept] does so for a peer
//	inbox.go      admits the job to its partition, and answers it at its deadline if nobody else has
//	owner.go      decides it, once its aggregate is read (reader.go)
//	committer.go  stores the decisions of all partitions, and answers their jobs
//
// Ownership only makes things fast. Any host may decide any command at any
// time, because the store refuses an append that was decided on stale state,
// and no outcome leaves a host before the store has confirmed it.
package partition
