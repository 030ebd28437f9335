package subscription

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/saga"
)

const (
	maxPauseFactor, maxOverloadPauseFactor = 50, 100
	// maxReason bounds the bytes of a failure's text that are stored.
	maxReason = 2048
	// codeHandler is the code of a failure that is the handler's own.
	codeHandler = "wow.subscription.failed"
)

// doubled returns first·2ⁿ, but at most limit.
func doubled(first time.Duration, n int, limit time.Duration) time.Duration {
	for ; n > 0 && first < limit; n-- {
		first *= 2
	}
	return min(first, limit)
}

// failure is a failed attempt, as far as the next step depends on it.
type failure struct {
	err          error
	code, reason string
	explained    string // for the log
	// A final failure is not attempted again, an overload has a budget of its own,
	// and an outage of the node's own store counts against none.
	final, overload, outage bool
	retryAfter              time.Duration
	// rejection is set if the handler did not deal with one, and rejectedCall to
	// that call's first id. Only a person can mend that.
	rejection    *domain.Error
	rejectedCall string
	// rejecter is the tenant of that call.
	rejecter string
	// awaits names the called context, if the failure should pass when that is well again.
	awaits string
}

// classify returns nil if err is.
func classify(err error) *failure {
	if err == nil {
		return nil
	}
	reason := fmt.Sprint(err)
	f := &failure{err: err, code: codeHandler, reason: strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "\uFFFD")}
	_ = partition.Guard(func() error { // the error's methods are users' code too
		f.inspect()
		return nil
	})
	return f
}

func (f *failure) inspect() {
	f.explained = partition.Explain(f.err)
	_, f.final = errors.AsType[spec.UnrecoverableError](f.err)
	cause, ok := errors.AsType[*domain.Error](f.err)
	if !ok {
		return
	}
	f.code, f.retryAfter = cause.Code, cause.RetryAfter
	f.overload = cause.Is(domain.ErrBusy) || cause.Is(domain.ErrWaitTimeout)
	if cause.Decided() {
		f.final, f.rejection = true, cause
	}
	switch call, ok := errors.AsType[*spec.CallError](f.err); {
	case !ok:
	case cause.Decided():
		f.rejectedCall, f.rejecter = call.FirstID, call.Target.Tenant
	case call.Local && cause.Is(domain.ErrStorageUnavailable):
		f.outage = true
	case cause.Retryable():
		f.awaits = call.Request.Contract.Kind.Context
	}
}

// attempts counts the failures at one commit.
type attempts struct{ failed, overloaded int }

// next counts a failure, and returns the pause before the next attempt if there is to be one.
func (a *attempts) next(f *failure, policy *saga.Policy) (pause time.Duration, again bool) {
	switch {
	case f.final:
		return 0, false
	case f.overload:
		a.overloaded++
		pause = doubled(policy.Pause, a.overloaded-1, maxOverloadPauseFactor*policy.Pause)
		pause -= rand.N(pause/2 + 1) //nolint:gosec // jitter
		return max(pause, f.retryAfter), a.overloaded < policy.OverloadAttempts
	default:
		a.failed++
		return doubled(policy.Pause, a.failed-1, maxPauseFactor*policy.Pause), a.failed < policy.Attempts
	}
}
