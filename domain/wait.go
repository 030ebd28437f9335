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

// Hop is a point that a client can wait for. In a chain of hops, those after a
// saga's are about the commands that the saga calls.
type Hop struct {
	Stage Stage `json:"stage"`
	// Context, if set, is the only one in which the hop counts.
	Context string `json:"context,omitzero"`
	// Subscription is set for [StageHandled].
	Subscription string `json:"subscription,omitzero"`
}

// Accepted is the hop at which a command is admitted. A crash can still lose it.
func Accepted() Hop { return Hop{Stage: StageAccepted} }

// Committed is the hop at which a command of the given context is stored. An
// empty context stands for any.
func Committed(context string) Hop { return Hop{Stage: StageCommitted, Context: context} }

// Handled is the hop at which a saga has handled a command's commit.
func Handled(context, saga string) Hop {
	return Hop{Stage: StageHandled, Context: context, Subscription: saga}
}

// Wait is a client's wait as it follows a chain of commands.
type Wait struct {
	ID string `json:"id"`
	// Node, Address and Service say where the client waits. Address is that
	// node's internal one, if it has any.
	Node    string `json:"node"`
	Address string `json:"address,omitzero"`
	Service string `json:"service"`
	// Remaining starts with the hops of the command that carries the wait.
	Remaining []Hop `json:"remaining"`
	// Deadline is in Unix milliseconds.
	Deadline int64 `json:"deadline"`
}
