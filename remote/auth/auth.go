// Package auth says who may do what on a node's ports. Its types go into the node's config.
//
// [Authenticate] turns a request into a [Principal], whose tenant and owner bound what
// that request can see and change. [Permits] says which commands other services may call.
package auth

import "net/http"

// Authenticate says who sent a request to the public or the admin port. It is called
// concurrently, and cannot read the body. It may block until the request's context
// ends, after 10 s at the latest; the client is then told to try again.
//
// An error that matches domain.ErrForbidden is answered with 403, any other
// with 401, and a panic with 500. Only a *domain.Error shows its message to the client.
type Authenticate func(*http.Request) (Principal, error)

// Principal is who sent a request. It is stored with what the request causes, and
// travels with sagas' calls. So its texts are UTF-8 with no control character, and
// have at most 4 KiB together.
type Principal struct {
	// Tenant is domain.DefaultTenant if empty.
	Tenant string
	// Operator is stored with all that the request causes. It is empty if anonymous.
	Operator string
	// Owner, if set, owns the aggregates that the request creates, and sees none
	// of another owner.
	Owner string
	Space string
	// Privileged allows the request to pick another tenant, owner and space with Wow-Scope.
	Privileged bool
	// Facts are stored with the command: see domain.Origin.
	Facts map[string]string
}
