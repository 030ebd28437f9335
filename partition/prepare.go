package partition

import (
	"cmp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/strictjson"
)

const (
	// MaxBody is the size in bytes of the largest body that a client may send.
	MaxBody = 256 << 10
	// MaxMessage is the size of the largest message between nodes and services.
	MaxMessage = MaxBody + 64<<10

	// DefaultWait is how long a client waits if it does not say.
	DefaultWait = 10 * time.Second
	// MaxWait is how long it waits at most.
	MaxWait = time.Minute

	maxOpaqueID = 256
)

// CheckClientRequestID refuses the request ids that only sagas may use.
func CheckClientRequestID(id string) *domain.Error {
	if strings.HasPrefix(id, SagaPrefix) {
		return domain.ErrMalformed.Withf("request ids that start with %q are reserved", SagaPrefix)
	}
	return nil
}

// prepare checks and completes a command where it enters the cluster. Go calls,
// sagas and both HTTP ports all pass through here.
func (h *Host) prepare(cmd *Command) (*handler, *domain.Error) {
	h.complete(cmd)
	handler, refusal := h.check(cmd)
	if refusal != nil {
		h.turnAway(cmd, refusal)
	}
	return handler, refusal
}

func (h *Host) check(cmd *Command) (*handler, *domain.Error) {
	handler, refusal := h.catalog.handler(cmd.Ref.Kind, cmd.Name)
	if refusal != nil {
		return nil, refusal
	}
	if cmd.IsRead() {
		checkCaller()
		return handler, checkIDs(cmd)
	}
	if refusal := cmd.checkBody(); refusal != nil {
		return nil, refusal
	}
	contract := handler.contract
	if refusal := cmd.reconcileID(contract.IDProperty); refusal != nil {
		return nil, refusal
	}
	if cmd.Ref.ID == "" && contract.Creation != domain.CreationNone {
		cmd.Ref.ID = createdID(handler.kind.name, cmd)
	}
	return handler, checkIDs(cmd)
}

// checkBody refuses a body that no command can have, and gives any other its digest. It does so once.
func (c *Command) checkBody() *domain.Error {
	if c.bodyChecked {
		return nil
	}
	if len(c.Body) > MaxMessage {
		return domain.ErrMalformed.Withf("the body has %d bytes, and the limit is %d", len(c.Body), MaxMessage)
	}
	var err error
	if c.Value == nil { // otherwise the body is our own encoding
		err = strictjson.Validate(c.Body)
	}
	if err == nil {
		c.Digest, err = strictjson.Digest(c.Body)
	}
	if err != nil {
		return malformedBody(err)
	}
	c.bodyChecked = true
	return nil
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

// createdID takes a repeat to the aggregate that remembers its request id, and another
// owner's request, which may have the same id, to an aggregate that is not hidden from it.
func createdID(kind string, cmd *Command) string {
	if owner := cmd.owner(); owner != "" {
		return DeriveID(kind, cmd.Ref.Tenant, cmd.RequestID, owner)
	}
	return DeriveID(kind, cmd.Ref.Tenant, cmd.RequestID)
}

func (h *Host) complete(cmd *Command) {
	if cmd.Ref.Tenant == "" {
		cmd.Ref.Tenant = domain.DefaultTenant
	}
	if cmd.ID == "" {
		cmd.ID = h.ids.next()
		cmd.Anonymous = cmd.RequestID == ""
	}
	if cmd.RequestID == "" {
		cmd.RequestID = cmd.ID
	}
	if cmd.Deadline.IsZero() {
		cmd.Deadline = time.Now().Add(DefaultWait)
	}
}

func checkIDs(cmd *Command) *domain.Error {
	return cmp.Or(checkTenant(cmd.Ref.Tenant), CheckAggregateID(cmd.Ref.ID), CheckRequestID(cmd.RequestID), checkOpaqueID("command", cmd.ID))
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

// checkOpaqueID refuses an id that would not come through an HTTP header unchanged.
func checkOpaqueID(what, id string) *domain.Error {
	if domain.CheckID(id) == nil {
		return nil // its rules are stricter, and quicker
	}
	if id == "" || strings.TrimSpace(id) != id || !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl) ||
		len(id) > maxOpaqueID && utf8.RuneCountInString(id) > maxOpaqueID {
		return domain.ErrMalformed.Withf("a %s id has 1 to %d characters, with no control character and no padding", what, maxOpaqueID)
	}
	return nil
}

func malformedBody(err error) *domain.Error { return domain.ErrMalformed.Withf("body: %v", err) }
