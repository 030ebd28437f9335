package domain

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/troupe/troupe/internal/base/strictjson"
)

// Retry says what a client may do after an error.
type Retry string

// The values of Retry.
const (
	RetryNone        Retry = "none"
	RetrySameRequest Retry = "same-request" // send it again under the same request id
	RetryNewRequest  Retry = "new-request"
)

// Error says why a request did not succeed. It is the same on every node and across services. Match it to a [Code]
// with [errors.Is].
type Error struct {
	Code string `json:"code"`
	// Message is shown to clients. It holds no stack, address or connection string.
	Message string `json:"message"`
	// Status is the HTTP status that goes with the code.
	Status int `json:"status"`
	// Rejected says that the command reached its aggregate's service, and a rule there refused it. Otherwise the
	// command failed, or the request was refused before it became a command.
	Rejected   bool          `json:"rejected,omitzero"`
	Retry      Retry         `json:"retry"`
	RetryAfter time.Duration `json:"retryAfter,omitzero"`
	Violations []Violation   `json:"violations,omitempty"`
	// Details is a JSON object, or empty: see [Error.WithDetails] and [Details].
	Details json.RawMessage `json:"details,omitzero"`

	cause error
}

// Violation is a fault in one property of a body: see [Violations].
type Violation struct {
	Path    string `json:"path"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Is matches the error to its [Code].
func (e *Error) Is(target error) bool {
	code, ok := target.(Code)
	return ok && code.name == e.Code
}

// Unwrap returns the cause, which is never sent to another process.
func (e *Error) Unwrap() error { return e.cause }

// Retryable reports whether sending the request again may give another outcome.
func (e *Error) Retryable() bool { return e.Retry == RetrySameRequest || e.Retry == RetryNewRequest }

// Decided reports whether the aggregate itself rejected the command. Such a
// rejection is stored under its request id and is final, so a saga may act on it.
func (e *Error) Decided() bool {
	if !e.Rejected {
		return false
	}
	return !strings.HasPrefix(e.Code, "wow.") || strings.HasPrefix(e.Code, "wow.aggregate.") ||
		e.Is(ErrInvalid) || e.Is(ErrRefused)
}

// WithCause returns a copy of the error that unwraps to cause.
func (e *Error) WithCause(cause error) *Error {
	wrapped := *e
	wrapped.cause = cause
	return &wrapped
}

// WithDetails returns a copy of the error that carries the fields of a struct to the caller. If details does not
// encode as a JSON object, it returns [ErrFailed] instead.
func (e *Error) WithDetails(details any) *Error {
	data, err := strictjson.MarshalBody(details)
	if err != nil {
		return ErrFailed.Withf("the details of %s make no JSON object", e.Code).WithCause(err)
	}
	detailed := *e
	detailed.Details = data
	return &detailed
}

// Details decodes what [Error.WithDetails] attached. Members that D lacks are
// skipped, since the sender may be a newer build.
func Details[D any](e *Error) (D, error) {
	var details D
	if err := strictjson.UnmarshalKnown(e.Details, &details); err != nil {
		return details, fmt.Errorf("details of %s: %w", e.Code, err)
	}
	return details, nil
}
