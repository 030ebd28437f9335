// Package caller sends a saga's commands to the internal ports of other services.
//
// A call is a single attempt. It returns the target's outcome, [domain.ErrPeerUnavailable] if nothing was sent, or
// [domain.ErrUnknown] if no answer came. It moves on to another instance only if the command has certainly not run.
// Retries are left to the saga, which keeps the request id.
package caller
