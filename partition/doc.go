// Package partition decides commands and routes them to where they are decided.
//
// Every aggregate hashes to one partition. A [Host] runs an owner actor for
// each partition, and a node-wide committer that stores their decisions with
// one flush. The [Router] sends a command to the host of the node that owns its
// partition, through a [Channel] if that is another node.
//
// Ownership only makes things fast. Any host may decide any command at any
// time, because the store refuses an append that was decided on stale state,
// and no outcome leaves a host before the store has confirmed it.
package partition
