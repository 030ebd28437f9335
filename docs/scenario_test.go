package docs_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/troupetest"
)

func TestAScenarioWithAStubbedStepAndSQLProjections(t *testing.T) {
	url := pgtest.Database(t)
	require.NoError(t, pgtest.Exec(t.Context(), url, "CREATE TABLE statements (payer text, at timestamptz, payee text, pence bigint)"))
	service := troupe.Config{Aggregates: []domain.Definition{accounts}, Sagas: []*saga.Saga{payouts}, Projections: []saga.AnyProjection{statements, queued}}

	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		s.StartAt(time.Date(2030, time.March, 1, 9, 0, 0, 0, time.UTC)).InTenant("acme")
		troupetest.StubStep(s, "pay", func(_, _ string) (Payout, error) { return Payout{Declined: true}, nil })
		s.Given("ann", credited.Of(Amount{100}))
		s.When(send.To("ann", Transfer{"bob", Amount{30}}))
		troupetest.ThenState(s, accounts, "ann", Account{Balance: 100})

		var batch pgx.Batch
		troupetest.WriteTables(s, queued, &batch)
		require.Len(t, batch.QueuedQueries, 1)

		conn := must(pgx.Connect(ctx, url))
		defer conn.Close(ctx)
		tx := must(conn.Begin(ctx))
		troupetest.WriteTables(s, statements, tx)
		s.Advance(24 * time.Hour).When(send.To("ann", Transfer{"cat", Amount{5}}).WaitFor(domain.Handled("bank", "statements")))
		troupetest.WriteTables(s, statements, tx)
		var lines string
		require.NoError(t, tx.QueryRow(ctx, "SELECT string_agg(concat_ws(' ', (at AT TIME ZONE 'UTC')::date, payee, pence), ', ' ORDER BY at) FROM statements").Scan(&lines))
		require.Equal(t, "2030-03-01 bob 30, 2030-03-02 cat 5", lines)
	})
}
