// Package gateway serves a node's commands, states and views over HTTP: to end
// users on the public port, and to other services on the internal one.
//
// A request goes through these steps:
//
//  1. The [Port] limits the number of connections and requests, and their duration.
//  2. A guard, such as [LocalOnly], keeps web pages out.
//  3. The [Gateway] identifies the sender and the route, and parses the headers
//     and the body into a command.
//  4. The router sends the command to its owner, and the answer is written at the
//     last hop that the client waits for.
//
// A request that is refused at any of these steps gets a problem document, and stores nothing. docs/http.md
// describes the routes, and docs/limits.md the limits.
package gateway
