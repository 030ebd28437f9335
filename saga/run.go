package saga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
)

const (
	// maxDepth is how many sagas a chain of commands may pass before it is taken for a loop.
	maxDepth = 64
	// maxAtOnce bounds the calls of one [Run.CallAll] that are under way together.
	maxAtOnce = 64
	// maxDerived bounds the calls that a wait is told of.
	maxDerived = 1000
)

// Run is one handling of one commit by a saga. It is safe for concurrent use,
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
	// ID is the same in every handling of this commit by this saga. It can serve
	// an outside system as an idempotency key.
	ID string

	saga   *Saga
	engine *Engine
	origin domain.Origin // of the calls

	mu      sync.Mutex
	called  map[string]bool // by request id
	failure error
	// What a wait is told: the ids of the calls that carried it and of the others,
	// and whether it has heard of a success and of a rejection.
	carriers, others        []string
	toldSuccess, toldReject bool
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
	outcome, err := r.call(ctx, request)
	if outcome.Rejection != nil {
		err = &callError{request.Contract, outcome.Ref, outcome.Rejection}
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
			outcomes[i], err = r.call(ctx, request)
			return err
		})
	}
	if err := calls.Wait(); err != nil {
		return nil, err
	}
	return outcomes, nil
}

// call returns an error only if the call was not decided.
func (r *Run) call(ctx context.Context, request domain.Request) (outcome Outcome, err error) {
	// CallAll runs this on goroutines of its own, and encoding runs users' code.
	err = partition.Guard(func() error {
		cmd, err := r.command(request)
		if err != nil {
			return err
		}
		report := r.engine.call(ctx, request.Contract, cmd)
		if report.Err != nil && !report.Err.Decided() {
			return &callError{request.Contract, cmd.Ref, report.Err}
		}
		r.tellWait(cmd, report)
		outcome = Outcome{report.Result, report.Err}
		return nil
	})
	if err == nil {
		return outcome, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure == nil {
		r.failure = err
	}
	return Outcome{}, r.failure
}

// command gives a request its id and origin. The id does not depend on the order
// of calls, which varies as soon as a handler ranges over a map.
func (r *Run) command(request domain.Request) (*partition.Command, error) {
	cmd := new(partition.Command)
	request.Tenant = cmp.Or(request.Tenant, r.Source.Tenant)
	refusal := cmd.FromRequest(request)
	switch {
	case refusal != nil:
		return nil, Unrecoverable(refusal)
	case !r.saga.mayCall(request.Contract):
		return nil, Unrecoverable(fmt.Errorf("%s is not listed in the saga's Calls", request.Contract))
	case request.RequestID != "" || request.Hops != nil:
		return nil, Unrecoverable(errors.New("a saga's call has a derived request id and is answered at its commit; use WithKey to tell calls apart"))
	case r.origin.Depth > maxDepth:
		return nil, Unrecoverable(fmt.Errorf("the chain of command %s has passed %d sagas, and looks like a loop", r.origin.CorrelationID, maxDepth))
	}
	target := cmd.Ref
	cmd.ID = partition.SagaPrefix + partition.DeriveID(r.ID, target.Kind.Context, target.Kind.Name, target.Tenant, target.ID, cmd.Name, request.Key)
	cmd.RequestID, cmd.Origin = cmd.ID, new(r.origin)
	if !wait.Concerns(cmd.Origin.Wait, target.Kind.Context) {
		cmd.Origin.Wait = nil
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure != nil {
		return nil, r.failure
	}
	if r.called[cmd.ID] {
		return nil, Unrecoverable(fmt.Errorf("%s is called twice for %q in one handling; give each call a key with WithKey", request.Contract, target.ID))
	}
	r.called[cmd.ID] = true
	return cmd, nil
}

// tellWait notes a decided call for the client that waits, if one does. Another
// service signals its own hops too, but may have no way back, and would race
// with the saga's signal: a rejection must not arrive after the wait has ended.
func (r *Run) tellWait(cmd *partition.Command, report wait.Report) {
	if r.origin.Wait == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	told := &r.toldSuccess
	if report.Err != nil {
		told = &r.toldReject
	}
	switch {
	case cmd.Origin.Wait == nil:
		r.others = append(r.others, cmd.ID)
	case *told:
		r.carriers = append(r.carriers, cmd.ID)
	default:
		*told = true
		r.carriers = append([]string{cmd.ID}, r.carriers...) // first, so that it is never cut off
		r.engine.config.Waits.Announce(cmd.Origin.Wait, report)
	}
}

// callError is a call that was rejected or failed.
type callError struct {
	contract *domain.Contract
	target   domain.Ref
	err      *domain.Error
}

func (e *callError) Error() string {
	return fmt.Sprintf("%s for %q: %v", e.contract, e.target.ID, e.err)
}

func (e *callError) Unwrap() error { return e.err }
