package subscription

import (
	"cmp"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/projector"
)

// takeOwner returns the owner that a call is for, and takes that off the request.
func (h *handling) takeOwner(request *domain.Request) (owner string, refusal *domain.Error) {
	named, unconfined := request.Owner, request.Unconfined
	request.Owner, request.Unconfined = nil, false
	switch {
	case named != nil:
		if refusal = message.CheckOwner(*named); refusal == nil {
			return *named, nil
		}
	case unconfined:
		return "", nil
	}
	return h.origin.Owner, refusal
}

// leavesOwner reports whether the commit's sender is confined to an owner, and a call is for somebody else.
// The sender's wait must then learn nothing of the call.
func (h *handling) leavesOwner(call *message.Command) bool {
	return h.origin.Owner != "" && call.Owner() != h.origin.Owner
}

// scope returns what the keys of the rows that a reader may see start with, within its tenant.
func (v *view) scope(name string, read *message.Command) (prefix string, _ *domain.Error) {
	switch refusal := read.Authorize(v.latest.Readers, "read", name); {
	case refusal != nil:
		return "", refusal
	case read.Owner() == "" || v.latest.Shared:
		return "", nil
	case v.latest.PerOwner:
		return projector.OwnerPrefix(read.Owner()), nil
	}
	return "", domain.ErrForbidden.Withf("the sender is confined to an owner, and the rows of %s are neither shared nor kept per owner", name)
}

// checkKey refuses what cannot be a row's key to a reader, who may have to put an owner before it.
func (v *view) checkKey(read *message.Command, key string) error {
	if owner, own, found := strings.Cut(key, "/"); found && v.latest.PerOwner && read.Owner() == "" {
		return cmp.Or(projector.CheckKey(owner+"/"), projector.CheckKey(own))
	}
	return projector.CheckKey(key)
}
