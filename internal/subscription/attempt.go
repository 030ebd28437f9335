package subscription

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

const (
	// maxReason bounds the bytes of a failure's text that are stored.
	maxReason = 2048
	// codeHandler is the code of a failure in the handler itself.
	codeHandler = "wow.subscription.failed"
)

// exited is the failure of a handler that ended its goroutine.
var exited = classify(fmt.Errorf("the handler %w", actor.ErrExited))

// attempt runs a saga's handlers or fires a timer, and fills in the results.
func (e *Engine) attempt(ctx context.Context, a *core.Attempt) {
	r, limited := e.subscribers[a.Subscription.Index], ctx
	if r.Policy.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, r.Policy.Timeout)
		defer cancel()
	}
	a.Failure = exited
	var err error
	if r.isTimers() {
		err = e.fire(limited, a)
	} else {
		err = e.handle(limited, r, a)
	}
	if a.Failure = classify(err); err == nil {
		return
	}
	if limited.Err() != nil && ctx.Err() == nil && !a.Failure.Final { // a timeout uses up an attempt, even if a call reported overload or an outage
		a.Failure = classify(fmt.Errorf("the attempt did not end within its timeout of %s: %s", r.Policy.Timeout, a.Failure.Reason))
	}
	if logger := e.config.Logger; logger.Enabled(ctx, slog.LevelDebug) {
		logger.Debug("an attempt failed", "subscription", r.declared.NameAt(0), "aggregate", e.binding().ShownRef(a.Commit.Ref), "version", a.Commit.Version, "error", a.Failure.Explained)
	}
}

// outdatedError carries the failure of an attempt that needs another build.
type outdatedError struct{ failure *core.Failure }

func (e outdatedError) Error() string { return e.failure.Reason }

// classify describes a handler's error as a failure. It returns nil if err is nil.
func classify(err error) *core.Failure {
	if err == nil {
		return nil
	}
	if outdated, ok := err.(outdatedError); ok { //nolint:errorlint // unwrapping would run users' code, and this is never wrapped
		return outdated.failure
	}
	reason := fmt.Sprint(err)
	reason = strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "\uFFFD")
	f := &core.Failure{Code: codeHandler, Reason: reason, Explained: reason}
	_ = panics.Catch(func() error { // the error's methods are users' code too
		inspect(f, err)
		return nil
	})
	return f
}

func inspect(f *core.Failure, err error) {
	f.Explained = panics.Explain(err)
	_, f.Final = errors.AsType[spec.UnrecoverableError](err)
	_, f.Outage = errors.AsType[outageError](err)
	if errors.Is(err, errErased) {
		f.Code, f.Final, f.Rejected = codeErased, true, true
	}
	cause, ok := errors.AsType[*domain.Error](err)
	if !ok {
		f.Overload = errors.Is(err, store.ErrUnavailable)
		return
	}
	f.Code, f.RetryAfter = strings.ToValidUTF8(cause.Code, "\uFFFD"), cause.RetryAfter
	f.Overload = cause.Is(domain.ErrBusy) || cause.Is(domain.ErrWaitTimeout)
	if cause.Decided() {
		f.Final, f.Rejected, f.Rejection = true, true, cause
	}
	switch call, ok := errors.AsType[*spec.CallError](err); {
	case !ok:
	case cause.Decided():
		if f.RejectedCall = call.FirstID; call.Foreign {
			f.Rejection = nil
		}
	case call.Local && cause.Is(domain.ErrStorageUnavailable):
		f.Outage = true
	case cause.Retryable():
		f.Awaits = call.Request.Contract.Kind.Context
	}
}

// fire sends the command of a timer that is due. A rejection counts as success.
func (e *Engine) fire(ctx context.Context, a *core.Attempt) error {
	commit := a.Commit
	origin, badOrigin := message.DecodeOrigin(commit.Origin)
	change, badChange := aggregate.DecodeTimerChange(commit.Events[0].Data)
	if err := errors.Join(badOrigin, badChange); err != nil {
		return spec.UnrecoverableError{Err: err}
	}
	binding := e.binding()
	cmd, err := change.Firing(commit, binding)
	switch {
	case a.Skipped && cmd != nil:
		aggregate.SkipFiring(cmd)
	case err != nil:
		return outdatedError{core.Outdated(binding, err)}
	case cmd == nil:
		return nil
	}
	cmd.Origin = new(causedBy(commit, &origin))
	attempt := Attempt{Context: spec.TimersContext, Name: "timers", Commit: binding.ShownRecord(commit), Trace: origin.Trace, Timer: true}
	return e.config.Watch.around(ctx, attempt, func(ctx context.Context) error {
		outcome, basis := e.targets[spec.TimersContext].call(ctx, nil, cmd)
		if a.Bases = []core.Basis{basis}; outcome.Err != nil && !outcome.Err.Decided() {
			contract := &domain.Contract{Kind: domain.Kind{Context: spec.TimersContext, Name: "timer"}, Name: change.Slot}
			return &spec.CallError{Request: domain.Request{Contract: contract}, Target: attempt.Commit.Ref, Err: outcome.Err, Local: true}
		}
		return nil
	})
}
