package saga_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/anystore"
)

type bill struct {
	Payer  string          `json:"payer"`
	Amount decimal.Decimal `json:"amount"`
	Due    *time.Time      `json:"due"`
	Late   bool            `json:"late"`
}

var (
	billPayer  = domain.NewField("payer", func(b bill) string { return b.Payer })
	billAmount = domain.NewField("amount", func(b bill) decimal.Decimal { return b.Amount })
	billDue    = domain.NewField("due", func(b bill) *time.Time { return b.Due })

	lateBills    = domain.NewIndex("late", billAmount).Only(func(b bill) bool { return b.Late })
	billsByPayer = domain.NewIndex("by-payer", billPayer, billAmount)
	billsByDue   = domain.NewIndex("by-due", billDue)

	// bills takes the text of a step as the JSON of some rows by their keys. Null removes one.
	bills = saga.NewProjection("bank", "bills", saga.Project(bank.Added, putBills))
)

func putBills(rows *saga.Rows[bill], step rig.Step) error {
	var changes map[string]*bill
	err := json.Unmarshal([]byte(step.Text), &changes)
	for key, b := range changes {
		switch {
		case b == nil:
			rows.Delete(key)
		case b.Late:
			rows.Put(key, *b)
		default:
			rows.Update(key, func(row *bill) { *row = *b })
		}
	}
	return err
}

func changeBills(id string, changes map[string]*bill) domain.Request {
	text, _ := json.Marshal(changes) //nolint:errchkjson // texts, numbers and times
	return bank.Add.To(id, rig.Step{By: 1, Text: string(text)}).WaitFor(domain.Handled("bank", "bills"))
}

func lateBill(payer string, amount int64) *bill {
	return &bill{Payer: payer, Amount: decimal.NewFromInt(amount), Late: true}
}

type finder interface {
	Find(context.Context, domain.Query[bill]) (domain.Page[bill], error)
}

// findAll lists the keys on all pages of a query.
func findAll(ctx context.Context, t *testing.T, view finder, q domain.Query[bill]) (keys []string) {
	t.Helper()
	for cursor, more := "", true; more; more = cursor != "" {
		page, err := view.Find(ctx, q.After(cursor))
		require.NoError(t, err)
		require.True(t, cursor == "" || len(page.Rows) > 0, "no page but the first is empty")
		for _, row := range page.Rows {
			keys = append(keys, row.Key)
		}
		cursor = page.Next
	}
	return keys
}

// rowCells returns those of all rows and all entries, as one text for each.
func (f *fixture) rowCells(prefix string) (cells []string) {
	f.T.Helper()
	listed, err := f.Store.Cells(f.T.Context(), []store.Range{{Prefix: prefix, Limit: 10_000}})
	require.NoError(f.T, err)
	for _, cell := range listed[0] {
		cells = append(cells, cell.Key+"="+string(cell.Value))
	}
	return cells
}

var dueStart = time.Date(1969, time.December, 31, 22, 0, 0, 0, time.UTC)

func drawBill(r *rand.Rand) *bill {
	b := &bill{Payer: []string{"", "ann", "anna", "ann\x01", "bé/b"}[r.IntN(5)], Amount: decimal.New(r.Int64N(41)-20, r.Int32N(3)-1), Late: r.IntN(2) == 0}
	if r.IntN(4) > 0 {
		b.Due = new(dueStart.Add(time.Duration(r.IntN(5)) * time.Hour).In(time.FixedZone("", 3600*(r.IntN(9)-4))))
	}
	return b
}

// billQuery is a query, with what it means.
type billQuery struct {
	domain.Query[bill]
	matches func(b *bill) bool
	compare func(a, b *bill) int
}

func drawQueries(r *rand.Rand) []billQuery {
	low, high, due := drawBill(r), drawBill(r), dueStart.Add(2*time.Hour)
	byAmount := func(a, b *bill) int { return a.Amount.Cmp(b.Amount) }
	byPayer := func(a, b *bill) int { return cmp.Or(cmp.Compare(a.Payer, b.Payer), byAmount(a, b)) }
	byDue := func(a, b *bill) int { return a.Due.Compare(*b.Due) }
	return []billQuery{
		{lateBills.All(), func(b *bill) bool { return b.Late }, byAmount},
		{
			lateBills.Where(billAmount.Above(low.Amount), billAmount.AtMost(high.Amount)),
			func(b *bill) bool { return b.Late && byAmount(b, low) > 0 && byAmount(b, high) <= 0 }, byAmount,
		},
		{billsByPayer.Where(billPayer.Is(low.Payer)), func(b *bill) bool { return b.Payer == low.Payer }, byPayer},
		{billsByPayer.Where(billPayer.HasPrefix(low.Payer)), func(b *bill) bool { return strings.HasPrefix(b.Payer, low.Payer) }, byPayer},
		{billsByPayer.Where(billPayer.Below(low.Payer)), func(b *bill) bool { return b.Payer < low.Payer }, byPayer},
		{
			billsByPayer.Where(billAmount.Below(high.Amount), billPayer.Is(high.Payer)),
			func(b *bill) bool { return b.Payer == high.Payer && byAmount(b, high) < 0 }, byPayer,
		},
		{billsByDue.Where(billDue.AtLeast(&due)), func(b *bill) bool { return b.Due != nil && !b.Due.Before(due) }, byDue},
		{billsByDue.Where(billDue.Is(&due)), func(b *bill) bool { return b.Due != nil && b.Due.Equal(due) }, byDue},
	}
}

func (q billQuery) keysIn(model map[string]*bill) []string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(key string) bool { return model[key] == nil || !q.matches(model[key]) })
	slices.SortStableFunc(keys, func(a, b string) int { return q.compare(model[a], model[b]) })
	return append([]string(nil), keys...)
}

func onEachStore(t *testing.T, configure func(*troupe.Config), test func(*testing.T, *fixture)) {
	t.Helper()
	for name, location := range map[string]func(testing.TB) string{"in memory": nil, "on Pebble": testing.TB.TempDir, "on PostgreSQL": pgtest.Database} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, func(c *troupe.Config) { c.Sagas = nil; configure(c) })
			if location != nil {
				opened, err := anystore.Open(t.Context(), location(t), anystore.Options{})
				require.NoError(t, err)
				t.Cleanup(func() { assert.NoError(t, opened.Close()) })
				f.Store = opened
			}
			test(t, f.grow(2))
		})
	}
}

func TestQueriesAgreeWithAModelAndRemovedRowsLeaveNoTrace(t *testing.T) {
	t.Parallel()
	p := bills.WithIndexes(lateBills, billsByPayer, billsByDue).Published()
	onEachStore(t, projecting(p), func(t *testing.T, f *fixture) {
		remote, err := client.New(client.Config{URLs: []string{"http://" + f.Nodes[1].Addresses().Public}})
		require.NoError(t, err)
		defer remote.Close()
		local, overHTTP := troupe.View(f.Nodes[0].Node, p), client.View[bill](remote, "bank", "bills")
		f.Nodes[0].Must(changeBills("c", map[string]*bill{"k1": lateBill("ann", 1)}).ForTenant("other"))
		others := f.rowCells("row")

		random, model := rand.New(rand.NewPCG(1, 2)), map[string]*bill{}
		for round := range 4 {
			changes := map[string]*bill{}
			for range 30 {
				key := fmt.Sprint([]string{"k", "k/\x01&"}[random.IntN(2)], random.IntN(20))
				if changes[key] = drawBill(random); random.IntN(5) == 0 {
					changes[key] = nil
				}
			}
			maps.Copy(model, changes)
			f.Nodes[round%2].Must(changeBills(fmt.Sprint("c", round), changes))
			for _, q := range drawQueries(random) {
				want := q.keysIn(model)
				require.Equal(t, want, findAll(t.Context(), t, local, q.Limit(7)), "%+v", q.Spec())
				slices.Reverse(want)
				require.Equal(t, want, findAll(t.Context(), t, overHTTP, q.Descending().Limit(5)), "%+v", q.Spec())
			}
		}

		keys := slices.Sorted(maps.Keys(model))
		many, err := overHTTP.GetMany(t.Context(), append(keys, keys[0], "none")...)
		require.NoError(t, err)
		for key, b := range model {
			assert.True(t, b == nil && many[key] == bill{} || b.Amount.Equal(many[key].Amount), key)
			model[key] = nil
		}
		keys = slices.Sorted(maps.Keys(many))
		page, err := overHTTP.List(t.Context(), domain.Range{Prefix: "k", After: keys[2], Descending: true, Limit: 1})
		require.NoError(t, err)
		assert.Equal(t, domain.Page[bill]{Rows: []domain.Row[bill]{{Key: keys[1], Value: many[keys[1]]}}, Next: keys[1]}, page)

		f.Nodes[0].Must(changeBills("c", model))
		assert.Equal(t, others, f.rowCells("row"))
		assert.Equal(t, []string{"k1"}, findAll(t.Context(), t, local.ForTenant("other"), lateBills.All()))
	})
}

func TestAPageIsOfOneMomentWhileRowsChange(t *testing.T) {
	t.Parallel()
	const rows = 12
	p := bills.WithIndexes(lateBills)
	onEachStore(t, projecting(p), func(t *testing.T, f *fixture) {
		// Each commit deals the amounts from 0 to 11 anew.
		deal := func() {
			changes := map[string]*bill{}
			for i, amount := range rand.Perm(rows) {
				changes[fmt.Sprint("k", i)] = lateBill("ann", int64(amount))
			}
			f.Nodes[0].Must(changeBills("c", changes))
		}
		deal()
		var done atomic.Bool
		var reading sync.WaitGroup
		defer reading.Wait()
		defer done.Store(true)
		reading.Go(func() {
			for !done.Load() && !t.Failed() {
				page, err := troupe.View(f.Nodes[1].Node, p).Find(t.Context(), lateBills.Where(billAmount.Below(decimal.NewFromInt(4))))
				amounts, keys := []int64{}, map[string]bool{}
				for _, row := range page.Rows {
					amounts, keys[row.Key] = append(amounts, row.Value.Amount.IntPart()), true
				}
				assert.NoError(t, err)
				assert.Equal(t, []int64{0, 1, 2, 3}, amounts)
				assert.Len(t, keys, 4)
			}
		})
		for range 20 {
			deal()
		}
	})
}

func TestAnOwnerFindsOnlyItsOwnRowsWhateverItsCursor(t *testing.T) {
	t.Parallel()
	p := bills.WithIndexes(lateBills).PerOwner().ReadableBy(func(who domain.Principal) bool { return who.Owner != "eve" })
	closed := saga.NewProjection("bank", "closed", saga.Project(bank.Added, putBills)).WithIndexes(lateBills)
	shared := saga.NewProjection("bank", "shared", saga.Project(bank.Added, putBills)).WithIndexes(lateBills).Shared()
	bubble(t, projecting(p, closed, shared), func(t *testing.T, f *fixture) {
		as := func(owner string) context.Context { return troupe.As(t.Context(), domain.Principal{Owner: owner}) }
		n, first := f.Nodes[0], lateBills.All().Limit(1)
		for i, owner := range []string{"ann", "ann/a", ""} {
			_, err := n.Send(as(owner), changeBills(fmt.Sprint("c", i), map[string]*bill{"a": lateBill("", int64(10+i)), "b": lateBill("", int64(i))}))
			require.NoError(t, err)
		}
		pass(0)
		view := troupe.View(n.Node, p)
		assert.Equal(t, []string{"b", "a"}, findAll(as("ann"), t, view, first))
		assert.Empty(t, findAll(as("bob"), t, view, first))
		assert.Equal(t, []string{"ann/b", "ann%2Fa/b", "/b", "ann/a", "ann%2Fa/a", "/a"}, findAll(as(""), t, view, first))
		assert.Len(t, findAll(as("bob"), t, troupe.View(n.Node, shared), first), 2)
		many, err := view.GetMany(as("ann"), "a", "ann%2Fa/a", "/a")
		require.NoError(t, err)
		assert.Equal(t, map[string]bill{"a": *lateBill("", 10)}, many)

		for _, other := range []string{"ann/a", ""} {
			page, err := view.Find(as(other), first)
			require.NoError(t, err)
			_, err = view.Find(as("ann"), first.After(page.Next))
			require.ErrorContains(t, err, "the cursor is that of another query")
		}
		last, err := view.Find(as("ann"), lateBills.All().Limit(2))
		require.NoError(t, err)
		assert.Empty(t, last.Next, "nothing shows that others have further rows")

		_, refused := view.Find(as("eve"), first)
		_, confined := troupe.View(n.Node, closed).Find(as("ann"), domain.NewIndex("unknown", billPayer).All())
		_, foreign := view.ForTenant("other").Find(as("ann"), first)
		for _, err := range []error{refused, confined, foreign} {
			require.ErrorIs(t, err, domain.ErrForbidden)
		}

		_, err = n.Send(as("ann"), changeBills("c0", map[string]*bill{"a": nil, "b": nil}))
		require.NoError(t, err)
		assert.Len(t, f.rowCells("row-index/bank/bills@"), 2*4, "both entries of a row go with it")
	})
}

func TestABadQueryIsToldItsCause(t *testing.T) {
	t.Parallel()
	p := bills.WithIndexes(lateBills, billsByPayer, billsByDue)
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		var keys []string
		for i := range 17 {
			keys = append(keys, fmt.Sprint(i))
			f.Nodes[0].Must(changeBills("c", map[string]*bill{keys[i]: {Payer: strings.Repeat("x", 300_000)}}))
		}
		view, ann, one := troupe.View(f.Nodes[0].Node, p), billPayer.Is("ann"), decimal.NewFromInt(1)
		page, err := view.Find(t.Context(), billsByPayer.All())
		require.NoError(t, err)
		assert.Len(t, page.Rows, 13, "large rows make a shorter page")
		assert.Empty(t, findAll(t.Context(), t, view, billsByPayer.Where(billPayer.Is(strings.Repeat("x", 4000)))))
		assert.ElementsMatch(t, keys, findAll(t.Context(), t, view, billsByPayer.Where(billPayer.HasPrefix("xx"))))

		textual := domain.NewField("amount", func(bill) string { return "" })
		for _, c := range []struct {
			cause string
			query domain.Query[bill]
		}{
			{`has no index "other"`, domain.NewIndex("other", billPayer).All()},
			{`has no field "payer"`, lateBills.Where(ann)},
			{"a condition on amount needs payer to equal a value", billsByPayer.Where(billAmount.Is(one))},
			{"a condition on amount needs payer to equal a value", billsByPayer.Where(billPayer.Above("a"), billAmount.Is(one))},
			{"both the conditions eq and gt", billsByPayer.Where(ann, billPayer.Above("a"))},
			{`not "prefix"`, lateBills.Where(billAmount.HasPrefix("1"))},
			{`"ten" is not a number`, lateBills.Where(textual.Is("ten"))},
			{"not valid UTF-8", billsByPayer.Where(billPayer.Is("\xff"))},
			{"longer than 4096 bytes", billsByPayer.Where(billPayer.Is(strings.Repeat("x", 4097)))},
			{"the value for due: it is nil", billsByDue.Where(billDue.Is(nil))},
			{"1 to 1000 rows", lateBills.All().Limit(1001)},
			{"damaged", billsByPayer.All().After(page.Next[:len(page.Next)-2])},
			{"damaged", billsByPayer.All().After("k1")},
			{"another query", billsByPayer.All().Descending().After(page.Next)},
			{"another query", billsByPayer.Where(ann).After(page.Next)},
			{"another query", lateBills.All().After(page.Next)},
		} {
			_, err := view.Find(t.Context(), c.query)
			require.ErrorIs(t, err, domain.ErrQueryInvalid, c.cause)
			require.ErrorContains(t, err, c.cause)
		}
		_, err = view.ForTenant("other").Find(t.Context(), billsByPayer.All().After(page.Next))
		require.ErrorContains(t, err, "another query")
		_, err = view.GetMany(t.Context(), make([]string, 101)...)
		require.ErrorContains(t, err, "at most 100 keys")
	})
}

func TestABadIndexStopsTheStart(t *testing.T) {
	t.Parallel()
	list := domain.NewField("list", func(bill) []string { return nil })
	p := bills.WithIndexes(
		lateBills, lateBills, nil, domain.NewIndex[bill]("empty"), domain.NewIndex("By Payer", billPayer), domain.NewIndex("twice", billDue, billDue),
		domain.NewIndex("listed", list), billsByDue.Only(nil), billsByPayer, domain.NewIndex("none", domain.NewField[bill, int]("n", nil)),
	)
	_, err := troupe.Start(t.Context(), troupe.Config{
		Dir: t.TempDir(), Aggregates: []domain.Definition{rig.New(t).Aggregate(bank, "")}, Projections: []saga.AnyProjection{p},
	})
	for _, fault := range []string{
		"two indexes with the name late", "one of its indexes is nil", "index empty: it has 0 fields", `index name "By Payer"`, "two fields with the name due",
		"index listed: field list: a []string does not sort", "the function of Only is nil", "field n: its function is nil", "more than 8 indexes",
	} {
		assert.ErrorContains(t, err, fault)
	}
}

func TestAnIndexFunctionThatFailsParksOnlyItsAggregate(t *testing.T) {
	t.Parallel()
	for reason, fail := range map[string]func(stuck chan struct{}){
		"panic: oops":                func(chan struct{}) { panic("oops") },
		"the projection's function ": func(stuck chan struct{}) { <-stuck },
	} {
		var stuck chan struct{}
		index := domain.NewIndex("x", domain.NewField("total", func(total int64) int64 {
			if total == 13 {
				fail(stuck)
			}
			return total
		}))
		p := totals("totals").WithIndexes(index)
		bubble(t, projecting(p), func(t *testing.T, f *fixture) {
			stuck = make(chan struct{})
			defer close(stuck)
			f.Nodes[0].Must(bank.Add.To("unlucky", rig.Step{By: 13}))
			f.commit("fine")
			pass(time.Minute)
			parked := f.awaitParked(1)
			assert.Equal(t, "unlucky", parked.Ref.ID)
			assert.Contains(t, parked.Reason, reason)
			page, err := troupe.View(f.Nodes[0].Node, p).Find(t.Context(), index.All())
			require.NoError(t, err)
			assert.Equal(t, []domain.Row[int64]{{Key: "*", Value: 1}, {Key: "fine", Value: 1}}, page.Rows)
		})
	}
}
