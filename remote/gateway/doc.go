// Package gateway serves a node's commands, states and views over HTTP: to end
// users on the public port, and to other services on the internal one.
//
// A request passes these in order:
//
//  1. The [Port] bounds connections, requests and their time.
//  2. A guard, such as [LocalOnly], keeps web pages out.
//  3. The [Gateway] finds out who asks and for which route, and reads the headers
//     and the body into a command.
//  4. The node's router has the command decided, and the answer is written at the
//     last hop that the client waits for.
//
// A request that is refused on the way gets a problem, and stores nothing.
// docs/http.md describes the routes, and docs/limits.md the limits.
package gateway
