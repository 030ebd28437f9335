package core

import (
	"errors"
	"log/slog"
	"math"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// The longest pauses, as multiples of the first.
const maxPauseFactor, maxOverloadPauseFactor, maxOutagePauseFactor = 50, 100, 30

// CodeOutdated is the code of a failure at an event or a timer that only another build can read or handle.
const CodeOutdated = "wow.subscription.unknown-event"

// Failure is a failed attempt, as far as the next step depends on it.
type Failure struct {
	Code, Reason string
	// Explained is the reason for the log, with a panic's stack.
	Explained string
	// A Final failure is not attempted again, an Overload has a budget of its own,
	// and an Outage of the node's own store counts against none.
	Final, Overload, Outage bool
	RetryAfter              time.Duration
	// Rejected says that the handler did not deal with a rejection, so only an operator can resume it.
	// RejectedCall is then that call's first id, and Rejection what a waiting client may be told.
	Rejected     bool
	RejectedCall string
	Rejection    *domain.Error
	// Awaits names the called context, if the failure should pass when that is well again.
	Awaits string
	// Outdated is set with [CodeOutdated], to the [declarations.Binding.ID] under which it has failed.
	Outdated string
}

// Outdated returns the failure of an attempt under a binding, for an error that wraps [declarations.ErrOutdated].
func Outdated(b *declarations.Binding, err error) *Failure {
	return &Failure{Code: CodeOutdated, Reason: err.Error(), Explained: err.Error(), Final: true, Outdated: b.ID()}
}

// doubled returns first·2ⁿ, but at most limit. A pause follows from a count alone, since a stored count goes from node to node.
func doubled(first time.Duration, n int, limit time.Duration) time.Duration {
	for ; n > 0 && first < limit; n-- {
		first *= 2
	}
	return min(first, limit)
}

// attempts counts the failures at one commit.
type attempts struct {
	failed, overloaded int
	// giveUp is set if these are the attempts of a saga's give-up handler.
	giveUp *GiveUp
}

// next counts a failure, and returns the pause before the next attempt if there is to be one. Jitter is any number.
func (a *attempts) next(f *Failure, policy *spec.Policy, jitter uint64) (pause time.Duration, again bool) {
	switch {
	case f.Final:
		return 0, false
	case f.Overload:
		a.overloaded++
		pause = doubled(policy.Pause, a.overloaded-1, maxOverloadPauseFactor*policy.Pause)
		pause -= time.Duration(jitter % uint64(pause/2+1))
		return max(pause, f.RetryAfter), a.overloaded < policy.OverloadAttempts
	default:
		a.failed++
		return doubled(policy.Pause, a.failed-1, maxPauseFactor*policy.Pause), a.failed < policy.Attempts
	}
}

// park marks a cursor as parked at its first commit. One that was parked before keeps its count of slow retries.
func park(c *progress.Cursor, f *Failure, policy *spec.Policy, now time.Time) {
	p := progress.Parking{Code: f.Code, Reason: f.Reason, Since: now.UTC(), Awaits: f.Awaits, RejectedCall: f.RejectedCall, Outdated: f.Outdated}
	if c.Parking != nil {
		p.Since, p.Retries, p.NextRetry = c.Parking.Since, c.Parking.Retries, c.Parking.NextRetry
		p.Failures, p.LastFailure = c.Parking.Failures+1, now.UTC()
	}
	if f.Rejected {
		p.NextRetry = time.Time{} // a retry would get the same stored rejection
	} else if p.NextRetry.IsZero() {
		p.NextRetry = nextSlowRetry(p.Retries, policy, now)
	}
	c.Parking = &p
}

func nextSlowRetry(retries int, policy *spec.Policy, now time.Time) time.Time {
	if retries >= policy.SlowRetries {
		return time.Time{}
	}
	return now.Add(doubled(policy.SlowRetry, retries, math.MaxInt64/4)).UTC()
}

func (c *Core) logParked(name progress.Name, cursor *progress.Cursor, f *Failure) {
	c.emit(&Log{
		Level: slog.LevelWarn, Message: "parked an aggregate", Subscription: name.String(), Each: true,
		Attributes: []any{"aggregate", cursor.Ref, "version", cursor.Version, "reason", f.Explained},
	})
}

func (c *Core) logResumed(name progress.Name, ref domain.Ref) {
	c.emit(&Log{Level: slog.LevelInfo, Message: "resumed an aggregate", Subscription: name.String(), Each: true, Attributes: []any{"aggregate", ref}})
}

// outage counts the failures in a row of something that needs the store.
type outage struct {
	failures, races int
	last            time.Time
}

// pause counts a failure, and returns how long to wait before the next try.
func (o *outage) pause(now time.Time, policy *spec.Policy) time.Duration {
	longest := maxOutagePauseFactor * policy.ProbeInterval
	if now.Sub(o.last) > 4*longest {
		o.failures = 0
	}
	o.failures, o.last = o.failures+1, now
	return doubled(policy.ProbeInterval, o.failures-1, longest)
}

// raced counts a lost race, and returns how long to wait. A node that keeps losing does not spin.
func (o *outage) raced(policy *spec.Policy) time.Duration {
	if o.races++; o.races == 1 {
		return 0
	}
	return doubled(time.Millisecond, o.races-2, policy.ProbeInterval)
}

// afterFault logs why a projection, or a session if that is "", has dropped what it had in memory.
// If the log has lost records, it empties the log caches. It returns how long to wait before loading again.
func (c *Core) afterFault(o *outage, err error, projection string) time.Duration {
	switch {
	case errors.Is(err, store.ErrConflict):
		c.log(slog.LevelDebug, "another node has changed the subscriptions' progress", projection, "error", err)
		c.redeclare() // that may be what has changed
		return o.raced(&c.config.Policy)
	case errors.Is(err, store.ErrLost):
		c.forgetLogs() // or the next load would take the lost records from the cache
		c.log(slog.LevelWarn, "subscriptions go back to their stored progress", projection, "error", err)
		return o.raced(&c.config.Policy)
	case !c.stopping:
		c.log(slog.LevelWarn, "subscriptions pause until the store works again", projection, "error", err)
	}
	return o.pause(c.now, &c.config.Policy)
}
