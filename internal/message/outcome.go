package message

import (
	"cmp"

	"github.com/troupe/troupe/domain"
)

// SnapshotHop is the subscription of a hop that the commit itself reaches, since
// state reads are always current.
const SnapshotHop = "wow.snapshot"

// Outcome says that a command has reached a hop or, with an error, has ended there.
//
// An owner gives it a version and says whether it is a duplicate. The node where the command
// entered adds which command that was, with [Outcome.Describe].
type Outcome struct {
	domain.Result
	// Err is nil on success.
	Err *domain.Error
	// State answers a read.
	State *State
	// Position is the position of the command's commit in the partition's log or, for a duplicate, of the original
	// record. It is 0 if the command made no events.
	Position uint64
	// Basis is zero unless this service's store has confirmed the outcome.
	Basis Basis
	// Projected says that the hop's subscription is a projection, and not a saga.
	Projected bool
}

// Basis is the head of its partition's log as of which an outcome was confirmed. The outcome holds for as
// long as that is in the log. The heads of one generation follow from one another, so only the latest needs checking.
type Basis struct{ Position, Token, Generation uint64 }

// State is an aggregate with its value as JSON.
type State = domain.State[[]byte]

// Describe makes the outcome name its command, and the hop that this reaches by itself.
func (o *Outcome) Describe(c *Command) {
	o.Ref, o.Command, o.CommandID, o.RequestID, o.CorrelationID = c.Ref, c.Name, c.ID, c.RequestID, c.ID
	if c.Origin != nil {
		o.CorrelationID = cmp.Or(c.Origin.CorrelationID, c.ID)
	}
	if o.Hop = domain.Committed(c.Ref.Kind.Context); o.Err != nil && o.Err.Is(domain.ErrWaitTimeout) {
		o.Hop.Stage = domain.StageAccepted
	}
}

// EndsWith returns the outcome of a command that has ended with err, which may be nil.
func (c *Command) EndsWith(err *domain.Error) Outcome {
	outcome := Outcome{Err: err}
	outcome.Describe(c)
	return outcome
}

// Unpack returns the outcome as Go callers get it.
func (o Outcome) Unpack() (domain.Result, error) {
	if o.Err != nil {
		return o.Result, o.Err
	}
	return o.Result, nil
}

// Stopping returns the error with which any part of a node that is stopping refuses work.
func Stopping() *domain.Error { return domain.ErrClosing.Withf("the node is stopping") }

// NotInTime returns the error of a command that has not run by the end of its wait, and never will.
func NotInTime() *domain.Error {
	return domain.ErrWaitTimeout.Withf("the wait ran out before the command was decided")
}

// StillOpen returns the error of a command that may be running when its wait ends.
func StillOpen() *domain.Error {
	return domain.ErrWaitTimeout.Withf("the wait ended; the command may still commit")
}

// StoreUnavailable returns the error of a failed call to the store, whose own words clients must not see.
func StoreUnavailable(cause error) *domain.Error {
	return domain.ErrStorageUnavailable.Withf("the store is unavailable").WithCause(cause)
}
