// Package troupe is an actor runtime that a Go service embeds. The service
// declares aggregates with package domain and sagas with package saga, and
// troupe serializes, stores, routes and retries them across its nodes.
//
// A request is decided once, and what was acknowledged is never lost, whatever
// crashes, pauses or splits.
//
// [Start] makes a [Node] from a [Config]. Send it commands with [Node.Send] or
// over HTTP, and read states with [State] and a projection's rows with [View].
//
// Packages actor, cluster and partition, and remote's caller, channel, gateway,
// signal and wire, are the parts of a node. A service has no use for them, and
// they may change in any release.
package troupe
