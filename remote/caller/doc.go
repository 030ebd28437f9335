// Package caller takes a saga's commands to other services, on their internal ports.
//
// A node makes its own [Caller] from its config. A program needs this package for two things:
//
//   - Finding the other services, where fixed URLs will not do. Give the node an
//     [EndpointResolver]: [DNS], or one of your own.
//   - Calling a service that has no Go package of contracts. [FetchManifest] reads
//     its manifest, from which [domain.CommandIn] makes typed commands.
//
// A call is one attempt, and says exactly what is known of it: the target's
// outcome, [domain.ErrPeerUnavailable] if nothing was sent, or [domain.ErrUnknown]
// if no answer came. It moves on to another instance only while the command has
// certainly not run. Repeating is left to the saga, which keeps the request id.
//
// To send commands from outside a saga, use package client.
package caller
