package message

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
)

const maxOpaqueID = 256

// Check refuses a completed command that its contract does not allow. It gives the command its
// aggregate's id, if the contract leaves that open. A read has no contract.
// Stored is the name under which the store has the aggregate.
func (c *Command) Check(contract *domain.Contract, stored domain.Kind) *domain.Error {
	if c.IsRead() {
		return c.CheckIDs()
	}
	if refusal := c.checkBody(); refusal != nil {
		return refusal
	}
	if refusal := c.reconcileID(contract.IDProperty); refusal != nil {
		return refusal
	}
	if c.Ref.ID == "" && contract.Creation != domain.CreationNone {
		c.Ref.ID = c.createdID(stored)
	}
	return c.CheckIDs()
}

// createdID takes a repeat to the aggregate that remembers its request id. Another owner
// may use the same request id, and gets another aggregate, since this one is hidden from it.
func (c *Command) createdID(kind domain.Kind) string {
	if owner := c.Owner(); owner != "" {
		return DeriveID(kind.String(), c.Ref.Tenant, c.RequestID, owner)
	}
	return DeriveID(kind.String(), c.Ref.Tenant, c.RequestID)
}

// CheckSendable refuses a command for which its sender can tell that no service will ever take
// it, whatever its build: for its tenant, its aggregate's id, or a body that is too large or no JSON.
func (c *Command) CheckSendable(contract *domain.Contract) *domain.Error {
	refusal := cmp.Or(checkTenant(c.Ref.Tenant), c.checkBody())
	if refusal == nil && (c.Ref.ID != "" || contract.Creation == domain.CreationNone) {
		refusal = CheckAggregateID(c.Ref.ID)
	}
	return refusal
}

// checkBody refuses a body that no command can have.
func (c *Command) checkBody() *domain.Error {
	if c.bodyChecked {
		return nil
	}
	if len(c.Body) > MaxSize {
		return domain.ErrMalformed.Withf("the body has %d bytes, and the limit is %d", len(c.Body), MaxSize)
	}
	var err error
	if c.Value == nil { // otherwise the body is our own encoding
		err = strictjson.Validate(c.Body)
	}
	if err == nil {
		err = strictjson.CheckBody(c.Body)
	}
	if err != nil {
		return MalformedBody(err)
	}
	c.bodyChecked = true
	return nil
}

// MalformedBody returns the refusal of a body that cannot be decoded.
func MalformedBody(err error) *domain.Error { return domain.ErrMalformed.Withf("body: %v", err) }

// CheckIDs refuses a command with an id that cannot be stored.
func (c *Command) CheckIDs() *domain.Error {
	return cmp.Or(checkTenant(c.Ref.Tenant), CheckAggregateID(c.Ref.ID), CheckRequestID(c.RequestID), checkOpaqueID("command", c.ID))
}

func checkTenant(id string) *domain.Error {
	if err := domain.CheckID(id); err != nil {
		return domain.ErrMalformed.Withf("the tenant id %v", err)
	}
	return nil
}

// CheckAggregateID refuses what cannot name an aggregate.
func CheckAggregateID(id string) *domain.Error {
	if err := domain.CheckID(id); err != nil {
		return domain.ErrMalformed.Withf("the aggregate id %v", err)
	}
	return nil
}

// CheckRequestID refuses what cannot be a request id.
func CheckRequestID(id string) *domain.Error { return checkOpaqueID("request", id) }

// CheckClientRequestID refuses the request ids that only sagas may use.
func CheckClientRequestID(id string) *domain.Error {
	if strings.HasPrefix(id, SagaPrefix) {
		return domain.ErrMalformed.Withf("request ids that start with %q are reserved", SagaPrefix)
	}
	return nil
}

// checkOpaqueID refuses an id that would not come through an HTTP header unchanged.
func checkOpaqueID(what, id string) *domain.Error {
	if domain.CheckID(id) == nil {
		return nil // CheckID is stricter, and faster
	}
	if id == "" || strings.TrimSpace(id) != id || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) ||
		len(id) > maxOpaqueID && utf8.RuneCountInString(id) > maxOpaqueID {
		return domain.ErrMalformed.Withf("a %s id has 1 to %d characters, with no control character and no padding", what, maxOpaqueID)
	}
	return nil
}
