package domain

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/troupe/troupe/internal/base/model"
)

// Request is a command addressed to one aggregate. Make one with [Command.To] or [Command.With].
type Request struct {
	Contract *Contract
	ID       string
	// Tenant defaults to [DefaultTenant] or, in a saga, to the tenant of the event being handled.
	Tenant    string
	RequestID string
	Key       string
	Expected  *int64
	Hops      []Hop
	// Owner is set by [Request.ForOwner], and Unconfined by [Request.ForService].
	Owner      *string
	Unconfined bool

	body  any
	codec *model.Codec
	// addressed says that it was made by [Command.To].
	addressed bool
}

// LacksID reports whether the request was made by [Command.To], and has an empty id.
func (r Request) LacksID() bool { return r.addressed && r.ID == "" }

// Body returns the request's body as JSON, and a pointer to the value that it was made from.
func (r Request) Body() (encoded []byte, value any, err error) {
	if r.codec == nil || r.Contract == nil {
		return nil, nil, errors.New("it was not made by a declared command")
	}
	encoded, err = r.codec.EncodeBody(r.body)
	return encoded, r.body, err
}

// WithRequestID makes the request safe to repeat: the aggregate decides each
// request id once, and gives every repeat the first outcome. Sagas derive
// their own request ids.
func (r Request) WithRequestID(id string) Request {
	r.RequestID = id
	return r
}

// WithKey distinguishes calls that send the same command to the same aggregate while a saga handles one event.
func (r Request) WithKey(businessKey string) Request {
	r.Key = businessKey
	return r
}

// Expecting makes the request fail with [ErrVersionMismatch] unless the
// aggregate is at the given version. An aggregate that does not exist is at 0.
func (r Request) Expecting(version int64) Request {
	r.Expected = &version
	return r
}

// ForTenant addresses the request to an aggregate of the given tenant.
func (r Request) ForTenant(tenant string) Request {
	r.Tenant = tenant
	return r
}

// ForOwner makes a saga's call for the given owner, in place of the one that it inherits from
// its commit. It sees what that owner sees, and that owner owns what it creates. Only a saga may use it.
func (r Request) ForOwner(owner string) Request {
	r.Owner, r.Unconfined = &owner, false
	return r
}

// ForService makes a saga's call for no owner. It sees every aggregate of the tenant, and
// what it creates has no owner. Only a saga may use it.
func (r Request) ForService() Request {
	r.Owner, r.Unconfined = nil, true
	return r
}

// WaitFor makes the sender wait for a chain of hops, instead of for the commit.
func (r Request) WaitFor(hops ...Hop) Request {
	r.Hops = hops
	return r
}

// Result describes the outcome of a request. It identifies the request even when it comes with an error, so that a
// request with an unknown outcome can be repeated.
//
// If the sender waited for a chain, it describes the last hop that was reached,
// and the command that reached it.
type Result struct {
	Ref       Ref
	Command   string
	CommandID string
	// CorrelationID is the id of the chain's first command.
	CorrelationID string
	// RequestID is the command id if the request had no request id.
	RequestID string
	// Version is the aggregate's version after the command, which is its number of commits. For a rejection it is
	// the version on which the command was decided.
	Version int64
	// Duplicate says that the request id had been decided before.
	Duplicate bool
	// Reply is the JSON of the reply to the sender's own command, also at a later hop, or empty: see [Reply.In].
	Reply json.RawMessage

	Hop Hop
	// Derived lists, at a saga's hop, the ids of the commands that the saga called.
	Derived []string
	// Pending lists the hops that were waited for in vain, because the chain ended before them.
	Pending []Hop
}

// State is an aggregate at one version.
type State[S any] struct {
	Value S
	Lifetime
}

// Lifetime is the metadata of an aggregate that comes from its commits, and not from their events.
type Lifetime struct {
	Version int64 `json:"version"`
	// Owner and Space are those of the command that created the aggregate. A shared one has no owner.
	Owner         string    `json:"owner,omitzero"`
	Space         string    `json:"space,omitzero"`
	FirstTime     time.Time `json:"firstTime"`
	LastTime      time.Time `json:"lastTime"`
	FirstOperator *Operator `json:"firstOperator,omitzero"`
	LastOperator  *Operator `json:"lastOperator,omitzero"`
}
