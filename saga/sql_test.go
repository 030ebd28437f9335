package saga_test

import (
	"context"
	"database/sql/driver"
	"fmt"
	"runtime"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/postgres"
)

type panickingValue struct{}

func (panickingValue) Value() (driver.Value, error) { panic("in an argument") }

// A queued statement's callback and its arguments' encoders run only when the queue is flushed.
func TestUsersCodeThatFailsInAFlushParksOnlyItsAggregate(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	require.NoError(t, pgtest.Exec(t.Context(), url, "CREATE TABLE entries (place serial, id text)"))
	database, err := postgres.Open(t.Context(), url, postgres.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, database.Close()) })
	const insert = "INSERT INTO entries (id) VALUES ($1)"
	entries := saga.NewSQLProjection("bank", "entries", saga.Write(bank.Added, func(_ context.Context, batch *pgx.Batch, cause saga.Cause, _ rig.Step) error {
		switch id := cause.Source.ID; id {
		case "c5":
			batch.Queue(insert, id).Exec(func(pgconn.CommandTag) error { panic("in a callback") })
		case "c10":
			batch.Queue(insert, panickingValue{})
		case "c15":
			batch.Queue(insert, id).Exec(func(pgconn.CommandTag) error { runtime.Goexit(); return nil })
		default:
			batch.Queue(insert, id)
		}
		return nil
	})).WithPolicy(saga.Policy{Attempts: 1})

	f := newFixture(t, func(c *troupe.Config) { rig.Portless(c); c.Sagas = nil })
	f.Store = database
	f.grow(1)
	var want []string
	for i := 1; i < 20; i++ {
		if f.commit(fmt.Sprint("c", i)); i%5 != 0 {
			want = append(want, fmt.Sprint("c", i))
		}
	}
	f.Nodes[0].Leave()
	f.start(func(c *troupe.Config) { projecting(entries)(c); c.Store = database }).
		Must(bank.Add.To("last", rig.Step{By: 1}).WaitFor(domain.Handled("bank", "entries")))

	reasons := map[string]string{}
	for _, p := range f.parked() {
		reasons[p.Ref.ID] = p.Reason
	}
	assert.Equal(t, map[string]string{
		"c5": "panic: in a callback", "c10": "panic: in an argument", "c15": "the projection's function ended its goroutine",
	}, reasons)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), "SELECT id FROM entries ORDER BY place")
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	assert.Equal(t, append(want, "last"), got)
}
