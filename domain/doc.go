// Package domain lets a service declare its model: aggregates, their commands and events, and the rejections that
// they may return.
//
// # Declaring
//
// A [Kind] names a type of aggregate. [NewCommand], [NewEvent], [NewTimer] and
// [NewRejection] declare its parts as plain values with explicit stored names. They
// hold no behaviour, so a service can publish them in a package that its callers import.
//
// [NewAggregate] binds them to functions. [Handle] and [OnTimer] take a decide
// function, which looks at the state and returns [Events] or a rejection. [Apply]
// takes the function that folds one event into the state.
//
// Commands, events and states are stored and sent as JSON. A type that would not survive the round trip, such as
// one with an unexported field, stops the node from starting. A change of code never rewrites stored events:
// [Evolve] and [Rename] say how to read an event's earlier forms.
//
// # Sending
//
// [Command.To] makes a [Request], which a node, a client or a saga sends. The answer is a [Result] or an [*Error],
// which [errors.Is] matches to a [Code]. A sender may also wait for what follows the commit, by naming a chain of
// [Hop] values.
//
// # Reading
//
// [State] is an aggregate at one version, [History] a page of its commits, and
// [Page] a page of a projection's rows.
package domain
