package subscription

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

const (
	// maxCalls bounds the calls of one handling, and maxAtOnce those of one CallAll that are under way together.
	maxCalls, maxAtOnce = 100_000, 64
)

var errTooManyCalls = saga.Unrecoverable(fmt.Errorf("a saga makes at most %d calls for one commit", maxCalls))

// handling is one attempt of a saga at a commit. It holds what the runs of its events share.
type handling struct {
	engine      *Engine
	saga        *spec.Saga
	source      *store.Record
	seed        string
	hop         domain.Hop    // as the commit's wait names it, if it has one
	origin      domain.Origin // of the calls
	generations progress.Generations
	attempt     *core.Attempt
	journal     progress.Journal
	guard       atomic.Pointer[guard] // set while a handler runs that the saga may give up on

	mu       sync.Mutex
	called   map[string]bool // by request id, and steps by theirs
	rejected map[*domain.Error]*spec.CallError
	failure  error
	calls    []message.Outcome // those that were decided, if the commit carries a wait
	bases    []core.Basis
}

// handle makes one attempt at a commit: it runs the handlers of its events, in order.
func (e *Engine) handle(ctx context.Context, r *subscriber, a *core.Attempt) error {
	commit := e.binding().ShownRecord(a.Commit)
	origin, err := message.DecodeOrigin(commit.Origin)
	if err != nil {
		return saga.Unrecoverable(err)
	}
	attempt := Attempt{Context: r.saga.Context, Name: r.saga.Name, Commit: commit, Trace: origin.Trace}
	return e.config.Watch.around(ctx, attempt, func(ctx context.Context) error { return e.runHandlers(ctx, r, a, &origin) })
}

func (e *Engine) runHandlers(ctx context.Context, r *subscriber, a *core.Attempt, origin *domain.Origin) error {
	s, commit := r.saga, a.Commit
	h := &handling{
		engine: e, saga: s, source: commit, origin: causedBy(commit, origin), generations: a.Generations,
		called: map[string]bool{}, rejected: map[*domain.Error]*spec.CallError{},
		attempt: a, journal: progress.Journal{Saga: r.Name, Ref: commit.Ref, Position: commit.Head.Position, Version: commit.Version},
	}
	h.hop, h.origin.Wait = e.awaited(r, origin.Wait)
	if w := h.origin.Wait; w != nil { // a called service follows only a wait that has its caller's name
		w.Service = e.binding().Shown(deploy.Service, w.Service)
	}
	h.origin.Depth, h.origin.Trace = origin.Depth+1, origin.Trace
	h.seed = seedOf(r.Name, h.origin.CausationID, commit)
	err := e.react(ctx, r, a.Filter, commit, h)

	h.mu.Lock()
	defer h.mu.Unlock()
	err, h.failure, a.Bases = cmp.Or(h.failure, err), errEnded, slices.Clip(h.bases)
	switch {
	case errors.Is(err, errLoop):
		return saga.Unrecoverable(fmt.Errorf("%w: %s", errLoop, e.traceBack(ctx, commit)))
	case h.origin.Wait != nil:
		if err == nil && wait.IsOpen(h.origin.Wait) {
			h.tellWait(origin)
		}
		h.remember(ctx, err)
	}
	return err
}

// seedOf returns what the ids of a saga's calls for a commit derive from, given its stored name. With
// the command's id, a version that is made anew after a restore is another commit.
func seedOf(saga, causationID string, commit *store.Record) string {
	context, name, _ := strings.Cut(saga, "/")
	return message.DeriveID(context, name, causationID, commit.CommandID)
}

var errEnded = errors.New("the handler has returned, so its run makes no more calls")

// causedBy returns the origin of a command that a commit causes. It has depth 0 and no trace, because a timer may
// fire long after its commit's trace has ended.
func causedBy(commit *store.Record, origin *domain.Origin) domain.Origin {
	return domain.Origin{
		Owner: origin.Owner, Space: origin.Space, Operator: origin.Operator,
		CorrelationID: cmp.Or(origin.CorrelationID, commit.CommandID), CausationID: CausationID(commit),
		Facts: message.PropagatedFacts(origin.Facts),
	}
}

// Seed implements [spec.Handling].
func (h *handling) Seed() string { return h.seed }

// Call implements [spec.Handling].
func (h *handling) Call(ctx context.Context, seed string, requests ...domain.Request) (_ []spec.Outcome, err error) {
	if err := h.admit(len(requests)); err != nil {
		return nil, err
	}
	outcomes := make([]spec.Outcome, len(requests))
	if len(requests) == 1 {
		outcomes[0], err = h.call(ctx, seed, requests[0])
		return outcomes, err
	}
	var calls errgroup.Group
	calls.SetLimit(maxAtOnce)
	for i, request := range requests {
		calls.Go(func() (err error) {
			outcomes[i], err = h.call(ctx, seed, request)
			return err
		})
	}
	return outcomes, calls.Wait()
}

// admit checks that the handling may make more calls, before any of them is sent.
func (h *handling) admit(calls int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if errors.Is(h.failure, errEnded) {
		h.TooLate()
	}
	if len(h.called)+calls > maxCalls {
		h.failure = cmp.Or(h.failure, errTooManyCalls)
	}
	return h.failure
}

// TooLate implements [spec.Handling].
func (h *handling) TooLate() {
	h.engine.config.Logger.Error("a saga used its run after the handler had returned, and the call was not sent",
		"subscription", h.saga.NameAt(0), "aggregate", h.engine.binding().ShownRef(h.source.Ref), "version", h.source.Version)
}

// call returns an error only if the call was not decided.
func (h *handling) call(ctx context.Context, seed string, request domain.Request) (outcome spec.Outcome, err error) {
	// This may be on a goroutine of its own, and encoding runs users' code.
	err = panics.Catch(func() error {
		cmd, firstID, invalid, err := h.command(seed, request)
		if err != nil {
			return err
		}
		target := h.engine.targets[request.Contract.Kind.Context]
		report, basis := cmd.EndsWith(invalid), core.Basis{}
		if invalid == nil {
			guard, id := h.guard.Load(), cmd.ID
			if err := guard.open(ctx, id); err != nil {
				return err
			}
			if report, basis = target.call(ctx, request.Contract, cmd); report.Err == nil || report.Err.Decided() {
				guard.close(id)
			}
		}
		outcome.Result = report.Result
		h.mu.Lock()
		defer h.mu.Unlock()
		if basis.Head.Position > 0 {
			h.bases = append(h.bases, basis)
		}
		if report.Err != nil {
			call := &spec.CallError{
				Request: request, Target: report.Ref, FirstID: firstID, CommandID: cmd.ID, Err: new(*report.Err),
				Local: target.local, Foreign: cmd.Ref.Tenant != h.source.Ref.Tenant || h.leavesOwner(cmd),
			}
			if !report.Err.Decided() {
				return call
			}
			outcome.Rejection, h.rejected[call.Err] = call.Err, call
		}
		if h.origin.Wait != nil && !h.leavesOwner(cmd) {
			h.calls = append(h.calls, report)
		}
		return nil
	})
	if err == nil {
		return outcome, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = cmp.Or(h.failure, err)
	return spec.Outcome{}, h.failure
}

// command gives a request its id and origin. The id does not depend on the order
// of calls, which varies as soon as a handler ranges over a map, nor on renames.
//
// Invalid is set for a call that no build of any target could take. It stands for a rejection:
// the call gets it each time, without being sent, so the saga may compensate.
func (h *handling) command(seed string, request domain.Request) (cmd *message.Command, firstID string, invalid *domain.Error, err error) {
	switch {
	case request.Contract == nil:
		return nil, "", nil, saga.Unrecoverable(errors.New("a saga's call is made by a declared command"))
	case !h.saga.MayCall(request.Contract):
		return nil, "", nil, saga.Unrecoverable(fmt.Errorf("%s is not listed in the saga's Calls", request.Contract))
	case request.RequestID != "" || request.Hops != nil:
		return nil, "", nil, saga.Unrecoverable(errors.New("a saga's call has a derived request id and is answered at its commit; use WithKey to tell calls apart"))
	case h.origin.Depth > maxDepth:
		return nil, "", nil, errLoop
	}
	cmd = new(message.Command)
	request.Tenant = cmp.Or(request.Tenant, h.source.Ref.Tenant)
	owner, badOwner := h.takeOwner(&request)
	refusal := cmp.Or(cmd.FromRequest(request), badOwner)
	if refusal == nil {
		refusal = cmd.CheckSendable(request.Contract)
	}
	if refusal != nil {
		invalid = domain.ErrInvalid.Withf("%s", refusal.Message)
	}
	binding := h.engine.binding()
	target, name := binding.StoredRef(cmd.Ref), binding.StoredMember(deploy.Command, cmd.Ref.Kind, cmd.Name)
	firstID = message.SagaPrefix + message.DeriveID(seed, target.Kind.Context, target.Kind.Name, target.Tenant, target.ID, name, request.Key)
	cmd.ID = firstID
	if h.generations[firstID] > 0 {
		cmd.ID += "." + strconv.Itoa(h.generations[firstID])
	}
	cmd.RequestID, cmd.Origin = cmd.ID, new(h.origin)
	if cmd.Origin.Owner = owner; !h.carriesWait(cmd.Ref) || h.leavesOwner(cmd) {
		cmd.Origin.Wait = nil
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.called[cmd.ID] && h.failure == nil {
		return nil, "", nil, saga.Unrecoverable(fmt.Errorf("%s is called twice for %q in one handling; give each call a key with WithKey", request.Contract, target.ID))
	}
	h.called[cmd.ID] = true
	return cmd, firstID, invalid, h.failure
}

// Rejected implements [spec.Handling].
func (h *handling) Rejected(rejection *domain.Error) *spec.CallError {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.rejected[rejection]
}
