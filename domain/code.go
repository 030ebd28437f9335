package domain

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Code is a declared kind of [Error]. It is an error itself, so a decide function can return it directly, and
// [errors.Is] can match against it.
type Code struct { //nolint:errname // it names a sort of error
	name   string
	status int
	retry  Retry
}

// NewRejection declares a reason for which an aggregate may reject a command. Its code is "context.aggregate.name"
// and its HTTP status is 422.
func NewRejection(kind Kind, name string) Code {
	return Code{kind.String() + "." + name, http.StatusUnprocessableEntity, RetryNone}
}

// WithStatus returns the rejection with another HTTP status, from 400 to 499.
func (c Code) WithStatus(status int) Code {
	c.status = status
	return c
}

// Withf returns an error of this code with a message for the client.
func (c Code) Withf(format string, args ...any) *Error {
	e := &Error{
		Code:     c.name,
		Message:  strings.ToValidUTF8(fmt.Sprintf(format, args...), "\uFFFD"),
		Status:   c.status,
		Rejected: c.retry == RetryNone && c.status >= http.StatusBadRequest && c.status < http.StatusInternalServerError,
		Retry:    c.retry,
	}
	if e.Retryable() {
		e.RetryAfter = time.Second
	}
	return e
}

// Error returns the code as it is stored and sent.
func (c Code) Error() string { return c.name }

// As lets [errors.As] convert a Code to an [*Error].
func (c Code) As(target any) bool {
	e, ok := target.(**Error)
	if ok {
		*e = c.Withf("%s", strings.ReplaceAll(c.name[strings.LastIndexByte(c.name, '.')+1:], "-", " "))
	}
	return ok
}

// These built-in rejections are stored under the request id, like an aggregate's own.
var (
	// ErrNotFound: the aggregate does not exist, or is not for the owner that the sender is confined to.
	ErrNotFound = Code{"wow.aggregate.not-found", http.StatusNotFound, RetryNone}
	// ErrExists: the command creates, and the aggregate exists already.
	ErrExists = Code{"wow.aggregate.exists", http.StatusConflict, RetryNone}
	// ErrDeleted: the aggregate was deleted, and its id cannot be used again.
	ErrDeleted = Code{"wow.aggregate.deleted", http.StatusGone, RetryNone}
	// ErrVersionMismatch: the aggregate is not at the expected version.
	ErrVersionMismatch = Code{"wow.aggregate.version-mismatch", http.StatusConflict, RetryNone}
	// ErrInvalid is for a decide function that finds the body invalid. What a body's own Validate finds is [ErrMalformed].
	ErrInvalid = Code{"wow.command.invalid", http.StatusBadRequest, RetryNone}
	// ErrRefused is for a decide function that finds that the state does not allow the command.
	ErrRefused = Code{"wow.command.refused", http.StatusConflict, RetryNone}
)

// After these errors nothing was stored, and a retry would not help.
var (
	// ErrMalformed: the id, the request id or the body is not acceptable.
	ErrMalformed = Code{"wow.command.malformed", http.StatusBadRequest, RetryNone}
	// ErrUnhandled: the service has no such aggregate or command.
	ErrUnhandled = Code{"wow.command.unhandled", http.StatusBadRequest, RetryNone}
	// ErrRequestIDReused: the request id was decided for another command, body or owner.
	ErrRequestIDReused = Code{"wow.command.request-id-reused", http.StatusConflict, RetryNone}
	// ErrFailed: a handler panicked, returned an error other than a rejection, or broke a rule or a limit.
	ErrFailed = Code{"wow.command.failed", http.StatusInternalServerError, RetryNone}
	// ErrUndeclaredEvent: a decide function emitted an event that its aggregate does not apply.
	ErrUndeclaredEvent = Code{"wow.command.undeclared-event", http.StatusInternalServerError, RetryNone}
)

// These errors come from waits and reads.
var (
	// ErrWaitInvalid: the chain of hops is too long or can never be reached. Nothing ran.
	ErrWaitInvalid = Code{"wow.wait.invalid", http.StatusBadRequest, RetryNone}
	// ErrParked: the command committed, but the subscription that was waited for has parked its aggregate.
	ErrParked = Code{"wow.subscription.parked", http.StatusInternalServerError, RetryNone}
	// ErrChainUnknown: the request is a repeat and its commit stands, but how the chain that it waits for has ended is not stored.
	ErrChainUnknown = Code{"wow.wait.chain-unknown", http.StatusInternalServerError, RetryNone}
	// ErrQueryInvalid: a read has a bad, unknown or repeated parameter.
	ErrQueryInvalid = Code{"wow.query.invalid", http.StatusBadRequest, RetryNone}
	// ErrQueryBusy: the node has no room for the read.
	ErrQueryBusy = Code{"wow.query.busy", http.StatusTooManyRequests, RetryNewRequest}
	// ErrStale: a projection's rows are not being kept current, as while they are built anew. The message says why.
	ErrStale = Code{"wow.query.stale", http.StatusServiceUnavailable, RetryNewRequest}
	// ErrMinVersionNotReached: the aggregate did not reach the version that a read waited for.
	ErrMinVersionNotReached = Code{"wow.query.min-version-not-reached", http.StatusConflict, RetryNewRequest}
)

// With these errors a gateway refuses a request before it becomes a command.
var (
	// ErrRequestMalformed: the path or a header is not acceptable.
	ErrRequestMalformed = Code{"wow.request.malformed", http.StatusBadRequest, RetryNone}
	// ErrUnauthenticated: the request has no valid credentials.
	ErrUnauthenticated = Code{"wow.auth.unauthenticated", http.StatusUnauthorized, RetryNone}
	// ErrForbidden: the sender may not use this port, header or tenant, or an [Access] rule refuses it.
	ErrForbidden = Code{"wow.auth.forbidden", http.StatusForbidden, RetryNone}
	// ErrCommandForbidden: the calling service has no permit for the command.
	ErrCommandForbidden = Code{"wow.call.command-forbidden", http.StatusForbidden, RetryNone}
)

// After these errors the attempt stored nothing, and a retry may succeed.
var (
	// ErrBusy: a queue is full.
	ErrBusy = Code{"wow.command.busy", http.StatusTooManyRequests, RetrySameRequest}
	// ErrContended: another node kept writing to the aggregate first.
	ErrContended = Code{"wow.command.contended", http.StatusConflict, RetrySameRequest}
	// ErrClosing: the node is stopping.
	ErrClosing = Code{"wow.node.closing", http.StatusServiceUnavailable, RetrySameRequest}
	// ErrOutdated: the aggregate has an event that only a newer build can read, and no node with one is in reach.
	ErrOutdated = Code{"wow.node.outdated", http.StatusServiceUnavailable, RetrySameRequest}
	// ErrStorageUnavailable: the store could not be read or reached.
	ErrStorageUnavailable = Code{"wow.storage.unavailable", http.StatusServiceUnavailable, RetrySameRequest}
	// ErrPeerUnavailable: no instance of the called service accepted a connection.
	ErrPeerUnavailable = Code{"wow.peer.unavailable", http.StatusServiceUnavailable, RetrySameRequest}
)

// After these errors the outcome is unknown: the command may have committed. To find out, retry under the same
// request id.
var (
	// ErrUnknown: the command was sent or written, and no answer came.
	ErrUnknown = Code{"wow.command.unknown", http.StatusServiceUnavailable, RetrySameRequest}
	// ErrWaitTimeout: the caller's time ran out.
	ErrWaitTimeout = Code{"wow.wait.timeout", http.StatusGatewayTimeout, RetrySameRequest}
)

// ServedCodes lists troupe's own codes, with which any service may answer.
func ServedCodes() []Code {
	return []Code{
		ErrRequestMalformed, ErrUnauthenticated, ErrForbidden, ErrCommandForbidden,
		ErrMalformed, ErrUnhandled, ErrRequestIDReused, ErrFailed, ErrUndeclaredEvent,
		ErrNotFound, ErrExists, ErrDeleted, ErrVersionMismatch, ErrInvalid, ErrRefused,
		ErrBusy, ErrContended, ErrClosing, ErrOutdated, ErrStorageUnavailable, ErrUnknown,
	}
}
