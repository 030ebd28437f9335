package gateway_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func as(user string) header { return header{"Authorization": user} }

func withUsers(config *troupe.Config) {
	config.Authenticate = func(r *http.Request) (auth.Principal, error) {
		switch user := r.Header.Get("Authorization"); user {
		case "ann", "bob":
			return auth.Principal{Tenant: "t1", Operator: user, Owner: user, Space: "eu", Facts: map[string]string{"ip": "here"}}, nil
		case "eve":
			return auth.Principal{Tenant: "t2", Operator: user}, nil
		case "root":
			return auth.Principal{Tenant: "ops", Operator: user, Privileged: true}, nil
		case "banned":
			return auth.Principal{}, fmt.Errorf("a secret: %w", domain.ErrForbidden.Withf("the account is locked"))
		case "bug":
			panic("a secret")
		default:
			return auth.Principal{}, errors.New("a secret")
		}
	}
}

func (b bank) origin(tenant string, record int) domain.Origin {
	b.T.Helper()
	origin, err := message.DecodeOrigin(b.Records(b.Store, domain.Ref{Kind: b.Kind, Tenant: tenant, ID: "c"})[record].Origin)
	require.NoError(b.T, err)
	return origin
}

func TestAuthenticateGuardsAllButHealth(t *testing.T) {
	t.Parallel()
	b := startBank(t, withUsers)
	assertRefused(t, b.Service, b.public, map[string]refusal{
		"no credentials":          {status: 401, code: "wow.auth.unauthenticated", challenge: "Bearer"},
		"a read with none":        {method: "GET", path: statePath, status: 401, code: "wow.auth.unauthenticated", challenge: "Bearer"},
		"a call instead":          {header: webtest.Call("c1", ""), status: 403, code: forbidden},
		"a banned user":           {header: as("banned"), status: 403, code: forbidden},
		"a panic":                 {header: as("bug"), status: 500, code: "wow.command.failed"},
		"an unprivileged scope":   {header: as("ann").With("Wow-Scope", `tenant="t1"`), status: 403, code: forbidden},
		"an unparsable scope":     {header: as("root").With("Wow-Scope", `tenant="t1`), status: 400, code: badRequest},
		"a misspelt scope":        {header: as("root").With("Wow-Scope", `tennant="t1"`), status: 400, code: badRequest},
		"a scope that is a token": {header: as("root").With("Wow-Scope", `tenant=t1`), status: 400, code: badRequest},
	})
	b.public.post(addPath, one, as("banned")).Is(403, members{"detail": "the account is locked"})
	b.public.get("/readyz", header{"Host": "bank.example"}).Is(200, nil)
}

func TestTenantsAndOwnersSeeOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	b := startBank(t, withUsers)
	b.public.post(addPath, one, as("ann")).Is(200, members{"ref.tenantId": "t1"})
	b.public.get(statePath, as("ann")).Is(200, members{"tenantId": "t1", "ownerId": "ann", "spaceId": "eu", "operator.id": "ann"})
	assert.Equal(t, map[string]string{"ip": "here"}, b.origin("t1", 0).Facts)

	for _, user := range []string{"bob", "eve"} {
		for _, query := range []string{"", "?version=1", "?at=2100-01-01T00:00:00Z"} {
			b.public.get(statePath+query, as(user)).IsProblem(404, "wow.aggregate.not-found", "none")
		}
		b.public.post("/bank/counter/c/bump", one, as(user)).IsProblem(404, "wow.aggregate.not-found", "none").Is(404, members{"version": nil})
	}
	b.public.post(addPath, one, as("eve")).Is(200, members{"ref.tenantId": "t2", "version": 1})

	b.public.post(addPath, one, as("root").With("Wow-Scope", "tenant=\"t1\"\nowner=\"ann\", space=\"us\"")).Is(200, members{"ref.tenantId": "t1", "version": 2})
	assert.Equal(t, domain.Origin{Owner: "ann", Space: "us", Privileged: true, Operator: &domain.Operator{ID: "root", Tenant: "ops", ActedElsewhere: true}}, b.origin("t1", 1))
	b.public.get(statePath, as("root").With("Wow-Scope", `tenant="t1"`)).Is(200, members{"operator.id": "root", "firstOperator.id": "ann"})
}

func TestAnotherOwnersRequestIDIsNoDuplicate(t *testing.T) {
	t.Parallel()
	b := startBank(t, withUsers)
	ann, bob := as("ann").With("Wow-Request-Id", "r"), as("bob").With("Wow-Request-Id", "r")
	b.public.post(addPath, one, ann).Is(200, nil)
	b.public.post(addPath, one, bob).Is(404, members{"version": nil, "result.duplicate": false})
	b.public.post(addPath, one, ann).Is(200, members{"duplicate": true})

	for _, duplicate := range []bool{false, true} { // each creates an aggregate of their own
		b.public.post("/bank/counter/open", one, ann).Is(200, members{"duplicate": duplicate})
		b.public.post("/bank/counter/open", one, bob).Is(200, members{"duplicate": duplicate})
	}
}

func TestTraceIsStoredOnlyBesideAValidParent(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	rest := header{"Tracestate": "a=1\nb=2", "Baggage": "c=3"}
	for i, h := range []header{rest, rest.With("Traceparent", "nonsense"), rest.With("Traceparent", traceParent)} {
		b.public.post(addPath, one, h).Is(200, members{"version": i + 1})
	}
	assert.Zero(t, b.origin("(0)", 0))
	assert.Zero(t, b.origin("(0)", 1))
	assert.Equal(t, domain.Trace{Parent: traceParent, State: "a=1,b=2", Baggage: "c=3"}, b.origin("(0)", 2).Trace)
}

func TestCallsOriginIsAdoptedWithOnlyTheFactsThatPropagate(t *testing.T) {
	t.Parallel()
	b := startBank(t, withUsers)
	b.internal.post(addPath, one, webtest.Call("c1", `,"ownerId":"ann","operator":{"id":"op","tenantId":"t"},"facts":{"app_id":"shop","ip":"here"}`)).Is(200, nil)
	assert.Equal(t, domain.Origin{
		Owner: "ann", Operator: &domain.Operator{ID: "op", Tenant: "t"}, CorrelationID: "root", Facts: map[string]string{"app_id": "shop"},
	}, b.origin("(0)", 0))
	b.internal.get(statePath, webtest.Call("c2", `,"ownerId":"bob"`)).IsProblem(404, "wow.aggregate.not-found", "none")
}
