package gateway

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"github.com/troupe/troupe/domain"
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
	return checkPrincipal(x.origin)
}

// checkPrincipal refuses what could not be stored, or would make a saga's calls too large for their target.
func checkPrincipal(origin *domain.Origin) *domain.Error {
	texts := []string{origin.Owner, origin.Space}
	if operator := origin.Operator; operator != nil {
		texts = append(texts, operator.ID, operator.Tenant)
	}
	for name, value := range origin.Facts {
		texts = append(texts, name, value)
	}
	size := 0
	for _, text := range texts {
		if size += len(text); size > maxPrincipal || !utf8.ValidString(text) || !httpguts.ValidHeaderFieldValue(text) {
			return domain.ErrRequestMalformed.Withf(
				"the sender's operator, owner, space and facts must be UTF-8 with no control character, of at most %d bytes together", maxPrincipal)
		}
	}
	return nil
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
