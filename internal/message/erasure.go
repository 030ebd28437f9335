package message

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"

	"github.com/troupe/troupe/domain"
)

// CheckErasure completes a request, or says what is wrong with it.
func CheckErasure(request *domain.ErasureRequest) error {
	switch ofTenant := request.Action == domain.ActionDeleteTenant; {
	case !ofTenant && request.Action != domain.ActionForget && request.Action != domain.ActionDelete:
		return domain.ErrMalformed.Withf("an erasure's action is forget, delete or delete-tenant, not %.80q", request.Action)
	case ofTenant && (request.Ref != domain.Ref{Tenant: request.Ref.Tenant} || request.RequestID != ""):
		return domain.ErrMalformed.Withf("the deletion of a tenant has no aggregate and no request id")
	case !ofTenant && request.Ref.ID == "":
		return domain.ErrMalformed.Withf("the aggregate id is blank")
	}
	return CheckSubject(&request.Ref)
}

// CheckSubject does so for the ref of an erasure: an aggregate, or a tenant alone. That must be named, even if it is the default one.
func CheckSubject(ref *domain.Ref) error {
	if *ref != (domain.Ref{Tenant: ref.Tenant}) {
		ref.Tenant = cmp.Or(ref.Tenant, domain.DefaultTenant)
		if err := cmp.Or(domain.CheckName("context", ref.Kind.Context), domain.CheckName("aggregate", ref.Kind.Name)); err != nil {
			return domain.ErrMalformed.Withf("the %.200v", err)
		}
		if err := domain.CheckID(ref.ID); err != nil {
			return domain.ErrMalformed.Withf("the aggregate id %v", err)
		}
	}
	if err := domain.CheckID(ref.Tenant); err != nil {
		return domain.ErrMalformed.Withf("the tenant id %v", err)
	}
	return nil
}

var causationSyntax = regexp.MustCompile(`^([^./]+)\.([^/]+)/([^/]+)/([^/]+)@([0-9]+)$`)

// CausingCommit returns the aggregate and the version of the commit that a causation id names.
func CausingCommit(id string) (ref domain.Ref, version int64, ok bool) {
	parts := causationSyntax.FindStringSubmatch(id)
	if parts == nil {
		return ref, 0, false
	}
	tenant, badTenant := url.PathUnescape(parts[3])
	own, badID := url.PathUnescape(parts[4])
	version, badVersion := strconv.ParseInt(parts[5], 10, 64)
	ref = domain.Ref{Kind: domain.Kind{Context: parts[1], Name: parts[2]}, Tenant: tenant, ID: own}
	err := cmp.Or(badTenant, badID, badVersion, CheckSubject(&ref))
	return ref, version, err == nil
}
