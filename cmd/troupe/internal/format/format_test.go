package format_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/cmd/troupe/internal/cli"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestPartitionsNeverChange(t *testing.T) {
	for ref, want := range map[domain.Ref][3]int{
		account.Ref("ann"): {4, 46, 1070},
		{Kind: account, Tenant: "acme", ID: unusualID}: {1, 6, 3590},
		account.Ref(strings.Repeat("x", 256)):          {1, 10, 1994},
	} {
		assert.Equal(t, want, [3]int{store.PartitionOf(ref, 7), store.PartitionOf(ref, 64), store.PartitionOf(ref, 4096)}, ref)
	}
}

// sample is the stores that one format's release wrote.
type sample struct {
	*testing.T
	format int
}

func forEachFormat(t *testing.T, since int, check func(sample)) {
	for format := since; format <= store.Format; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			t.Parallel()
			check(sample{t, format})
		})
	}
}

func (s sample) path(name string) string { return fmt.Sprintf("testdata/%d/%s", s.format, name) }

func (s sample) read(name string) []byte {
	content, err := os.ReadFile(s.path(name))
	require.NoError(s, err)
	return content
}

func TestPebbleStoresAreWhole(t *testing.T) {
	t.Parallel()
	forEachFormat(t, 1, func(s sample) {
		dir := s.TempDir()
		require.NoError(s, os.CopyFS(dir, os.DirFS(s.path("pebble"))))
		s.requireWhole(dir, "pebble.cursor", (*node).requireTheCrowd)
	})
}

func TestMongoDBStoresAreWhole(t *testing.T) {
	t.Parallel()
	forEachFormat(t, 2, func(s sample) {
		s.requireWhole(restoreMongo(s.T, s.read("mongo.jsonl")), "mongo.cursor", func(*node) {})
	})
}

func TestPostgreSQLStoresAreWhole(t *testing.T) {
	t.Parallel()
	forEachFormat(t, 1, func(s sample) {
		url := pgtest.Database(s.T)
		require.NoError(s, pgtest.Exec(s.Context(), url, string(s.read("postgres.sql"))))
		s.requireWhole(url, "postgres.cursor", func(n *node) { n.requireTheLedger(url) })
	})
}

func (n *node) requireTheCrowd() {
	t := n.t
	for _, id := range crowdIDs() {
		require.True(t, n.must(step(id, crowdHistory/2)).Duplicate)
		require.EqualValues(t, crowdHistory+1, n.must(step(id, crowdHistory+1)).Version)
	}
}

func (n *node) requireTheLedger(url string) {
	t := n.t
	n.must(send.To("ann", Entry{Pence: 1, To: "bob"}).WaitFor(domain.Handled("bank", "ledger")))
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(context.WithoutCancel(t.Context()))
	var inLedger, inEvents []int64
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT ARRAY(TABLE ledger ORDER BY 1),
			ARRAY(SELECT coalesce(data->>'pence', '0')::bigint FROM troupe.events WHERE name = 'sent' ORDER BY 1)`).Scan(&inLedger, &inEvents))
	require.Equal(t, []int64{0, 1, 10, 20, 30, 40, 100, 200}, inLedger)
	require.Equal(t, inLedger, inEvents)
}

// requireWhole has a fixed bank take over a sample, and then runs what is particular to its store.
func (s sample) requireWhole(location, cursorFile string, particular func(*node)) {
	t := s.T
	verify(t, location)
	logs := openStore(t, location)
	n := start(t, logs, false)

	n.requireUnfinishedWorkIsDoneOnce()
	n.requireDistantTimerCanBeCancelled(logs)
	if s.format > 1 {
		n.requireTheClub(domain.FeedCursor(s.read(cursorFile)))
	}
	n.stop()

	n = start(t, logs, false)
	n.requireLongHistory()
	n.decide(true)
	n.requireRepeatsAreCompared(s.format)
	n.requireStates()
	n.requireOrigins(logs)
	particular(n)
	n.stop()
	require.NoError(t, logs.Close())
	verify(t, location)
}

func verify(t *testing.T, location string) {
	var out strings.Builder
	require.Zero(t, cli.Run(t.Context(), []string{"verify", location}, io.MultiReader(), &out, &out), "%s", &out)
}

// eventually is for what the node does by itself, of which no client is told.
func (n *node) eventually(check func(*assert.CollectT)) {
	n.t.Helper()
	require.EventuallyWithT(n.t, check, time.Minute, 10*time.Millisecond)
}

func (n *node) requireUnfinishedWorkIsDoneOnce() {
	ctx := n.t.Context()
	n.must(open.To("latecomer", Entry{Pence: 2}))
	require.NoError(n.t, n.Resume(ctx, "bank/gifts", account.Ref("giver"))) // the others' retries are overdue
	n.eventually(func(t *assert.CollectT) {
		parked, err := n.Parked(ctx)
		require.NoError(t, err)
		require.Empty(t, parked)
		projections, err := n.Projections(ctx)
		require.NoError(t, err)
		for _, p := range projections {
			require.False(t, p.Rebuilding || p.Done < p.Total, p.Name)
		}
		require.Equal(t, []string{"overdue"}, n.state(t, account.Ref("ann")).Reminders)
		var repeated []any
		for _, memo := range n.repeated.Range {
			repeated = append(repeated, memo)
		}
		require.ElementsMatch(t, []any{fails, fails, fails, hangs}, repeated, "the calls that were made again under their stored ids")
	})
	require.Regexp(n.t, `^wow:[0-9a-f]{32}\.2$`, n.history("latecomer")[1].RequestID)
}

func (n *node) requireDistantTimerCanBeCancelled(s store.Store) {
	awaitTimers := func(count int) {
		n.eventually(func(t *assert.CollectT) {
			cells, err := s.Cells(n.t.Context(), []store.Range{{Prefix: "timer/", Limit: 10}})
			require.NoError(t, err)
			require.Len(t, slices.DeleteFunc(cells[0], func(c store.Cell) bool { return strings.Contains(c.Key+string(c.Value), "renewal") }), count)
		})
	}
	awaitTimers(1)
	// The cancellation finds its cell by the key that this build would give it.
	n.must(remind.To("ann", Reminder{"pending", 0}))
	awaitTimers(0)
}

func (n *node) state(t require.TestingT, ref domain.Ref) Account {
	state, err := troupe.TenantState(n.t.Context(), n.Node, n.accounts, ref.Tenant, ref.ID)
	require.NoError(t, err, ref)
	return state.Value
}

func (n *node) history(id string) []domain.Commit {
	history, err := n.History(n.t.Context(), account.Ref(id), 0, 100)
	require.NoError(n.t, err)
	return history.Commits
}

func (n *node) requireLongHistory() {
	require.EqualValues(n.t, longHistory, n.state(n.t, account.Ref("long")).Balance)
	require.GreaterOrEqual(n.t, n.applied.Load(), int64(longHistory), "another executable's snapshot was trusted")
	for _, version := range []int{1, 2, longHistory / 2, longHistory} {
		result := n.must(step("long", version))
		require.True(n.t, result.Duplicate)
		require.EqualValues(n.t, version, result.Version)
	}
	require.EqualValues(n.t, longHistory+1, n.must(step("long", longHistory+1)).Version)
}

// Format 1 hashed a body's text, which cannot be compared with a value. So its repeats are compared only by their command.
func (n *node) requireRepeatsAreCompared(format int) {
	for i, d := range decisions {
		changed := `{"memo":"changed"}`
		if d.request.Contract == remind.Contract() {
			changed = `{"key":"changed"}`
		}
		repeat := d.request.WithRequestID(fmt.Sprint("decision-", i))
		result, err := n.Send(n.t.Context(), repeat.WithJSON([]byte(changed)))
		if format > 1 {
			require.ErrorIs(n.t, err, domain.ErrRequestIDReused, "decision %d", i)
			continue
		}
		require.True(n.t, result.Duplicate, "decision %d", i)

		if d.request.Contract == remind.Contract() {
			continue
		}
		repeat.Contract, repeat.ID = remind.Contract(), result.Ref.ID
		_, err = n.Send(n.t.Context(), repeat.WithJSON([]byte(`{}`)))
		require.ErrorIs(n.t, err, domain.ErrRequestIDReused, "decision %d", i)
	}
}

func (n *node) requireStates() {
	for id, want := range map[string]Account{
		"ann":       {1000 - 100 + 1, []string{"overdue"}},
		"bob":       {5 + 100 + 1 + 10 + 20 + 40, []string{"fired"}},
		"sleeper":   {100 + 1, []string{fails}},
		"payer":     {Balance: 100 - 10 - 20},
		"refunded":  {Balance: 100},
		"hanging":   {Balance: 100 - 40},
		"latecomer": {Balance: 2 + 1},
		unusualID:   {Balance: aboveDouble},
	} {
		require.Equal(n.t, want, n.state(n.t, account.Ref(id)), id)
	}
	require.EqualValues(n.t, 7, n.state(n.t, domain.Ref{Kind: account, Tenant: "acme", ID: "ann"}).Balance)

	for tenant, want := range map[string]map[string]int64{
		domain.DefaultTenant: {"salary": 1000, unusualMemo: aboveDouble, fails: 10 + 30, hangs: 40, poisons: 50},
		"acme":               {"salary": 7},
	} {
		page, err := troupe.View(n.Node, n.memos).ForTenant(tenant).List(n.t.Context(), domain.Range{})
		require.NoError(n.t, err)
		sums := map[string]int64{}
		for _, row := range page.Rows {
			sums[row.Key] = row.Value.Pence
		}
		require.Equal(n.t, want, sums)
	}
}

func (n *node) requireOrigins(s store.Store) {
	require.Contains(n.t, n.openOwned(), `"duplicate":true`)
	require.Equal(n.t, domain.Origin{
		Owner: "olive", Space: "eu", Operator: &domain.Operator{ID: "clerk", Tenant: domain.DefaultTenant},
		Facts: clerk.Facts, Trace: domain.Trace{Parent: traceParent},
	}, n.history("owned")[0].Origin)

	transfer, call := n.history("ann")[1], n.history("bob")[1]
	require.Equal(n.t, 2000, transfer.Time.UTC().Year())
	require.Equal(n.t, domain.Origin{CorrelationID: transfer.CommandID, CausationID: "bank.account/(0)/ann@2", Depth: 1}, call.Origin)

	// A history leaves the wait out.
	found, err := s.Load(n.t.Context(), []store.Query{
		{Partition: store.PartitionOf(transfer.Ref, partitions), Ref: transfer.Ref, RequestIDs: []string{transfer.RequestID}},
	})
	require.NoError(n.t, err)
	origin, err := message.DecodeOrigin(found[0].Decided[0].Origin)
	require.NoError(n.t, err)
	require.Equal(n.t, []domain.Hop{domain.Handled("bank", "transfers")}, origin.Wait.Remaining)
	require.Equal(n.t, transfer.Time.Add(10*time.Second).UnixMilli(), origin.Wait.Deadline)
}
