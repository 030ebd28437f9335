// Package troupe is an actor runtime that a Go service embeds. The service
// declares aggregates with package domain and sagas with package saga, and
// troupe serializes, stores, routes and retries them across its nodes.
//
// Each request is decided once, and an acknowledged outcome is never lost, despite crashes, pauses and network
// partitions.
//
// [Start] makes a [Node] from a [Config]. Send it commands with [Node.Send] or
// over HTTP, and read states with [State] and a projection's rows with [View].
//
// The packages actor, cluster and partition, and the packages caller, channel, gateway, signal and wire under
// remote, implement a node. A service does not need them, and they may change in any release.
package troupe
