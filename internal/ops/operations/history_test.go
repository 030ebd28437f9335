package operations_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store"
)

func TestRecentHistoryIsTheHistoryReversedFromAnyVersion(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c, ref := f.client(0), bank.Kind.Ref("a")
	neighbour := f.IDs(1, func(id string) bool { return id != "a" && f.Partition(id) == f.Partition("a") })[0]
	for i := range 40 {
		_, _ = f.Nodes[0].Send(ctx, bank.Add.To("a", rig.Step{By: []int64{1, -99, 1, 0}[i%4]}).WithRequestID(fmt.Sprint("r", i)))
		for range i % 7 * (i % 3) {
			f.Nodes[0].Must(step(neighbour, ""))
		}
	}
	want := must(c.History(ctx, ref, admin.Paging{})).Items
	require.Len(t, want, 40)
	slices.Reverse(want)
	recent := func(size int, version int64) []admin.Record {
		return pages(t, size, func(p admin.Paging) (admin.Page[admin.Record], error) { return c.RecentHistory(ctx, ref, version, p) })
	}
	for _, size := range []int{1, 3, 20, 40, 41} {
		require.Equal(t, want, recent(size, 0), size)
	}
	for i, record := range want {
		if record.Outcome == admin.Committed {
			require.Equal(t, want[i:], recent(16, record.Version))
		}
	}
	_, err := c.RecentHistory(ctx, ref, 21, admin.Paging{})
	require.ErrorContains(t, err, `bank/counter "a" has no version 21`)
	_, err = c.RecentHistory(ctx, bank.Kind.Ref("nobody"), 0, admin.Paging{})
	require.ErrorIs(t, err, domain.ErrNotFound)
	require.NotContains(t, err.Error(), domain.DefaultTenant)
}

func TestRecentHistoryPassesRecordsThatEachFillAPage(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c, ref := f.client(0), alarm.Ref("large")
	var records []store.Record
	for i, size := range []int{0, store.PageBytes, 0, store.PageBytes, store.PageBytes, 0} {
		// A reply is in no answer, which keeps the test quick.
		records = append(records, store.Record{Ref: ref, Command: "wind", RequestID: fmt.Sprint(i), Reply: []byte(`"` + strings.Repeat("x", size) + `"`)})
		for j := range 4 { // other aggregates share the log
			records = append(records, store.Record{Ref: alarm.Ref("other"), Command: "wind", RequestID: fmt.Sprint(i, "-", j)})
		}
	}
	at := store.PartitionOf(ref, f.Store.Info().Partitions)
	require.NoError(t, must(f.Store.Append(ctx, []store.Append{{Partition: at, Token: 1, Records: records}}))[0].Err)

	var ids string
	for paging, more := (admin.Paging{}), true; more; more = paging.After != "" {
		page := must(c.RecentHistory(ctx, ref, 0, paging))
		require.NotEmpty(t, page.Items)
		for _, record := range page.Items {
			ids += record.RequestID
		}
		paging.After = page.Next
	}
	require.Equal(t, "543210", ids)
}

func TestAggregatesOfAKindAreListedOnceEach(t *testing.T) {
	f, ctx := newFixture(t, 1, nil), t.Context()
	c := f.client(0)
	var want []string
	for i := range 50 {
		f.Nodes[0].Must(step(fmt.Sprint("a", i%25), ""))
		want = append(want, fmt.Sprint("a", i%25, "@2"))
	}
	f.Nodes[0].Must(step("a1", "").ForTenant("acme"))
	f.Nodes[0].Must(wind.To("other-kind", rig.Step{By: 1}))
	_, err := f.Nodes[0].Send(ctx, bank.Add.To("only-rejected", rig.Step{By: -1}).WithRequestID("r"))
	require.Error(t, err)

	list := func(tenant string) (found []string) {
		all := pages(t, 7, func(p admin.Paging) (admin.Page[admin.Changed], error) {
			return c.Aggregates(ctx, bank.Kind, tenant, p)
		})
		require.True(t, slices.IsSortedFunc(all, func(a, b admin.Changed) int { return b.Time.Compare(a.Time) }))
		for _, a := range all {
			found = append(found, fmt.Sprint(a.Ref.ID, "@", a.Version))
		}
		return found
	}
	require.ElementsMatch(t, want[:25], list(domain.DefaultTenant))
	require.Equal(t, []string{"a1@1"}, list("acme"))
	require.Len(t, list(""), 26)
	_, err = c.Aggregates(ctx, domain.Kind{Context: "bank", Name: "typo"}, "", admin.Paging{})
	require.ErrorIs(t, err, domain.ErrQueryInvalid)
}
