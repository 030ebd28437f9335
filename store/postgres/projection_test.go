package postgres_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

func TestErrorThatAStatementAlwaysCausesParksItsAggregateWhateverItsCode(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	exec(t, url, ledgerTables)
	raise := func(code string) string { return "DO $$ BEGIN RAISE SQLSTATE '" + code + "'; END $$" }
	statements := map[string]string{
		"53400": raise("53400"), "53200": raise("53200"), "40001": raise("40001"),
		"57P01": "SELECT pg_terminate_backend(pg_backend_pid())", "": "SELECT 1",
	}
	bank := service(t, open(t, url), ledger(func(ctx context.Context, tx pgx.Tx, step rig.Step) error {
		_, err := tx.Exec(ctx, statements[step.Text])
		return err
	}))
	node := bank.Start(func(c *troupe.Config) { c.Store, c.Subscriptions.OverloadAttempts = bank.Store, 4 })

	for _, code := range []string{"53400", "53200", "40001", "57P01"} {
		_, err := node.Send(t.Context(), counter.Add.To(code, rig.Step{By: 100, Text: code}).WaitFor(inLedger))
		require.ErrorIs(t, err, domain.ErrParked, code)
		node.Must(add("sound", 1, code).WaitFor(inLedger))
	}

	require.Equal(t, []int64{4}, column[int64](t, url, "SELECT sum FROM total"))
	parked, err := node.Parked(t.Context())
	require.NoError(t, err)
	require.Len(t, parked, 4)
	for _, p := range parked {
		require.Contains(t, p.Reason, "SQLSTATE "+p.Ref.ID)
	}
}

func TestQueuedStatementThatFailsAmongManyParksOnlyItsAggregate(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	exec(t, url, `CREATE TABLE entries (place serial, n bigint CHECK (n % 100 <> 0))`)
	bank := service(t, open(t, url))
	node := bank.Start(nil)
	const commits = 350
	var want []int64
	for n := int64(1); n <= commits; n++ {
		if node.Must(add(fmt.Sprint(n), n, "only")); n%100 != 0 {
			want = append(want, n)
		}
	}
	node.Leave()

	node = bank.Start(func(c *troupe.Config) {
		c.Store, c.Subscriptions.Attempts = bank.Store, 2
		c.Projections = []saga.AnyProjection{saga.NewSQLProjection("bank", "ledger",
			saga.Write(counter.Added, func(_ context.Context, batch *pgx.Batch, _ saga.Cause, step rig.Step) error {
				batch.Queue("INSERT INTO entries (n) VALUES ($1)", step.By)
				return nil
			}))}
	})
	node.Must(add("last", commits+1, "only").WaitFor(inLedger))

	require.Equal(t, append(want, commits+1), column[int64](t, url, "SELECT n FROM entries ORDER BY place"))
	parked, err := node.Parked(t.Context())
	require.NoError(t, err)
	var ids []string
	for _, p := range parked {
		require.Contains(t, p.Reason, "entries_n_check")
		ids = append(ids, p.Ref.ID)
	}
	require.ElementsMatch(t, []string{"100", "200", "300"}, ids)
}

func TestNoRollbackOrRenameGivesTheTablesACommitTwice(t *testing.T) {
	url := pgtest.Own(t).URL()
	exec(t, url, `CREATE TABLE sums (revision int PRIMARY KEY, sum bigint); INSERT INTO sums VALUES (1, 0), (2, 0)`)
	bank := service(t, open(t, url))
	var last *rig.Node
	deployed := func(name string, revision int, changes ...deploy.Change) *rig.Node {
		if last != nil {
			last.Leave()
		}
		last = bank.Start(func(c *troupe.Config) {
			c.Store, c.Changes, c.Projections = bank.Store, changes, []saga.AnyProjection{saga.NewSQLProjection("bank", name,
				saga.Write(counter.Added, func(ctx context.Context, tx pgx.Tx, _ saga.Cause, step rig.Step) error {
					_, err := tx.Exec(ctx, "UPDATE sums SET sum = sum + $1 WHERE revision = $2", step.By, revision)
					return err
				})).WithRevision(revision)}
		})
		return last
	}
	deployed("sums", 1).Must(add("c", 1, "a").WaitFor(domain.Handled("bank", "sums")))
	deployed("totals", 1, deploy.Rename(deploy.Projection, "bank/sums", "bank/totals")).Must(add("c", 10, "b").WaitFor(domain.Handled("bank", "totals")))
	deployed("totals", 2).Must(add("c", 100, "c").WaitFor(domain.Handled("bank", "totals")))

	old := deployed("sums", 1)
	old.Must(add("c", 1000, "d"))
	require.Eventually(t, func() bool {
		status, err := old.Projections(t.Context())
		return err == nil && strings.Contains(status[0].Stalled, "revision 2 has written the service's tables")
	}, rig.Patience, 10*time.Millisecond)
	deployed("totals", 2).Must(add("c", 10000, "e").WaitFor(domain.Handled("bank", "totals")))
	require.Equal(t, []int64{11, 11111}, column[int64](t, url, "SELECT sum FROM sums ORDER BY revision"))

	last.Leave()
	_, err := troupe.Start(t.Context(), troupe.Config{
		Aggregates: []domain.Definition{last.Aggregate}, Store: bank.Store, Logger: bank.Logger("refused"),
		Projections: []saga.AnyProjection{saga.NewSQLProjection[pgx.Tx]("bank", "totals").WithRevision(2)},
	})
	require.ErrorContains(t, err, "WithRevision(3)")
}
