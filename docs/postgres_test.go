package docs_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/anystore"
)

var statements = saga.NewSQLProjection("bank", "statements",
	saga.Write(sent, func(ctx context.Context, tx pgx.Tx, cause saga.Cause, e Transfer) error {
		_, err := tx.Exec(ctx, "INSERT INTO statements VALUES ($1, $2, $3, $4)", cause.Source.ID, cause.Time, e.To, e.Pence)
		return err
	}),
)

var queued = saga.NewSQLProjection("bank", "queued",
	saga.Write(sent, func(_ context.Context, batch *pgx.Batch, cause saga.Cause, e Transfer) error {
		batch.Queue("INSERT INTO statements VALUES ($1, $2, $3, $4)", cause.Source.ID, cause.Time, e.To, e.Pence)
		return nil
	}),
)

func serveFrom(ctx context.Context, location string, config troupe.Config, use func(*troupe.Node)) error {
	logs, err := anystore.Open(ctx, location, anystore.Options{})
	if err != nil {
		return err
	}
	defer logs.Close()
	config.Store = logs
	node, err := troupe.Start(ctx, config)
	if err != nil {
		return err
	}
	use(node)
	return node.Stop(ctx)
}

func TestStatementsAreWrittenToTheServicesOwnTable(t *testing.T) {
	for name, projection := range map[string]*saga.SQLProjection{"statements": statements, "queued": queued} {
		t.Run(name, func(t *testing.T) { requireStatement(t, name, projection) })
	}
}

func requireStatement(t *testing.T, name string, projection *saga.SQLProjection) {
	ctx, url := t.Context(), pgtest.Database(t)
	require.NoError(t, pgtest.Exec(ctx, url, "CREATE TABLE statements (payer text, at timestamptz, payee text, pence bigint)"))
	config := troupe.Config{Aggregates: []domain.Definition{accounts}, Projections: []saga.AnyProjection{projection}}

	require.NoError(t, serveFrom(ctx, url, config, func(node *troupe.Node) {
		_, err := node.Send(ctx, open.To("ann", Amount{100}))
		require.NoError(t, err)
		_, err = node.Send(ctx, send.To("ann", Transfer{"bob", Amount{30}}).WaitFor(domain.Handled("bank", name)))
		require.NoError(t, err)
	}))

	conn, err := pgx.Connect(ctx, url)
	require.NoError(t, err)
	defer conn.Close(ctx)
	var line string
	require.NoError(t, conn.QueryRow(ctx, "SELECT concat_ws(' ', payer, payee, pence) FROM statements").Scan(&line))
	require.Equal(t, "ann bob 30", line)
}
