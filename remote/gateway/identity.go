package gateway

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

var publicHeaders = []string{wire.HeaderRequestID, wire.HeaderWait, wire.HeaderWaitTimeout, wire.HeaderService, wire.HeaderScope}

// identifyUser takes tenant and operator from Authenticate, never from a header alone.
func (x *exchange) identifyUser(authenticator *Authenticator) *domain.Error {
	if x.r.Header[wire.HeaderCall] != nil {
		return domain.ErrForbidden.Withf("%s is for the internal port", wire.HeaderCall)
	}
	if refusal := x.checkHeaders(); refusal != nil {
		return refusal
	}
	principal, refusal := authenticator.Identify(x.r)
	if refusal != nil {
		return refusal
	}
	own := message.ScopeOf(principal)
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
	x.origin, refusal = message.OriginOf(principal, scope, wire.ReadTrace(x.r.Header))
	return refusal
}

// command begins a command or a read from whoever the port has identified.
func (x *exchange) command(ref domain.Ref) *message.Command {
	return &message.Command{Ref: ref, Origin: x.origin, EndUser: !x.internal}
}

// identifyService takes a calling service's identity from its headers, without verifying it.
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

// checkHeaders refuses a repeated or unsupported Wow- header, which would otherwise be silently ignored.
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
