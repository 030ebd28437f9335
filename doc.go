// Package troupe is an actor runtime that a Go service embeds. The service
// declares aggregates with package domain and sagas with package saga, and
// troupe serializes, stores, routes and retries them across its nodes.
//
// A request is decided once, and what was acknowledged is never lost, whatever
// crashes, pauses or splits.
//
// [Start] makes a [Node] from a [Config]. Send it commands with [Node.Send] or
// over HTTP, and read states with [State].
package troupe
