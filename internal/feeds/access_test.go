package feeds_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

func sendAs(t *testing.T, n *rig.Node, p domain.Principal, request domain.Request) {
	t.Helper()
	_, err := n.Send(troupe.As(t.Context(), p), request)
	require.NoError(t, err)
}

func TestPrincipalIsKeptToItsTenant(t *testing.T) {
	t.Parallel()
	n := start(t, nil)
	for _, tenant := range []string{"acme", "zeta", ""} {
		sendAs(t, n, domain.Principal{Tenant: tenant}, memos.to("m", "in-"+tenant))
	}
	all := []string{"in-acme", "in-zeta", "in-"}
	assert.Equal(t, all, mustRead(t, n.Feed, domain.Feed{AllTenants: true}).texts)
	assert.Equal(t, all[2:], mustRead(t, n.Feed, domain.Feed{}).texts)
	eachWay(t, n, domain.Principal{Tenant: "acme"}, func(t *testing.T, from source) {
		assert.Equal(t, all[:1], mustRead(t, from, domain.Feed{}).texts)
		for _, feed := range []domain.Feed{{Tenant: "zeta"}, {Tenant: domain.DefaultTenant}, {AllTenants: true}} {
			assert.ErrorIs(t, read(t, from, feed).err, domain.ErrForbidden)
		}
	})
	eachWay(t, n, domain.Principal{Tenant: "acme", Privileged: true}, func(t *testing.T, from source) {
		assert.Equal(t, all[1:2], mustRead(t, from, domain.Feed{Tenant: "zeta"}).texts)
		assert.Equal(t, all, mustRead(t, from, domain.Feed{AllTenants: true}).texts)
	})
}

func TestConfinedPrincipalSeesItsAggregatesWhoeverWrote(t *testing.T) {
	t.Parallel()
	n := start(t, nil, desk(memos.aggregate(), letters.aggregate().Shared()))
	ann, bob := domain.Principal{Owner: "ann"}, domain.Principal{Owner: "bob"}
	_, err := n.Send(troupe.As(t.Context(), ann), memos.to("bobs", "no").WithRequestID("r")) // a first record that is no commit
	require.ErrorIs(t, err, domain.ErrRefused)
	sendAs(t, n, bob, memos.to("bobs", "bob1"))
	sendAs(t, n, ann, memos.to("anns", "ann1"))
	n.Must(memos.to("nobodys", "service"))
	later := mustRead(t, n.Feed, domain.Feed{}).cursor
	n.Must(memos.to("bobs", "bob2"))
	n.Must(memos.to("anns", "ann2"))
	sendAs(t, n, bob, letters.to("shared", "shared"))
	n.Must(domain.Delete(memos.kind).To("nobodys", domain.Empty{}))
	n.Must(domain.Forget(memos.kind).To("bobs", domain.Empty{}))
	eachWay(t, n, ann, func(t *testing.T, from source) {
		assert.Equal(t, []string{"ann1", "ann2", "shared"}, mustRead(t, from, domain.Feed{}).texts)
		assert.Equal(t, []string{"ann2", "shared"}, mustRead(t, from, domain.Feed{After: later}).texts)
	})

	// Another's cursor in the middle of a commit does not give its rest away.
	now := mustRead(t, n.Feed, domain.Feed{After: domain.FeedNow}).cursor
	n.Must(memos.to("bobs", "bob3 bob4"))
	within := mustRead(t, n.Feed, domain.Feed{After: now}).events[0].Cursor
	eachWay(t, n, ann, func(t *testing.T, from source) { assert.Empty(t, mustRead(t, from, domain.Feed{After: within}).texts) })
	eachWay(t, n, bob, func(t *testing.T, from source) {
		assert.Equal(t, []string{"bob4"}, mustRead(t, from, domain.Feed{After: within}).texts)
	})
}

func TestAccessRulesApply(t *testing.T) {
	t.Parallel()
	n := start(t, nil, desk(memos.aggregate().ReadableBy(domain.Roles("staff", "clerk")), letters.aggregate().ReadableBy(func(p domain.Principal) bool {
		if p.HasRole("cursed") {
			panic("a mistake")
		}
		return p.HasRole("clerk") && p.Tenant != "zeta"
	})))
	n.Must(memos.to("m", "memo"))
	n.Must(letters.to("l", "letter"))
	sendAs(t, n, domain.Principal{Tenant: "zeta"}, letters.to("l", "zetas"))
	eachWay(t, n, domain.Principal{}, func(t *testing.T, from source) { assert.ErrorIs(t, read(t, from, domain.Feed{}).err, domain.ErrForbidden) })
	eachWay(t, n, domain.Principal{Roles: []string{"staff"}}, func(t *testing.T, from source) {
		assert.Equal(t, []string{"memo"}, mustRead(t, from, domain.Feed{}).texts)
		assert.ErrorIs(t, read(t, from, domain.Feed{Events: []domain.AnyEvent{letters.written}}).err, domain.ErrForbidden)
	})
	eachWay(t, n, domain.Principal{Roles: []string{"clerk"}, Privileged: true}, func(t *testing.T, from source) {
		assert.Equal(t, []string{"memo", "letter"}, mustRead(t, from, domain.Feed{AllTenants: true}).texts)
	})
	eachWay(t, n, domain.Principal{Roles: []string{"staff", "cursed"}, Privileged: true}, func(t *testing.T, from source) {
		assert.ErrorIs(t, read(t, from, domain.Feed{}).err, domain.ErrFailed)
		assert.ErrorIs(t, read(t, from, domain.Feed{AllTenants: true}).err, domain.ErrFailed)
	})
}
