package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
)

// Authenticate says who sent a request to the public port. It is called
// concurrently, and cannot read the body. It may block until the request's context
// ends, after 10 s at the latest; the client is then told to try again.
//
// An error that matches [domain.ErrForbidden] is answered with 403, any other
// with 401, and a panic with 500. Only a [*domain.Error] shows its message to the client.
type Authenticate func(*http.Request) (Principal, error)

// Principal is who sent a request. It is stored with what the request causes, and
// travels with sagas' calls. So its texts are UTF-8 with no control character, and
// have at most 4 KiB together.
type Principal struct {
	// Tenant is [domain.DefaultTenant] if empty.
	Tenant string
	// Operator is stored with all that the request causes. It is empty if anonymous.
	Operator string
	// Owner, if set, owns the aggregates that the request creates, and sees none
	// of another owner.
	Owner string
	Space string
	// Privileged allows the request to pick another tenant, owner and space with Wow-Scope.
	Privileged bool
	// Facts are stored with the command: see [domain.Origin].
	Facts map[string]string
}

// authenticator calls users' [Authenticate], whatever that does.
type authenticator struct {
	authenticate Authenticate
	running      *actor.Limit // a call that hangs outlasts its request
	logger       *slog.Logger
	faults       rate.Sometimes
}

// verdict is what a call came to.
type verdict struct {
	principal Principal
	refusal   *domain.Error
}

func newAuthenticator(authenticate Authenticate, logger *slog.Logger) *authenticator {
	return &authenticator{authenticate, actor.NewLimit(maxRequests, 0), logger, rate.Sometimes{Interval: faultInterval}}
}

func (a *authenticator) identify(r *http.Request) (Principal, *domain.Error) {
	if a.authenticate == nil {
		return Principal{}, nil
	}
	if !a.running.Acquire(0) {
		return Principal{}, busy(r, "too many requests wait for their credentials to be checked")
	}
	ctx, cancel := context.WithTimeout(r.Context(), authenticateTimeout)
	defer cancel()
	shown, verdicts := r.WithContext(ctx), make(chan verdict, 1)
	shown.Body = withheld{} // what Authenticate read of it would be missing from the command
	go func() {
		defer a.running.Release(0)
		verdicts <- a.call(shown)
	}()
	select {
	case v := <-verdicts:
		if ctx.Err() == nil { // otherwise it was cut short, which says nothing of the credentials
			return v.principal, v.refusal
		}
	case <-ctx.Done():
	}
	if r.Context().Err() == nil {
		a.faults.Do(func() { a.logger.Error("Authenticate did not return in time", "timeout", authenticateTimeout) })
	}
	return Principal{}, busy(r, "the credentials could not be checked in time")
}

func (a *authenticator) call(r *http.Request) (v verdict) {
	panicked := partition.Guard(func() (err error) {
		if v.principal, err = a.authenticate(r); err != nil {
			v.refusal = refusalOf(err)
		}
		return nil
	})
	if panicked != nil {
		a.faults.Do(func() { a.logger.Error("Authenticate panicked", "error", partition.Explain(panicked)) })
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

// withheld is the body that [Authenticate] sees. An empty one might pass the check of a signature.
type withheld struct{}

func (withheld) Read([]byte) (int, error) {
	return 0, errors.New("gateway: Authenticate cannot read the body")
}
func (withheld) Close() error { return nil }
