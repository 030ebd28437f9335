package saga

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// Run is one handling of one event by a saga. It is safe for concurrent use,
// until the handler returns.
//
// Once a call has failed without being decided, the run has failed, whatever the handler returns, and further calls
// are not sent. So a saga cannot mistake a missing answer for a rejection, and compensate for a call that may still
// succeed.
type Run struct {
	Cause
	// Index is the event's position in its commit. If several events of one commit lead to the same call, use it as
	// the key that distinguishes the calls.
	Index int
	// ID is the same each time this saga handles this event, so an outside system can use it as an idempotency key.
	// A compensation has a different ID.
	ID string

	seed         string // the ids of its calls derive from this
	saga         *Saga
	handling     spec.Handling
	compensating bool
	mu           sync.Mutex
	then         []domain.Request
	concluded    bool
}

func (s *Saga) newRun(d spec.Delivery) *Run {
	handling := d.Scope.(spec.Handling)
	seed := handling.Seed()
	return &Run{Cause: causeOf(d), Index: d.Index, ID: seed + "-" + strconv.Itoa(d.Index), seed: seed, saga: s, handling: handling}
}

// Outcome is how the target decided a call.
type Outcome struct {
	domain.Result
	// Rejection is nil if the call succeeded.
	Rejection *domain.Error
}

// Call sends a command and waits for its commit. If the target rejects it, the error wraps a [*domain.Error] that
// is [domain.Error.Decided]; match it with [errors.Is]. The handler should return any other error.
func (r *Run) Call(ctx context.Context, request domain.Request) (domain.Result, error) {
	outcomes, err := r.handling.Call(ctx, r.seed, request)
	if err != nil {
		return domain.Result{}, err
	}
	if rejection := outcomes[0].Rejection; rejection != nil {
		err = r.handling.Rejected(rejection)
	}
	return outcomes[0].Result, err
}

// CallAll sends commands concurrently, in no particular order. If the error is nil, all of them were decided, and
// the outcomes are in the order of the requests.
func (r *Run) CallAll(ctx context.Context, requests ...domain.Request) ([]Outcome, error) {
	decided, err := r.handling.Call(ctx, r.seed, requests...)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(decided))
	for i, outcome := range decided {
		outcomes[i] = Outcome(outcome)
	}
	return outcomes, nil
}

// Then queues commands to be sent, as by [Run.CallAll], once the handler has returned nil. Each rejection goes to
// the command's [OnRejected] handler.
func (r *Run) Then(requests ...domain.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.concluded {
		r.handling.TooLate()
		return
	}
	r.then = append(r.then, requests...)
}

// conclude finishes a run whose handler returned err. It sends the commands queued by Then, and compensates for
// rejections.
func (r *Run) conclude(ctx context.Context, err error) error {
	r.mu.Lock()
	requests := r.then
	r.then, r.concluded = nil, true
	r.mu.Unlock()
	if err != nil {
		return r.compensateAll(ctx, err)
	}
	outcomes, err := r.CallAll(ctx, requests...)
	for _, outcome := range outcomes {
		if outcome.Rejection != nil {
			err = errors.Join(err, r.compensate(ctx, outcome.Rejection))
		}
	}
	return err
}

// compensateAll compensates for each rejection that a handler's error holds. If it joins other failures too, only those
// are returned: the attempt is made again, and meets the same rejections.
func (r *Run) compensateAll(ctx context.Context, err error) error {
	var calls []*spec.CallError
	var rejections, others []error
	for _, part := range unjoin(err) {
		if call := r.rejectedCall(part); call == nil {
			others = append(others, part)
		} else if !slices.Contains(calls, call) {
			calls, rejections = append(calls, call), append(rejections, part)
		}
	}
	switch {
	case rejections == nil:
		return err
	case others != nil && errors.As(err, new(spec.UnrecoverableError)):
		return Unrecoverable(errors.Join(others...))
	case others != nil:
		return errors.Join(others...)
	}
	for i, rejection := range rejections {
		rejections[i] = r.compensate(ctx, rejection)
	}
	return errors.Join(rejections...)
}

// unjoin returns the errors that err joins, at any depth, or else err alone. A [domain.Error] is one, whatever its cause.
func unjoin(err error) (parts []error) {
	for inner := err; inner != nil; inner = errors.Unwrap(inner) {
		switch inner := inner.(type) { //nolint:errorlint // the loop unwraps
		case *domain.Error:
			return []error{err}
		case interface{ Unwrap() []error }:
			for _, part := range inner.Unwrap() {
				parts = append(parts, unjoin(part)...)
			}
			return parts
		}
	}
	return []error{err}
}

// rejectedCall returns the call of this handling whose rejection an error wraps, or nil.
func (r *Run) rejectedCall(err error) *spec.CallError {
	rejection, _ := errors.AsType[*domain.Error](err)
	return r.handling.Rejected(rejection)
}

// compensate passes a rejection to its [OnRejected] handler, and returns any other error.
func (r *Run) compensate(ctx context.Context, err error) error {
	call := r.rejectedCall(err)
	if call == nil {
		return err
	}
	handle := r.saga.compensations[call.Request.Contract.String()]
	if handle != nil && !r.compensating {
		// The ids of its calls must differ from those of the event's handler, and from those of other compensations.
		id := message.DeriveID(r.seed, call.CommandID)
		compensation := &Run{Cause: r.Cause, Index: r.Index, ID: id, seed: id, saga: r.saga, handling: r.handling, compensating: true}
		return compensation.conclude(ctx, handle(ctx, compensation, call))
	}
	if errors.Is(err, call) {
		return err
	}
	return call // it has more detail than the rejection alone
}
