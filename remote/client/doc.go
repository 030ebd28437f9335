// Package client talks to a troupe service on its public port, with the same
// contracts that the service is declared with.
//
// Make one [Client] for each service, and share it. [Client.Send] sends a command, and [State] reads an aggregate.
// A rejection comes back as the error that the handler returned, so [errors.Is] and [domain.Details] work on it.
//
// If a request's outcome is unknown, the client retries it on its next URL under the same request id. So each
// request is decided once, however often it is sent. To keep that guarantee across restarts of your program, give
// the request an id of your own.
package client
