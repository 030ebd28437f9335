package admin

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/gateway"
)

// Access says who may use the port.
type Access struct {
	// Authenticate, if set, must find a principal that is privileged.
	Authenticate gateway.Authenticate
	// Open lets anyone in. With neither, the port trusts that it is on loopback.
	Open bool
}

// Token lets in the requests that have a bearer token.
func Token(token string) gateway.Authenticate {
	want := sha256.Sum256([]byte(token)) // so that the comparison hides the length too
	return func(r *http.Request) (gateway.Principal, error) {
		scheme, sent, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(sent)))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			return gateway.Principal{}, domain.ErrUnauthenticated.Withf("the admin port needs its bearer token")
		}
		return gateway.Principal{Operator: "token", Privileged: true}, nil
	}
}

// admit returns the operator's name for the log.
func (a Access) admit(r *http.Request) (operator string, refusal *domain.Error) {
	if a.Authenticate != nil {
		principal, err := a.Authenticate(r)
		own, worded := errors.AsType[*domain.Error](err)
		switch {
		case errors.Is(err, domain.ErrForbidden), err == nil && !principal.Privileged:
			return "", domain.ErrForbidden.Withf("the admin port is for privileged callers")
		case worded:
			return "", domain.ErrUnauthenticated.Withf("%s", own.Message)
		case err != nil:
			return "", domain.ErrUnauthenticated.Withf("the request has no valid credentials")
		}
		operator = principal.Operator
	}
	return cmp.Or(operator, "anonymous"), nil
}

// guard keeps out web pages of other origins, with credentials too: a browser adds
// a cookie or a client certificate unasked. Nor may such a page frame the console.
func (a Access) guard(next http.Handler) http.Handler {
	unframed := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
	if a.Authenticate == nil && !a.Open {
		return gateway.LocalOnly(unframed)
	}
	api := gateway.SameOrigin(unframed)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			api.ServeHTTP(w, r)
		} else {
			unframed(w, r) // a link may lead to the console
		}
	})
}
