// Package partition decides commands and routes them to where they are decided.
//
// Every aggregate hashes to one partition. A [Host] runs an owner actor for
// each partition, and a node-wide committer that stores their decisions with
// one flush. The [Router] sends a command to the host of the node that owns its
// partition, through a [Channel] if that is another node.
//
// A command goes one way, a file for each step:
//
//	router.go     [Router.Route] has it checked (prepare.go), and forwards it (forward.go) or keeps it
//	submit.go     its sender makes it a job and waits; [Host.Accept] does so for a peer
//	gate.go       admits the job, and answers it at its deadline if no one else has
//	owner.go      queues it behind its aggregate, which is loaded first if need be (fetch.go)
//	decide.go     runs users' functions on the aggregate's image, which gives a decision
//	lane.go       keeps the partition's decisions in order
//	committer.go  stores those of all lanes, and answers their jobs
//
// It turns back only if the store refuses the append (catchup.go). Watch.go, supervise.go,
// confine.go, seal.go and trial.go contain the mistakes of users' functions, or name them.
//
// Ownership only makes things fast. Any host may decide any command at any
// time, because the store refuses an append that was decided on stale state,
// and no outcome leaves a host before the store has confirmed it.
package partition
