package gateway

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/wire"
)

// Authenticate says who sent a request to the public port. It is called
// concurrently, may block, and must not read the body.
//
// An error that matches [domain.ErrForbidden] is answered with 403, and any
// other with 401. Only a [*domain.Error] shows its message to the client.
type Authenticate func(*http.Request) (Principal, error)

// Principal is who sent a request.
type Principal struct {
	// Tenant is [domain.DefaultTenant] if empty.
	Tenant string
	// Operator is stored with all that the request causes. It is empty if anonymous.
	Operator string
	// Owner, if set, owns the aggregates that the request creates, and sees none
	// of another owner.
	Owner string
	Space string
	// Privileged allows the request to pick another tenant, owner and space with Wow-Scope.
	Privileged bool
	// Facts are stored with the command: see [domain.Origin].
	Facts map[string]string
}

var publicHeaders = []string{wire.HeaderRequestID, wire.HeaderWait, wire.HeaderWaitTimeout, wire.HeaderService, wire.HeaderScope}

// identifyUser takes tenant and operator from Authenticate, never from a header alone.
func (x *exchange) identifyUser() *domain.Error {
	if x.r.Header[wire.HeaderCall] != nil {
		return domain.ErrForbidden.Withf("%s is for the internal port", wire.HeaderCall)
	}
	if refusal := x.checkHeaders(); refusal != nil {
		return refusal
	}
	principal, refusal := x.authenticate()
	if refusal != nil {
		return refusal
	}
	own := wire.Scope{Tenant: cmp.Or(principal.Tenant, domain.DefaultTenant), Owner: principal.Owner, Space: principal.Space}
	scope := own
	if values := x.r.Header[wire.HeaderScope]; values != nil {
		if !principal.Privileged {
			return domain.ErrForbidden.Withf("%s is for privileged callers", wire.HeaderScope)
		}
		var err error
		if scope, err = wire.ParseScope(values); err != nil {
			return domain.ErrRequestMalformed.Withf("%v", err)
		}
		scope.Tenant = cmp.Or(scope.Tenant, own.Tenant)
	}
	x.tenant = scope.Tenant

	trace := wire.ReadTrace(x.r.Header)
	if scope.Owner == "" && scope.Space == "" && principal.Operator == "" && len(principal.Facts) == 0 && trace.Parent == "" {
		return nil
	}
	x.origin = &domain.Origin{Owner: scope.Owner, Space: scope.Space, Facts: principal.Facts, Trace: trace}
	if principal.Operator != "" {
		x.origin.Operator = &domain.Operator{ID: principal.Operator, Tenant: own.Tenant, ActedElsewhere: scope != own}
	}
	return nil
}

func (x *exchange) authenticate() (principal Principal, refusal *domain.Error) {
	if x.Authenticate == nil {
		return principal, nil
	}
	panicked := partition.Guard(func() error {
		var err error
		if principal, err = x.Authenticate(x.r); err == nil {
			return nil
		}
		code, message := domain.ErrUnauthenticated, "the request has no valid credentials"
		if errors.Is(err, domain.ErrForbidden) {
			code = domain.ErrForbidden
		}
		if own, ok := errors.AsType[*domain.Error](err); ok {
			message = own.Message
		}
		refusal = code.Withf("%s", message)
		return nil
	})
	if panicked != nil {
		x.panics.Do(func() { x.Logger.Error("Authenticate panicked", "error", partition.Explain(panicked)) })
		refusal = domain.ErrFailed.Withf("the request could not be authenticated")
	}
	return principal, refusal
}

// identifyService believes what another service says in its headers.
func (x *exchange) identifyService() *domain.Error {
	header := x.r.Header
	x.service = header.Get(wire.HeaderService)
	if header[wire.HeaderCall] == nil || !wire.IsServiceName(x.service) {
		return domain.ErrForbidden.Withf("the internal port needs %s and a valid %s", wire.HeaderCall, wire.HeaderService)
	}
	if refusal := x.checkHeaders(); refusal != nil {
		return refusal
	}
	if header[wire.HeaderScope] != nil {
		return domain.ErrMalformed.Withf("%s carries the scope, so %s is not allowed beside it", wire.HeaderCall, wire.HeaderScope)
	}
	call, err := wire.DecodeCall(header.Get(wire.HeaderCall), x.service)
	if err != nil {
		return domain.ErrMalformed.Withf("%s %v", wire.HeaderCall, err)
	}
	call.Origin.Trace = wire.ReadTrace(header)
	x.commandID, x.tenant, x.origin = call.CommandID, call.Tenant, &call.Origin
	return nil
}

// checkHeaders refuses a header of the contract that would otherwise be ignored.
func (x *exchange) checkHeaders() *domain.Error {
	for name, values := range x.r.Header {
		switch {
		case !strings.HasPrefix(name, "Wow-"):
		case len(values) > 1 && name != wire.HeaderScope:
			return domain.ErrRequestMalformed.Withf("the header %s is repeated", name)
		case !x.internal && !slices.Contains(publicHeaders, name):
			return domain.ErrRequestMalformed.Withf("the header %s is not supported", name)
		}
	}
	return nil
}
