// Package auth says who may do what on a node's ports. Its types go into the node's config.
//
// [Authenticate] turns a request into a [Principal], whose tenant, owner and roles bound what
// that request can see and change. [Permits] says which commands other services may call.
package auth

import (
	"net/http"

	"github.com/troupe/troupe/domain"
)

// Authenticate identifies the sender of a request to the public or the admin port. It is called concurrently, and
// cannot read the body. It may block until the request's context ends, which is after 10 s at the latest. The
// client is then told to try again.
//
// An error that matches domain.ErrForbidden is answered with 403, any other
// with 401, and a panic with 500. Only a *domain.Error shows its message to the client.
type Authenticate func(*http.Request) (Principal, error)

// Principal is who sent a request.
type Principal = domain.Principal
