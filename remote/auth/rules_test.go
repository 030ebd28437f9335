package auth_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/saga"
)

var wholeChain = []domain.Hop{domain.Handled("", "relay"), domain.Committed("")}

func TestRefusalShowsNothingOfAnEarlierOutcomeAndLeavesItsRequestIDFree(t *testing.T) {
	s := startShop(t, 1)
	refund := account.refund.To("ann", entry{By: 1}).WithRequestID("r")
	for range 2 { // before the administrator's request, and after it
		stored := s.records(account, "ann")
		result, err := s.send("clerk", refund)
		require.ErrorIs(t, err, domain.ErrForbidden)
		assert.Equal(t, []any{int64(0), false}, []any{result.Version, result.Duplicate})
		sender{s, "clerk", s.Nodes[0]}.http("POST", "/shop/account/ann/refund", `{"by":1}`, webtest.Header{"Wow-Request-Id": "r", "Wow-Wait": "accepted"}).
			IsProblem(403, "wow.auth.forbidden", "none").Is(403, webtest.Members{"result.version": nil, "result.duplicate": false})
		assert.Equal(t, stored, s.records(account, "ann"))
		assert.EqualValues(t, 2, s.must("admin", refund).Version)
	}
}

func TestRepeatIsShownOnlyWhatItsOwnSenderMayRead(t *testing.T) {
	s := startShop(t, 1)
	request := account.add.To("house", entry{Kind: "audit", To: "a", Pass: -99}).WithRequestID("r").WaitFor(wholeChain...)
	_, err := s.send("admin", request)
	require.ErrorIs(t, err, audit.errNegative)
	result := s.must("clerk", request)
	assert.Equal(t, []any{"house", true, wholeChain[1:]}, []any{result.Ref.ID, result.Duplicate, result.Pending})
}

func TestWaitHidesTheRejectionThatParksFromWhoeverMayNotSeeItsAggregate(t *testing.T) {
	s := startShop(t, 1)
	for id, c := range map[string]struct {
		who  string
		call entry
		want domain.Code
	}{
		"readable":    {"admin", entry{Kind: "audit", To: "a"}, audit.errNegative},
		"unreadable":  {"clerk", entry{Kind: "audit", To: "a"}, domain.ErrParked},
		"own":         {"ann-admin", entry{Kind: "account", To: "ann"}, account.errNegative},
		"another's":   {"ann-admin", entry{Kind: "account", To: "bob", For: "bob"}, domain.ErrParked},
		"the house's": {"ann-admin", entry{Kind: "account", To: "house", For: "service"}, domain.ErrParked},
	} {
		c.call.Pass, c.call.Park = -999, true
		for range 2 { // and its repeat
			_, err := s.send(c.who, account.add.To(id, c.call).WithRequestID("r").WaitFor(wholeChain...))
			assert.ErrorIs(t, err, c.want, id)
		}
	}
}

func TestOnlyAPrivilegedPrincipalNamesAnotherTenantFromGo(t *testing.T) {
	s := startShop(t, 1)
	s.must("stranger", account.add.To("x", entry{By: 5}).WaitFor(domain.Handled("", "closed")))
	ref := domain.Ref{Kind: account.kind, Tenant: "other", ID: "x"}
	for who, want := range map[string]string{"admin": "403", "privileged": "ok", "stranger": "ok", "service": "ok"} {
		_, sent := s.send(who, account.add.To("x", entry{}).ForTenant("other").WithRequestID(who))
		_, read := troupe.TenantState(s.as(who), s.node(), account.aggregate, "other", "x")
		_, history := s.node().History(s.as(who), ref, 0, 1)
		_, found, row := troupe.View(s.node(), views["closed"]).ForTenant("other").Get(s.as(who), "total")
		_, page := troupe.View(s.node(), views["closed"]).ForTenant("other").List(s.as(who), domain.Range{})
		for _, err := range []error{sent, read, history, row, page} {
			assert.Equal(t, want, statusOf(err), who)
		}
		assert.Equal(t, want == "ok", found, who)
	}
	history, err := s.node().History(t.Context(), ref, 0, 10)
	require.NoError(t, err)
	operators := map[string]*domain.Operator{}
	for _, commit := range history.Commits[1:] {
		operators[commit.RequestID] = commit.Origin.Operator
	}
	assert.Equal(t, map[string]*domain.Operator{
		"privileged": {ID: "support", Tenant: domain.DefaultTenant, ActedElsewhere: true}, "stranger": {ID: "admin", Tenant: "other"}, "service": nil,
	}, operators)
}

func TestPrincipalThatCannotBeStoredIsRefused(t *testing.T) {
	s := startShop(t, 1)
	for _, role := range []string{"a\nb", "\xff", string(make([]byte, 5000))} {
		_, err := s.node().Send(troupe.As(t.Context(), domain.Principal{Roles: []string{role}}), account.add.To("x", entry{}))
		assert.ErrorIs(t, err, domain.ErrRequestMalformed)
	}
}

func TestAllRulesMustAdmitAndOneThatPanicsRefuses(t *testing.T) {
	careless := func(p domain.Principal) bool { return p.Roles[1] != "" }
	b := newBook("vault", func(a *domain.Aggregate[sum]) *domain.Aggregate[sum] {
		return a.ReadableBy(careless).ReadableBy(domain.Roles("clerk"))
	})
	n := rig.New(t).Service("shop", 1, func(config *troupe.Config) { config.Aggregates = []domain.Definition{b.aggregate} }).Nodes[0]
	n.Must(b.add.To("v", entry{}))
	for want, roles := range map[string][]string{"500": {"clerk"}, "403": {"a", "b"}, "ok": {"a", "clerk"}} {
		_, err := troupe.State(troupe.As(t.Context(), domain.Principal{Roles: roles}), n.Node, b.aggregate, "v")
		assert.Equal(t, want, statusOf(err))
	}
	// With no Authenticate everyone is anonymous, and rules still apply.
	webtest.Do(t, "POST", "http://"+n.Addresses().Public+"/shop/vault/v/refund", "{}", nil).IsProblem(403, "wow.auth.forbidden", "none")
}

func TestMistakesInAccessDeclarationsStopTheStart(t *testing.T) {
	kind := domain.Kind{Context: "shop", Name: "bad"}
	bad := domain.NewAggregate(kind,
		domain.Handle(domain.NewCommand[entry](kind, "add", domain.Allow(nil)), func(sum, entry) (domain.Events, error) { return nil, nil }),
		domain.HandleWith[sum](domain.NewCommand[entry](kind, "other"), nil))
	_, err := troupe.OpenAPI(troupe.Config{
		Aggregates:  []domain.Definition{account.aggregate, bad.ReadableBy(nil)},
		Projections: []saga.AnyProjection{totals("a").ReadableBy(nil), totals("b").Shared().PerOwner(), totals("c").PerOwner().Shared()},
	})
	for _, fault := range []string{
		`command "add": its access rule is nil`, "ReadableBy: its access rule is nil", "needs a declared command and a function",
		"shop/a@1: its access rule is nil", "shop/b@1: it is either Shared or PerOwner", "shop/c@1: it is either Shared or PerOwner",
	} {
		assert.ErrorContains(t, err, fault)
	}
}

func TestDocumentsSayWhatIsRestricted(t *testing.T) {
	s := sender{shop: startShop(t, 1), who: "service"}
	s.node = s.Nodes[0]
	paths := s.http("GET", "/wow/openapi.json", "", nil).At("paths").(map[string]any)
	for path, want := range map[string]bool{
		"account/{id}/refund": true, "account/{id}/add": false, "audit/{id}/state": true, "price/{id}/state": false,
		"views/guarded": true, "views/guarded/{key}": true, "views/shared": false,
	} {
		for _, operation := range paths["/shop/"+path].(map[string]any) {
			assert.Equal(t, want, operation.(map[string]any)["responses"].(map[string]any)["403"] != nil, path)
		}
	}

	type part struct {
		Name                                          string
		Restricted, Shared, PerOwner                  bool
		Contexts, Aggregates, Commands, Subscriptions []part
	}
	var manifest part
	require.NoError(t, json.Unmarshal([]byte(s.http("GET", "/wow/manifest", "", nil).Body), &manifest))
	flags := map[string][3]bool{}
	for _, p := range append(append(manifest.Contexts[0].Aggregates, manifest.Contexts[0].Subscriptions...), manifest.Contexts[0].Aggregates[1].Commands...) {
		if set := [3]bool{p.Restricted, p.Shared, p.PerOwner}; set != [3]bool{} {
			flags[p.Name] = set
		}
	}
	assert.Equal(t, map[string][3]bool{
		"refund": {true}, "audit": {true, true}, "price": {false, true}, "guarded": {true, true}, "shared": {false, true}, "own": {false, false, true},
	}, flags)
}
