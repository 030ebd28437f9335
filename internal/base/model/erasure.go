package model

// The built-in commands of every aggregate, and the first event of their commits. No declared name has a dot.
const (
	ForgetCommand  = "wow.forget"
	ForgottenEvent = "wow.forgotten"
	DeleteCommand  = "wow.delete"
	DeletedEvent   = "wow.deleted"
	// ErasedEvent stands for the events of a deleted aggregate's earlier commits. Nothing handles it.
	ErasedEvent = "wow.erased"
)

// IsErasureCommand reports whether a command forgets or deletes.
func IsErasureCommand(name string) bool { return name == ForgetCommand || name == DeleteCommand }

// IsErasureEvent reports whether an event is that of such a command.
func IsErasureEvent(name string) bool { return name == ForgottenEvent || name == DeletedEvent }
