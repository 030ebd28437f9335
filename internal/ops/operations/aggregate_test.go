package operations_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store"
)

func TestHistoryHasEveryOutcomeInAnyTenant(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c, ref := f.client(0), domain.Ref{Kind: bank.Kind, Tenant: "a&b=c", ID: "<b>50% é?#"}
	for i, by := range []int64{1, -2, 0, 3, 4} {
		request := bank.Add.To(ref.ID, rig.Step{By: by})
		request.Tenant, request.RequestID = ref.Tenant, fmt.Sprint("r", i)
		_, _ = f.Nodes[0].Send(ctx, request)
	}
	var lines []string
	for _, r := range pages(t, 2, func(p admin.Paging) (admin.Page[admin.Record], error) { return c.History(ctx, ref, p) }) {
		lines = append(lines, fmt.Sprint(r.RequestID, " ", r.Outcome, " ", r.Version, len(r.Events)))
	}
	require.Equal(t, []string{"r0 committed 1 1", "r1 rejected 1 0", "r2 unchanged 1 0", "r3 committed 2 1", "r4 committed 3 1"}, lines)
	require.EqualValues(t, 3, must(c.Aggregate(ctx, ref)).Version)

	ref.Tenant = ""
	_, err := c.Aggregate(ctx, ref)
	require.ErrorIs(t, err, domain.ErrNotFound)
	_, err = c.History(ctx, ref, admin.Paging{})
	require.ErrorIs(t, err, domain.ErrNotFound)
}

func TestAggregateIsShownWhileItsOwnerIsBlocked(t *testing.T) {
	f := newFixture(t, 1, nil)
	f.Nodes[0].Must(step("a", ""))
	release := f.Hold("stuck")
	sent := rig.Go(func() (domain.Result, error) {
		return f.Nodes[0].Send(t.Context(), bank.Add.To("a", rig.Step{By: 1, Tag: "stuck"}))
	})
	f.AwaitDecision("stuck")
	require.EqualValues(t, 1, must(f.client(0).Aggregate(t.Context(), bank.Kind.Ref("a"))).Version)
	release()
	must(sent())
}

// plant stores a first commit as another build or another service's call would have.
func (f *fixture) plant(id, event, origin string) {
	at := f.Partition(id)
	results := must(f.Store.Append(f.T.Context(), []store.Append{{Partition: at, Token: 1, Records: []store.Record{{
		Ref: bank.Kind.Ref(id), Version: 1, Time: time.Now().UnixMilli(), Command: "add", CommandID: "c-" + id, RequestID: "r",
		Origin: []byte(origin), Events: []store.Event{{Name: event, Data: []byte(`{"by":1}`)}},
	}}}}))
	require.NoError(f.T, results[0].Err)
}

func TestUnreadableAggregateStillShowsWhatIsParked(t *testing.T) {
	f := newFixture(t, 1, nil)
	c := f.client(0)
	f.plant("a", "from-the-future", "")
	f.Await("the saga to park, and the projection to stall", func() bool {
		lags := must(c.Subscriptions(t.Context()))
		return lags[0].Parked == 1 && strings.Contains(lags[1].Stalled, `this build lacks the event "from-the-future"`)
	})
	a := must(c.Aggregate(t.Context(), bank.Kind.Ref("a")))
	require.Contains(t, a.Unreadable, `this build lacks the event "from-the-future"`)
	require.NotEmpty(t, a.Parked)
}

// outline writes effects as "a(b c)", with siblings in the order of their names.
func outline(effects []admin.Effect) string {
	var parts []string
	for _, e := range effects {
		part := e.Ref.ID
		if e.Outcome == admin.Rejected {
			part += "✗"
		}
		if len(e.Caused) > 0 {
			part += "(" + outline(e.Caused) + ")"
		}
		parts = append(parts, part)
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

func TestTreeHasAllThatOneRequestCausedAndNothingElse(t *testing.T) {
	f, ctx := newFixture(t, 2, nil), t.Context()
	c, order := f.client(1), bank.Kind.Ref("order")
	f.Nodes[0].Must(step("order", "x>y"))
	request := step("order", "a,b>c>-d")
	request.RequestID = "r-2"
	result := f.Nodes[0].Must(request)
	f.Nodes[0].Must(step("a", "z"))
	f.awaitRest(c, 1)
	must(c.Skip(ctx, admin.Selection{All: true, AllHeld: true}))

	for _, cause := range []admin.Cause{
		{Ref: order, RequestID: "r-2"}, {Ref: order, CommandID: result.CommandID}, {Ref: order, Version: 2}, {CorrelationID: result.CommandID},
	} {
		tree := must(c.Caused(ctx, cause))
		// Whichever commit of c came second was held, and is skipped.
		require.Contains(t, []string{"order(a(c(d✗)) b(c))", "order(a(c) b(c(d✗)))"}, outline(tree.Roots))
		require.Equal(t, result.CommandID, tree.CorrelationID)
		require.Empty(t, tree.CutShort)
	}
	require.Equal(t, "x(y)", outline(must(c.Caused(ctx, admin.Cause{Ref: bank.Kind.Ref("x"), Version: 1})).Roots))
	for _, cause := range []admin.Cause{{Ref: order, RequestID: "r-3"}, {Ref: order, CommandID: "r-2"}, {Ref: order, Version: 3}} {
		_, err := c.Caused(ctx, cause)
		require.ErrorIs(t, err, domain.ErrNotFound)
	}
}

func TestTreeHasCallsOfOneMillisecondInTheirOrder(t *testing.T) {
	f := newFixture(t, 1, nil)
	var want, got []string
	for i := range 200 {
		want = append(want, fmt.Sprint("t", i))
	}
	f.Nodes[0].Must(bank.Add.To("c", rig.Step{By: 1, Tag: "in turn", Text: strings.Join(want, ",")}).WithRequestID("r").WaitFor(domain.Handled("", "relay")))
	for _, effect := range must(f.client(0).Caused(t.Context(), admin.Cause{Ref: bank.Kind.Ref("c"), RequestID: "r"})).Roots[0].Caused {
		got = append(got, effect.Ref.ID)
	}
	require.Equal(t, want, got)
}

func TestTreeFollowsAChainThroughAnotherService(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c := f.client(0)
	f.plant("order", "added", "")
	f.plant("back", "added", `{"correlationId":"c-order","causationId":"warehouse.stock/(0)/s@4"}`)
	f.plant("loop", "added", `{"correlationId":"c-order","causationId":"bank.counter/(0)/loop@1"}`)
	f.plant("other", "added", `{"correlationId":"elsewhere","facts":{"note":"c-order"}}`)
	require.Equal(t, "back order", outline(must(c.Caused(ctx, admin.Cause{Ref: bank.Kind.Ref("order"), Version: 1})).Roots))
	require.Equal(t, "loop", outline(must(c.Caused(ctx, admin.Cause{Ref: bank.Kind.Ref("loop"), Version: 1})).Roots))
	require.Equal(t, "other", outline(must(c.Caused(ctx, admin.Cause{CorrelationID: "elsewhere"})).Roots))
}
