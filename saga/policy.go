package saga

import (
	"errors"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/subscription/spec"
)

// Policy says how sagas, projections and timers retry, park and save. In a node's config, a zero
// field has the default named. In the policy of one saga or projection it has the node's value,
// and ProbeInterval, SaveInterval and StopTimeout must be zero.
type Policy struct {
	// Attempts is how many times a commit is tried before its aggregate is parked: 5.
	Attempts int
	// OverloadAttempts is a separate budget for calls that fail with [domain.ErrBusy] or [domain.ErrWaitTimeout],
	// and for transient SQL errors, such as a deadlock: 20.
	OverloadAttempts int
	// Pause is the first pause between attempts: 100 ms. It doubles, up to 50
	// times that, or 100 times under overload.
	Pause time.Duration
	// SlowRetry is how long a parked aggregate waits before it is tried again: 3 min. The wait doubles each time.
	// SlowRetries is the number of such retries: 10.
	SlowRetry   time.Duration
	SlowRetries int
	// Timeout ends the context of one attempt, which then counts as failed. By default a saga has none,
	// the functions of a projection have 25 s for one commit, and those of an SQL projection 10 s.
	Timeout time.Duration
	// Concurrency bounds the handlers of one saga that run at once on a node: 1,024. Tenants take
	// turns, and one gets at most 15 in 16 of them. A projection takes one commit at a time.
	Concurrency int
	// ProbeInterval is how often a called context is checked while it is down: 1 s. While the store is down, the
	// pause between checks of the store doubles, up to 30 times this interval.
	ProbeInterval time.Duration
	// InFlight bounds the unfinished commits that one saga keeps in memory for one partition: 1,024.
	// Further ones wait in the log.
	InFlight int
	// SaveInterval is how often progress is stored: 1 s. After a crash, the commits since the last save are handled
	// again.
	SaveInterval time.Duration
	// StopTimeout is how long running handlers have to finish when their partition moves or the node stops: 10 s.
	StopTimeout time.Duration
}

// withPolicy gives a subscription a policy of its own.
func withPolicy(s spec.Subscription, p Policy) spec.Subscription {
	var faults []error
	if min(p.Attempts, p.OverloadAttempts, p.SlowRetries, p.Concurrency, p.InFlight) < 0 || min(p.Pause, p.SlowRetry, p.Timeout) < 0 {
		faults = append(faults, errors.New("its policy has a negative field"))
	}
	if p.ProbeInterval != 0 || p.SaveInterval != 0 || p.StopTimeout != 0 {
		faults = append(faults, errors.New("its policy sets ProbeInterval, SaveInterval or StopTimeout, which only the node's can"))
	}
	if s.Revision > 0 && (p.Concurrency > 1 || p.InFlight != 0) {
		faults = append(faults, errors.New("its policy sets Concurrency or InFlight, but a projection takes one commit at a time, in order"))
	}
	s.Policy, s.Faults = spec.Policy(p), slices.Concat(s.Faults, faults)
	return s
}

// Unrecoverable marks a handler's error as one that a retry cannot fix, so that the aggregate is parked at once.
func Unrecoverable(err error) error {
	if err == nil {
		return nil
	}
	return spec.UnrecoverableError{Err: err}
}

// These errors say why a resume or a skip changed nothing.
var (
	ErrNotParked = errors.New("the aggregate is not parked")
	ErrResuming  = errors.New("the aggregate is being resumed")
	ErrErasing   = errors.New("a projection cannot skip a commit that forgets or deletes the aggregate; fix its handler, and resume it")
)
