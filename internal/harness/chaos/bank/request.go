package bank

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

// String returns the op's request id.
func (op Op) String() string { return strconv.FormatUint(uint64(op), 10) }

// Request is what a client asks of an account: a change, or its state.
type Request struct {
	Change
	Read bool
	// Anonymous sends a change without a request id.
	Anonymous bool
	// Expecting makes the change depend on the account's version being Expected.
	Expecting bool
	Expected  int64
}

func (r Request) String() string {
	if r.Read {
		return fmt.Sprintf("op %d (read)", r.Op)
	}
	text := fmt.Sprintf("op %d (%+d", r.Op, r.By)
	if r.Expecting {
		text += fmt.Sprintf(" at version %d", r.Expected)
	}
	if r.Anonymous {
		text += ", no request id"
	}
	return text + ")"
}

// Outcome is how a request was decided.
type Outcome struct {
	// Code is that of the error, or empty.
	Code    string
	Version int64
	// State is what a read saw.
	State Account
}

func (o Outcome) String() string {
	if o.Code != "" {
		return fmt.Sprintf("%s at version %d", o.Code, o.Version)
	}
	if o.State != (Account{}) {
		return fmt.Sprintf("version %d with %+v", o.Version, o.State)
	}
	return fmt.Sprintf("version %d", o.Version)
}

// Answer is what one attempt at a request got.
type Answer struct {
	Outcome
	Duplicate bool
	// Took is how long the node took, by its own clock.
	Took time.Duration
}

// Failure returns the answer that has nothing but an error's code.
func Failure(code domain.Code) Answer { return Answer{Outcome: Outcome{Code: code.Error()}} }

// Class is what an answer says of its attempt.
type Class int

// The classes of answer.
const (
	Unexpected Class = iota // no fault excuses it
	Settled                 // the request is decided
	Refused                 // this attempt did not run
	Open                    // it may have run, or may yet
)

var classes = map[string]Class{
	"": Settled, ErrOverdrawn.Error(): Settled, domain.ErrVersionMismatch.Error(): Settled, domain.ErrNotFound.Error(): Settled,

	domain.ErrBusy.Error(): Refused, domain.ErrContended.Error(): Refused,
	domain.ErrClosing.Error(): Refused, domain.ErrStorageUnavailable.Error(): Refused,

	domain.ErrUnknown.Error(): Open, domain.ErrWaitTimeout.Error(): Open, domain.ErrParked.Error(): Open,
}

// Class goes by the manual's tables of outcomes, and not by what the error says of itself.
func (a Answer) Class() Class { return classes[a.Code] }

// Ask makes one attempt at a request on a node.
func Ask(ctx context.Context, node *troupe.Node, account string, r Request) (answer Answer) {
	start := time.Now()
	var err error
	if r.Read {
		var state domain.State[Account]
		state, err = troupe.State(ctx, node, accounts, account)
		answer.Version, answer.State = state.Version, state.Value
	} else {
		request := change.To(account, r.Change)
		if !r.Anonymous {
			request = request.WithRequestID(r.Op.String())
		}
		if r.Expecting {
			request = request.Expecting(r.Expected)
		}
		var result domain.Result
		result, err = node.Send(ctx, request)
		answer.Version, answer.Duplicate = result.Version, result.Duplicate
	}
	if refusal, ok := errors.AsType[*domain.Error](err); ok {
		answer.Code = refusal.Code
	} else if err != nil {
		answer.Code = err.Error()
	}
	answer.Took = time.Since(start)
	return answer
}
