package spec

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/domain"
)

// Handling is one attempt of a saga at a commit. It is safe for concurrent use.
type Handling interface {
	// Seed is the same in every attempt at the commit.
	Seed() string
	// Call sends requests, under ids that derive from a seed. It fails unless all
	// were decided, and from then on the whole handling has failed.
	Call(ctx context.Context, seed string, requests ...domain.Request) ([]Outcome, error)
	// Rejected returns the call of this handling that got a rejection, or nil.
	Rejected(rejection *domain.Error) *CallError
	// TooLate reports that a run was used after its handler had returned.
	TooLate()
	// Step fills in a step's result. Any error but that of its function fails the whole handling.
	Step(ctx context.Context, step Step) error
	// State is Step for the state of an aggregate, which it decodes into value.
	State(ctx context.Context, runID string, kind domain.Kind, id string, value any) (domain.Lifetime, error)
	// HandleOrGiveUp calls one of the two handlers of the event at a place in the commit.
	HandleOrGiveUp(ctx context.Context, event int, handle func() error, giveUp func(cause error) error) error
}

// Step is a function whose first stored result all runs with one id share.
type Step struct {
	RunID, Name string
	// Do returns a pointer of the type that Result has.
	Do     func(ctx context.Context, key string) (any, error)
	Result any
}

// Outcome is how a call was decided. Rejection is nil if it succeeded.
type Outcome struct {
	domain.Result
	Rejection *domain.Error
}

// CallError is a call that was rejected or failed.
type CallError struct {
	Request domain.Request
	Target  domain.Ref
	// FirstID is the call's original id, and CommandID its current one. They differ once an operator's resume has
	// made it be decided again.
	FirstID, CommandID string
	Err                *domain.Error
	// Local says that the target is in this service, and Foreign that the commit's sender may not see it:
	// it is in another tenant, or the call is not for the owner that the sender is confined to.
	Local, Foreign bool
}

func (e *CallError) Error() string {
	return fmt.Sprintf("%s for %q: %v", e.Request.Contract, e.Target.ID, e.Err)
}

func (e *CallError) Unwrap() error { return e.Err }

// UnrecoverableError is a failure that a retry cannot fix.
type UnrecoverableError struct{ Err error }

func (e UnrecoverableError) Error() string { return e.Err.Error() }

func (e UnrecoverableError) Unwrap() error { return e.Err }

// Rows is a projection's rows in the tenant of one commit.
type Rows interface {
	// Open returns a row's slot, which holds a pointer to the row, or nil if the row is absent. If replace is set,
	// the caller will overwrite the slot without reading it.
	Open(key string, replace bool) *any
}
