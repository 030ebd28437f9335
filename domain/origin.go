package domain

// Origin says for whom and why a command runs. It is stored with the command's
// outcome, and a saga hands it on to the commands that it calls.
type Origin struct {
	// Owner, if set, is whom the sender is confined to: see [Principal].
	Owner    string    `json:"owner,omitzero"`
	Space    string    `json:"space,omitzero"`
	Operator *Operator `json:"operator,omitzero"`
	// Roles and Privileged are the principal's. They do not reach a saga's calls.
	Roles      []string `json:"roles,omitempty"`
	Privileged bool     `json:"privileged,omitzero"`
	// Ownerless says that Owner does not own the aggregate that the command creates, since that is shared.
	Ownerless bool `json:"ownerless,omitzero"`

	// CorrelationID is the id of the chain's first command; empty on that command.
	CorrelationID string `json:"correlationId,omitzero"`
	// CausationID names the commit that a saga was handling, as "ref@version".
	CausationID string `json:"causationId,omitzero"`
	// Depth counts the sagas between the chain's first command and this one.
	Depth int `json:"depth,omitzero"`

	// Facts describe the request. Only [FactAppID] reaches a saga's calls.
	Facts map[string]string `json:"facts,omitempty"`
	Trace Trace             `json:"trace,omitzero"`
	Wait  *Wait             `json:"wait,omitzero"`
}

// FactAppID is the key of the only fact that is passed along a chain of commands.
const FactAppID = "app_id"

// Operator identifies who started a chain of commands.
type Operator struct {
	ID     string `json:"id"`
	Tenant string `json:"tenantId"`
	// ActedElsewhere says that the operator acted outside their own scope.
	ActedElsewhere bool `json:"actedElsewhere"`
}

// Trace is a W3C trace context.
type Trace struct {
	Parent  string `json:"traceparent,omitzero"`
	State   string `json:"tracestate,omitzero"`
	Baggage string `json:"baggage,omitzero"`
}
