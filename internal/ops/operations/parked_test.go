package operations_test

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
)

func TestOperatorSeesWhyAnAggregateIsStuckAndFreesItOnAnyNode(t *testing.T) {
	f, ctx := newFixture(t, 3, nil), t.Context()
	order := f.Order("order", f.Nodes...)
	c, ref := f.client(slices.Index(f.Nodes, order[2])), bank.Kind.Ref("order")
	order[1].Must(step("order", "note,-stock"))
	f.awaitRest(c, 1)

	stuck := must(c.Aggregate(ctx, ref))
	require.JSONEq(t, `{"total":1,"text":"note,-stock"}`, string(stuck.State))
	require.Equal(t, order[0].Addresses().Internal, stuck.Node)
	require.Empty(t, stuck.Behind)
	require.Len(t, stuck.Parked, 1)
	require.Equal(t, "bank.counter.negative", stuck.Parked[0].Code)
	require.Contains(t, stuck.Parked[0].Reason, "only 0 left")

	stock := must(c.History(ctx, bank.Kind.Ref("stock"), admin.Paging{})).Items
	require.Len(t, stock, 1)
	require.Equal(t, admin.Rejected, stock[0].Outcome)
	require.JSONEq(t, `{"total":0}`, string(stock[0].Rejection.Details))
	require.Zero(t, must(c.Aggregate(ctx, bank.Kind.Ref("stock"))).Version)
	require.Equal(t, stuck.Parked, must(c.Caused(ctx, admin.Cause{Ref: ref, Version: 1})).Roots[0].Parked)

	order[0].Must(bank.Add.To("stock", rig.Step{By: 7}))
	require.Equal(t, admin.Changes{Changed: 1}, must(c.Resume(ctx, admin.Selection{Filter: admin.Filter{ID: "order"}, Refs: []domain.Ref{ref, ref}})))
	f.awaitRest(c, 0)
	require.EqualValues(t, 2, order[0].Total("stock"))
	require.EqualValues(t, 1, order[0].Total("note"))
	require.Len(t, f.Logs("an operator acted", "action=resume", `bank.counter/(0)/order" filter.id=order changed=1`, "from=127.0.0.1"), 1)
}

func TestParkedAreFilteredPagedAndChangedInBulk(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c := f.client(0)
	const broken = admin.MaxPage + 5
	for i := range broken {
		f.Nodes[0].Must(step(fmt.Sprint("b", i), "!"))
	}
	refused := step("r", "-stock")
	refused.Tenant = "acme"
	f.Nodes[0].Must(refused)
	f.awaitRest(c, broken+1)
	list := func(filter admin.Filter) []domain.Parked {
		return pages(t, 400, func(p admin.Paging) (admin.Page[domain.Parked], error) { return c.Parked(ctx, filter, p) })
	}
	all := map[domain.Ref]bool{}
	for _, p := range list(admin.Filter{}) {
		require.False(t, all[p.Ref])
		all[p.Ref] = true
	}
	require.Len(t, all, broken+1)
	for filter, want := range map[admin.Filter]int{
		{Subscription: relay, Aggregate: "bank.counter"}: broken + 1,
		{Code: "bank.counter.negative"}:                  1,
		{Tenant: "acme"}:                                 1,
		{ID: "b7"}:                                       1,
		{Search: "negat"}:                                1,
		{Search: " BROKEN  b1004 "}:                      1,
		{Search: "counter/x b1004"}:                      1,
		{Search: "broken left"}:                          0,
		{Aggregate: "bank/alarm"}:                        0,
		{Subscription: "bank/totals"}:                    0,
	} {
		require.Len(t, list(filter), want, filter)
	}

	b7 := list(admin.Filter{ID: "b7"})[0]
	require.Contains(t, b7.Reason, "the relay is <broken>")
	acme := domain.Ref{Kind: bank.Kind, Tenant: "acme", ID: "r"}
	changes := must(c.Skip(ctx, admin.Selection{Filter: admin.Filter{Code: b7.Code}, Refs: []domain.Ref{b7.Ref, acme, {Kind: bank.Kind, ID: "r"}}}))
	require.Equal(t, 1, changes.Changed)
	require.Len(t, changes.Refused, 2)
	require.Contains(t, changes.Refused[0].Reason, "which the filter leaves out")
	require.Equal(t, admin.Refusal{Ref: bank.Kind.Ref("r"), Reason: "the aggregate is not parked"}, changes.Refused[1])
	require.Len(t, must(c.History(ctx, b7.Ref, admin.Paging{})).Items[0].Skips, 1)

	f.fixed.Store(true)
	require.Equal(t, admin.Changes{Changed: broken - 1}, must(c.Resume(ctx, admin.Selection{Filter: admin.Filter{Code: b7.Code}, All: true})))
	f.awaitRest(c, 1)
	require.Equal(t, acme, list(admin.Filter{})[0].Ref)
}

func TestSkipsAreListedInPages(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c, refs := f.client(0), []domain.Ref{bank.Kind.Ref("50% é.x"), bank.Kind.Ref("b"), {Kind: bank.Kind, Tenant: "acme", ID: "a"}}
	for _, ref := range refs {
		f.Nodes[0].Must(step(ref.ID, "!").ForTenant(ref.Tenant))
	}
	f.awaitRest(c, len(refs))
	must(c.Skip(ctx, admin.Selection{All: true}))
	for size := 1; size <= 4; size++ {
		skips := pages(t, size, func(p admin.Paging) (admin.Page[admin.Skipped], error) { return c.Skips(ctx, p) })
		require.Len(t, skips, len(refs))
		for i, skip := range skips {
			require.Equal(t, []any{refs[i], int64(1), relay}, []any{skip.Ref, skip.Version, skip.Subscription})
		}
	}
}

func TestSkipDuringAResumeIsRefused(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c, one := f.client(0), admin.Selection{Refs: []domain.Ref{bank.Kind.Ref("a")}}
	f.Nodes[0].Must(step("a", "!"))
	f.Nodes[0].Must(bank.Add.To("a", rig.Step{By: 1, Tag: "wait"}))
	f.awaitRest(c, 1)
	f.fixed.Store(true)
	must(c.Resume(ctx, one))
	require.Equal(t, admin.Changes{Refused: []admin.Refusal{{Subscription: relay, Ref: one.Refs[0], Reason: "the aggregate is being resumed"}}}, must(c.Skip(ctx, one)))
	require.Empty(t, must(c.History(ctx, one.Refs[0], admin.Paging{})).Items[0].Skips)
}

func TestSkipDropsOnlyWhatWasShown(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c, refs := f.client(0), []domain.Ref{bank.Kind.Ref("grown"), bank.Kind.Ref("moved"), bank.Kind.Ref("same")}
	for _, id := range []string{"grown", "grown", "moved", "moved", "same"} {
		f.Nodes[0].Must(step(id, "!"))
	}
	f.awaitRest(c, 3)
	must(c.Skip(ctx, admin.Selection{Refs: refs[1:2]}))
	f.Await("the next commit to fail", func() bool {
		parked := must(c.Aggregate(ctx, refs[1])).Parked
		return len(parked) == 1 && !parked[0].Resuming
	})

	first := admin.Extent{Version: 1, Held: 1}
	selection := admin.Selection{Filter: admin.Filter{Subscription: relay}, Refs: refs, AllHeld: true, Shown: []admin.Extent{first, first, first}}
	const changed = "it has changed since it was shown, from version 1 with 1 held to "
	require.Equal(t, admin.Changes{Changed: 1, Refused: []admin.Refusal{
		{Subscription: relay, Ref: refs[0], Reason: changed + "version 1 with 2 held"},
		{Subscription: relay, Ref: refs[1], Reason: changed + "version 2 with 1 held"},
	}}, must(c.Skip(ctx, selection)))
	require.Len(t, must(c.Skips(ctx, admin.Paging{})).Items, 2)

	for _, bad := range []admin.Selection{
		{Refs: refs, Shown: selection.Shown},
		{Filter: selection.Filter, Refs: refs[:1], Shown: selection.Shown},
		{Filter: selection.Filter, All: true, Shown: selection.Shown},
	} {
		_, err := c.Skip(ctx, bad)
		require.ErrorContains(t, err, "shown needs a subscription")
	}
	selection.AllHeld = false
	_, err := c.Resume(ctx, selection)
	require.ErrorContains(t, err, "shown goes only with a skip")
}

func TestLagCountsRecordsAndTheAgeOfTheOldest(t *testing.T) {
	f, ctx := newFixture(t, 2, nil), t.Context()
	c := f.client(1)
	sent := time.Now().Truncate(time.Millisecond)
	f.Nodes[0].Must(bank.Add.To("a", rig.Step{By: 1, Tag: "wait"}))
	acknowledged := time.Now()
	f.Nodes[0].Must(step("a", ""))
	f.Await("only the saga to be behind", func() bool { return slices.Equal(must(c.Aggregate(ctx, bank.Kind.Ref("a"))).Behind, []string{relay}) })

	least := time.Since(acknowledged) - time.Millisecond
	lag := must(c.Subscriptions(ctx))[0]
	require.Equal(t, admin.Declared{Name: relay, Kind: "saga"}, lag.Declared)
	require.EqualValues(t, 2, lag.Lag)
	require.GreaterOrEqual(t, lag.LagSeconds, least.Seconds())
	require.LessOrEqual(t, lag.LagSeconds, (time.Since(sent) + time.Millisecond).Seconds())
	close(f.released)
	f.awaitRest(c, 0)
	require.Zero(t, must(c.Subscriptions(ctx))[0].LagSeconds)
}

func TestTimersAreListedInTheOrderInWhichTheyAreDue(t *testing.T) {
	f, ctx := newFixture(t, 1, func(c *troupe.Config) { c.SnapshotInterval = 2 }), t.Context()
	c := f.client(0)
	var want []string
	for hours := 30; hours > 0; hours-- {
		f.Nodes[0].Must(wind.To(fmt.Sprint("a", hours%10), rig.Step{By: int64(hours), Text: fmt.Sprint(hours)}))
		if hours != 11 {
			want = slices.Insert(want, 0, fmt.Sprint("ringing/", hours))
		}
	}
	f.Nodes[0].Must(wind.To("a1", rig.Step{By: -1, Text: "11"}))
	f.awaitRest(c, 0)

	timers := pages(t, 4, func(p admin.Paging) (admin.Page[admin.Timer], error) { return c.Timers(ctx, p) })
	var names []string
	for _, timer := range timers {
		names = append(names, timer.Name)
	}
	require.Equal(t, want, names)
	require.Equal(t, []admin.Timer{timers[0], timers[19]}, must(c.Aggregate(ctx, alarm.Ref("a1"))).Timers)
}

func TestRebuildBringsBackWhatWasSkipped(t *testing.T) {
	var fixed atomic.Bool
	fragile := saga.NewProjection("bank", "fragile", saga.Project(bank.Added, func(rows *saga.Rows[rig.Step], step rig.Step) error {
		if !fixed.Load() {
			return saga.Unrecoverable(errors.New("not yet"))
		}
		rows.Put(rows.Source.ID, step)
		return nil
	}))
	f, ctx := newFixture(t, 2, func(c *troupe.Config) { c.Projections = []saga.AnyProjection{fragile} }), t.Context()
	c, all := f.client(0), admin.Selection{Filter: admin.Filter{Subscription: "bank/fragile"}, All: true}
	// The other node learns of a rebuild by a poll, which the rig does not notice.
	awaitParkedBy := func(name string) {
		require.Eventually(t, func() bool {
			parked := must(c.Parked(ctx, all.Filter, admin.Paging{})).Items
			return len(parked) == 1 && parked[0].Subscription == name
		}, rig.Patience, time.Millisecond)
	}
	f.Nodes[0].Must(step("a", ""))
	awaitParkedBy("bank/fragile@1")
	require.Equal(t, 1, must(c.Skip(ctx, all)).Changed)

	require.True(t, must(f.client(1).Rebuild(ctx, "bank/fragile")).Rebuilding)
	require.Len(t, f.Logs("action=rebuild", "projection=bank/fragile"), 1)
	awaitParkedBy("bank/fragile@1.1")
	editions := must(c.Subscriptions(ctx))
	require.Equal(t, []bool{false, true, false}, []bool{editions[0].Rebuilding, editions[1].Rebuilding, editions[2].Rebuilding})
	_, err := c.Rebuild(ctx, "bank/fragile")
	require.ErrorContains(t, err, "being rebuilt already")

	fixed.Store(true)
	require.Equal(t, 1, must(c.Resume(ctx, all)).Changed)
	done := []domain.ProjectionStatus{{Name: "bank/fragile", Served: 1, Latest: 1, Done: 1, Total: 1, OutOfOrder: true}}
	f.Await("the rebuild to end", func() bool { return slices.Equal(must(c.Projections(ctx)), done) })
	_, found, err := troupe.View(f.Nodes[0].Node, fragile).Get(ctx, "a")
	require.NoError(t, err)
	require.True(t, found)
}
