// Package client talks to a troupe service on its public port, with the same
// contracts that the service is declared with.
//
// Make one [Client] for each service, and share it. [Client.Send] has a command
// decided, and [State] reads an aggregate. A rejection comes back as the error
// that the handler returned, so [errors.Is] and [domain.Details] work on it.
//
// The client repeats a request whose outcome is open under the same request id,
// on the next of its URLs, so each is decided once however often it is sent. Give
// a request an id of your own to keep that promise across restarts of your program.
package client
