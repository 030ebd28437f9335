package saga

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
)

// maxAtOnce bounds the calls of one [Run.CallAll] that are under way together.
const maxAtOnce = 64

// Run is one handling of one event by a saga. It is safe for concurrent use,
// until the handler returns.
//
// Once a call has failed without a decision, the handling has failed whatever
// the handler makes of it, and further calls are not sent. So a saga never
// takes "no answer" for "no", and compensates for what may yet succeed.
type Run struct {
	// Source is the aggregate that made the commit, at Version and Time.
	Source  domain.Ref
	Version int64
	Time    time.Time
	// Index is the event's place in its commit. If several events of one commit
	// lead to the same call, it can be the key that tells them apart.
	Index int
	// ID is the same in every handling of this event by this saga. It can serve
	// an outside system as an idempotency key. A compensation has its own.
	ID string

	seed         string // of its calls' ids
	handling     *handling
	compensating bool
	mu           sync.Mutex
	then         []domain.Request
}

// Outcome is how the target decided a call.
type Outcome struct {
	domain.Result
	// Rejection is nil if the call succeeded.
	Rejection *domain.Error
}

// Call sends a command and waits for its commit. If the target rejects it, the
// error wraps a [*domain.Error] that is [domain.Error.Decided]; match it with
// [errors.Is]. Return any other error.
func (r *Run) Call(ctx context.Context, request domain.Request) (domain.Result, error) {
	outcome, err := r.handling.call(ctx, r.seed, request)
	if outcome.Rejection != nil {
		err = r.handling.rejectedCall(outcome.Rejection)
	}
	return outcome.Result, err
}

// CallAll sends commands concurrently, in no particular order. Unless it fails,
// all were decided, and the outcomes are in the order of the requests.
func (r *Run) CallAll(ctx context.Context, requests ...domain.Request) ([]Outcome, error) {
	outcomes := make([]Outcome, len(requests))
	var calls errgroup.Group
	calls.SetLimit(maxAtOnce)
	for i, request := range requests {
		calls.Go(func() (err error) {
			outcomes[i], err = r.handling.call(ctx, r.seed, request)
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return nil, err
	}
	return outcomes, nil
}

// Then has commands sent, as by [Run.CallAll], once the handler has returned
// nil. Each one that is rejected goes to its [OnRejected] handler.
func (r *Run) Then(requests ...domain.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.then = append(r.then, requests...)
}

// conclude does what is left when a handler has returned err.
func (r *Run) conclude(ctx context.Context, err error) error {
	r.mu.Lock()
	requests := r.then
	r.then = nil
	r.mu.Unlock()
	if err != nil {
		return r.compensate(ctx, err)
	}
	outcomes, err := r.CallAll(ctx, requests...)
	for _, outcome := range outcomes {
		if outcome.Rejection != nil {
			err = errors.Join(err, r.compensate(ctx, outcome.Rejection))
		}
	}
	return err
}

// compensate gives a rejection to its handler, and returns any other error.
func (r *Run) compensate(ctx context.Context, err error) error {
	rejection, _ := errors.AsType[*domain.Error](err)
	call := r.handling.rejectedCall(rejection)
	if call == nil {
		return err
	}
	handle := r.handling.saga.compensations[call.request.Contract.String()]
	if handle != nil && !r.compensating {
		// Its calls must differ from the handler's own, and from those for other rejections.
		id := partition.DeriveID(r.seed, call.commandID)
		compensation := &Run{Source: r.Source, Version: r.Version, Time: r.Time, Index: r.Index, ID: id, seed: id, handling: r.handling, compensating: true}
		return compensation.conclude(ctx, handle(ctx, compensation, call))
	}
	if errors.Is(err, call) {
		return err
	}
	return call // which says more than the bare rejection
}

// callError is a call that was rejected or failed.
type callError struct {
	request domain.Request
	target  domain.Ref
	// firstID is the call's id in its first generation, and commandID in this one.
	firstID, commandID string
	err                *domain.Error
	local              bool // the target is in this service
}

func (e *callError) Error() string {
	return fmt.Sprintf("%s for %q: %v", e.request.Contract, e.target.ID, e.err)
}

func (e *callError) Unwrap() error { return e.err }
