package admin

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/gateway"
)

// Access says who may use the port.
type Access struct {
	// Authenticate, if set, must return a privileged principal.
	Authenticate auth.Authenticate
	// Open admits anyone. If neither field is set, the handler assumes that the port is on loopback.
	Open bool
}

// Token returns an Authenticate that admits the requests with the given bearer token.
func Token(token string) auth.Authenticate {
	want := sha256.Sum256([]byte(token)) // so that the comparison hides the length too
	return func(r *http.Request) (auth.Principal, error) {
		scheme, sent, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(sent)))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			return auth.Principal{}, domain.ErrUnauthenticated.Withf("the admin port needs its bearer token")
		}
		return auth.Principal{Operator: "token", Privileged: true}, nil
	}
}

// admit authenticates a request, and returns the operator's name for the log.
func (h *handler) admit(r *http.Request) (operator string, refusal *domain.Error) {
	principal, refusal := h.authenticator.Identify(r)
	if refusal == nil && h.Access.Authenticate != nil && !principal.Privileged {
		refusal = domain.ErrForbidden.Withf("the admin port is for privileged callers")
	}
	return cmp.Or(principal.Operator, "anonymous"), refusal
}

// guard refuses requests from web pages of other origins. It does so even if they have credentials, because a
// browser adds cookies and client certificates automatically. It also keeps such pages from framing the console.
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
