// Package caller takes a saga's commands to other services, on their internal ports.
//
// A call is one attempt, and says exactly what is known of it: the target's
// outcome, [domain.ErrPeerUnavailable] if nothing was sent, or [domain.ErrUnknown]
// if no answer came. It moves on to another instance only while the command has
// certainly not run. Repeating is left to the saga, which keeps the request id.
package caller
