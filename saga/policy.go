package saga

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
)

// Policy says how subscriptions retry, park and save. A zero field has the default named.
type Policy struct {
	// Attempts is how often a commit is tried before its aggregate is parked: 5.
	Attempts int
	// OverloadAttempts is the separate budget for calls that are answered busy
	// or wait timeout: 20.
	OverloadAttempts int
	// Pause is the first pause between attempts: 100 ms. It doubles, up to 50
	// times that, or 100 times under overload.
	Pause time.Duration
	// SlowRetry is how long a parked aggregate rests before it is tried again:
	// 3 min. That doubles each time, for SlowRetries times in all: 10.
	SlowRetry   time.Duration
	SlowRetries int
	// ProbeInterval is how often a called context that is down is checked: 1 s.
	ProbeInterval time.Duration
	// InFlight bounds the unfinished commits of one saga in one partition: 1,024.
	InFlight int
	// SaveInterval is how often progress is stored: 1 s. What was handled since is
	// handled again after a crash.
	SaveInterval time.Duration
	// StopTimeout is how long running handlers get when their partition moves or
	// the node stops: 10 s.
	StopTimeout time.Duration
}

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
	code, reason string
	// final failures are not attempted again; overloads have their own budget.
	final, overload bool
	retryAfter      time.Duration
	// rejection is set if the handler did not deal with one. Only a person can mend that.
	rejection *domain.Error
	// awaits names the called context, if the failure should pass when that is well again.
	awaits string
}

// classify runs users' code, in the methods of err.
func classify(err error) failure {
	reason := fmt.Sprint(err)
	f := failure{code: codeHandler, reason: strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "\uFFFD")}
	_, f.final = errors.AsType[unrecoverableError](err)
	cause, ok := errors.AsType[*domain.Error](err)
	if !ok {
		return f
	}
	f.code, f.retryAfter = cause.Code, cause.RetryAfter
	f.overload = cause.Is(domain.ErrBusy) || cause.Is(domain.ErrWaitTimeout)
	if cause.Decided() {
		f.final, f.rejection = true, cause
	}
	if call, ok := errors.AsType[*callError](err); ok && cause.Retryable() {
		f.awaits = call.contract.Kind.Context
	}
	return f
}

// attempts counts the failures at one commit.
type attempts struct{ failed, overloaded int }

// next counts a failure, and returns the pause before the next attempt if there is to be one.
func (a *attempts) next(f failure, policy *Policy) (pause time.Duration, again bool) {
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
