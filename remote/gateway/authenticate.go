package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/remote/auth"
)

// Authenticator calls the user's [auth.Authenticate], and protects the node if that panics or hangs.
type Authenticator struct {
	authenticate auth.Authenticate
	running      *async.Limit // a call that hangs outlasts its request
	logger       *slog.Logger
	faults       rate.Sometimes
}

// authResult is the result of one call to Authenticate.
type authResult struct {
	principal auth.Principal
	refusal   *domain.Error
}

// NewAuthenticator returns an authenticator. If authenticate is nil, all requests are anonymous.
func NewAuthenticator(authenticate auth.Authenticate, logger *slog.Logger) *Authenticator {
	return &Authenticator{authenticate, async.NewLimit(maxRequests, 0), logger, rate.Sometimes{Interval: faultInterval}}
}

// Identify returns the sender of a request, or the error with which to refuse it.
func (a *Authenticator) Identify(r *http.Request) (auth.Principal, *domain.Error) {
	if a.authenticate == nil {
		return auth.Principal{}, nil
	}
	if !a.running.Acquire(0) {
		return auth.Principal{}, busy(r, "too many requests wait for their credentials to be checked")
	}
	ctx, cancel := context.WithTimeout(r.Context(), authenticateTimeout)
	defer cancel()
	shown, results := r.WithContext(ctx), make(chan authResult, 1)
	shown.Body = unreadableBody{} // anything that Authenticate read would be missing from the command
	go func() {
		defer a.running.Release(0)
		results <- a.call(shown)
	}()
	select {
	case v := <-results:
		if ctx.Err() == nil { // otherwise it was cancelled, and the credentials may still be valid
			return v.principal, v.refusal
		}
	case <-ctx.Done():
	}
	if r.Context().Err() == nil {
		a.faults.Do(func() { a.logger.Error("Authenticate did not return in time", "timeout", authenticateTimeout) })
	}
	return auth.Principal{}, busy(r, "the credentials could not be checked in time")
}

func (a *Authenticator) call(r *http.Request) (v authResult) {
	panicked := panics.Catch(func() (err error) {
		if v.principal, err = a.authenticate(r); err != nil {
			v.refusal = refusalOf(err)
		}
		return nil
	})
	if panicked != nil {
		a.faults.Do(func() { a.logger.Error("Authenticate panicked", "error", panics.Explain(panicked)) })
		v.refusal = domain.ErrFailed.Withf("the request could not be authenticated")
	}
	return v
}

func refusalOf(err error) *domain.Error {
	code, message := domain.ErrUnauthenticated, "the request has no valid credentials"
	if errors.Is(err, domain.ErrForbidden) {
		code = domain.ErrForbidden
	}
	if own, ok := errors.AsType[*domain.Error](err); ok {
		message = own.Message
	}
	return code.Withf("%s", message)
}

// unreadableBody is the body that [auth.Authenticate] sees. Reading it fails, because an empty body might pass a
// signature check.
type unreadableBody struct{}

func (unreadableBody) Read([]byte) (int, error) {
	return 0, errors.New("gateway: Authenticate cannot read the body")
}
func (unreadableBody) Close() error { return nil }
