package domain

// Stage is how far a command has come.
type Stage string

// The values of Stage.
const (
	StageAccepted  Stage = "accepted" // admitted, and not yet durable
	StageCommitted Stage = "committed"
	StageHandled   Stage = "handled" // by a subscription
)

// MaxHops is the length of the longest chain that a client may wait for.
const MaxHops = 16

// Hop is a stage that a client can wait for. In a chain, the hops that follow a saga's hop refer to the commands
// that the saga calls.
type Hop struct {
	Stage Stage `json:"stage"`
	// Context, if set, restricts the hop to that context.
	Context string `json:"context,omitzero"`
	// Subscription is set for [StageHandled].
	Subscription string `json:"subscription,omitzero"`
}

// Accepted is the hop at which a command is admitted. A crash can still lose it.
func Accepted() Hop { return Hop{Stage: StageAccepted} }

// Committed is the hop at which a command of the given context is stored. An empty context matches any.
func Committed(context string) Hop { return Hop{Stage: StageCommitted, Context: context} }

// Handled is the hop at which a saga or a projection has handled a command's commit.
func Handled(context, subscription string) Hop {
	return Hop{Stage: StageHandled, Context: context, Subscription: subscription}
}

// Wait describes a waiting client. It is passed along the chain of commands.
type Wait struct {
	ID string `json:"id"`
	// Node, Address and Service say where the client waits. Address is that node's internal address, if it has one.
	Node    string `json:"node"`
	Address string `json:"address,omitzero"`
	Service string `json:"service"`
	// Remaining starts with the hops of the command that carries the wait.
	Remaining []Hop `json:"remaining"`
	// Deadline is in Unix milliseconds.
	Deadline int64 `json:"deadline"`
}
