// Package domain is what a service declares its model with: aggregates, their
// commands and events, and the rejections that their rules give.
//
// Declarations are plain values with explicit stored names. A [Command], an
// [Event] and a rejection hold no behaviour, so a service can publish them in a
// package that its callers import. [NewAggregate] binds them to functions.
//
// Commands, events and states are stored and sent as JSON. A type that would
// not come back whole, such as one with an unexported field, stops the node
// from starting.
package domain
