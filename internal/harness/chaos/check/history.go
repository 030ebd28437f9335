// Package check judges a run: what the clients saw, and what the store holds.
// Each error that it yields or returns in a list is a violation.
package check

import (
	"fmt"
	"math"
	"time"

	"github.com/troupe/troupe/internal/harness/chaos/bank"
)

// History is every attempt that clients made on one account.
type History struct {
	Account  string
	Attempts []Attempt
}

// Attempt is one sending of a request. Its times count from the start of the run.
type Attempt struct {
	Request      bank.Request
	Answer       bank.Answer
	Node         int
	Call, Return time.Duration
}

func (a Attempt) String() string {
	return fmt.Sprintf("%s got %s from node %d between %.4f s and %.4f s", a.Request, a.Answer.Outcome, a.Node, a.Call.Seconds(), a.Return.Seconds())
}

// never is the return of a request that no answer settled.
const never = time.Duration(math.MaxInt64)

// request is all attempts under one op, taken together.
//
// A request id is decided once, so they amount to one operation. It takes effect
// after the call of the attempt that decided it, and before the first answer that
// tells its outcome. If no answer says which attempt decided, any open one may have.
type request struct {
	bank.Request
	first    *Attempt // the settled attempt that returned first
	decider  *Attempt // the settled attempt that was no duplicate
	open     *Attempt // the open attempt that was called first
	recorded *bank.Outcome
}

// fold groups attempts by request, and reports those that contradict each other.
func fold(attempts []Attempt) (requests map[bank.Op]*request, violations []error) {
	requests = map[bank.Op]*request{}
	for i := range attempts {
		a := &attempts[i]
		if requests[a.Request.Op] == nil {
			requests[a.Request.Op] = &request{Request: a.Request}
		}
		if err := requests[a.Request.Op].add(a); err != nil {
			violations = append(violations, err)
		}
	}
	for _, r := range requests {
		if cause := r.cause(); r.first != nil && (cause == nil || cause.Call > r.first.Return) {
			violations = append(violations, fmt.Errorf("duplicate of nothing: %s before any attempt can have decided it", r.first))
			r.decider = r.first // so that it is reported once
		}
	}
	return requests, violations
}

func (r *request) add(a *Attempt) (violation error) {
	switch a.Answer.Class() {
	case bank.Unexpected:
		violation = fmt.Errorf("unexpected answer: %s", a)
		fallthrough
	case bank.Open:
		if r.open == nil || a.Call < r.open.Call {
			r.open = a
		}
	case bank.Settled:
		if r.first != nil && r.first.Answer.Outcome != a.Answer.Outcome {
			violation = fmt.Errorf("two outcomes: %s, and %s", r.first, a)
		}
		if r.first == nil || a.Return < r.first.Return {
			r.first = a
		}
		if !a.Answer.Duplicate {
			if r.decider != nil {
				violation = fmt.Errorf("decided twice: %s, and %s", r.decider, a)
			}
			r.decider = a
		}
	case bank.Refused:
	}
	return violation
}

// cause returns the earliest attempt that can have decided the request, or nil.
func (r *request) cause() *Attempt {
	if r.decider != nil {
		return r.decider
	}
	return r.open
}

// operation returns the request as one attempt, or false if it had no effect
// that anyone saw. The log stands in for the answer that an open request never got.
func (r *request) operation() (Attempt, bool) {
	switch cause := r.cause(); {
	case r.first != nil:
		operation := *r.first
		operation.Call = cause.Call
		return operation, true
	case cause != nil && r.recorded != nil:
		operation := *cause
		operation.Answer, operation.Return = bank.Answer{Outcome: *r.recorded}, never
		return operation, true
	default:
		return Attempt{}, false
	}
}
