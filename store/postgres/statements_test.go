package postgres_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
)

// finish takes a transaction through its steps, up to the first error.
func finish[T any](t *testing.T, tx store.Transaction[T], swap store.Swap, statements func(T) error) error {
	defer tx.Rollback()
	if err := tx.Try(statements); err != nil {
		return err
	}
	if err := tx.Flush(t.Context()); err != nil {
		return err
	}
	return tx.Commit(t.Context(), swap)
}

func queue(t *testing.T, s *postgres.Store, swap store.Swap, statements func(*pgx.Batch)) error {
	tx, err := s.BeginQueued(t.Context(), "ledger")
	require.NoError(t, err)
	return finish(t, tx, swap, func(batch *pgx.Batch) error { statements(batch); return nil })
}

// ways commit one statement with a swap.
var ways = map[string]func(t *testing.T, s *postgres.Store, swap store.Swap, sql string, arguments ...any) error{
	"at once": func(t *testing.T, s *postgres.Store, swap store.Swap, sql string, arguments ...any) error {
		tx, err := s.Begin(t.Context(), "ledger")
		require.NoError(t, err)
		return finish(t, tx, swap, func(tx pgx.Tx) error { _, err := tx.Exec(t.Context(), sql, arguments...); return err })
	},
	"queued": func(t *testing.T, s *postgres.Store, swap store.Swap, sql string, arguments ...any) error {
		return queue(t, s, swap, func(batch *pgx.Batch) { batch.Queue(sql, arguments...) })
	},
}

func TestStatementsAndTheirSwapAreStoredBothOrNeither(t *testing.T) {
	for name, commit := range ways {
		url := pgtest.Database(t)
		s := open(t, url)
		exec(t, url, ledgerTables)
		const add = "UPDATE total SET sum = sum + $1"
		sound := store.Mark{Head: appendAll(t, s, firstOf("a")...)[0].Head}
		lost := store.Mark{Head: store.Head{Position: 1, Token: 2}}

		require.NoError(t, commit(t, s, store.Swap{Cells: newCell, RestsOn: []store.Mark{sound}}, add, 1), name)
		require.ErrorIs(t, commit(t, s, store.Swap{Cells: newCell}, add, 10), store.ErrConflict, name)
		require.ErrorIs(t, commit(t, s, store.Swap{Unchanged: newCell}, add, 100), store.ErrConflict, name)
		require.ErrorIs(t, commit(t, s, store.Swap{Cells: newCell, RestsOn: []store.Mark{sound, lost}}, add, 1000), store.ErrLost, name)
		require.ErrorContains(t, commit(t, s, store.Swap{}, "ROLLBACK"), "may not end", name)

		require.Equal(t, []int64{1}, column[int64](t, url, "SELECT sum FROM total"), name)
	}
}

func TestParametersFollowAColumnThatHasChangedItsType(t *testing.T) {
	for name, commit := range ways {
		url := pgtest.Database(t)
		s := open(t, url+"&pool_max_conns=1")
		exec(t, url, "CREATE TABLE amounts (amount real)")
		require.NoError(t, commit(t, s, store.Swap{}, "INSERT INTO amounts VALUES ($1)", 1.0))
		exec(t, url, "ALTER TABLE amounts ALTER amount TYPE double precision")

		require.NoError(t, commit(t, s, store.Swap{}, "INSERT INTO amounts VALUES ($1)", 123456789.0))

		require.Equal(t, []float64{1, 123456789}, column[float64](t, url, "SELECT amount FROM amounts ORDER BY 1"), name)
	}
}

func TestQueuedStatementsRunInOrderWithTheirCallbacksAndAreEachPreparedOnce(t *testing.T) {
	url := pgtest.Database(t)
	exec(t, url, ledgerTables)
	const commits = 1000
	var seen []any

	require.NoError(t, queue(t, open(t, url), store.Swap{}, func(batch *pgx.Batch) {
		for version := range commits {
			batch.Queue("INSERT INTO entries VALUES ($1, $2)", "a", version)
			batch.Queue("UPDATE total SET sum = sum + @by", pgx.NamedArgs{"by": 2})
		}
		batch.Queue("DELETE FROM entries WHERE version < $1", 3).Exec(func(tag pgconn.CommandTag) error {
			seen = append(seen, tag.RowsAffected())
			return nil
		})
		for _, query := range []string{"SELECT sum FROM total", "SELECT sum FROM total WHERE false"} {
			batch.Queue(query).QueryRow(func(row pgx.Row) error {
				var sum int64
				err := row.Scan(&sum)
				seen = append(seen, sum, err)
				return nil
			})
		}
		batch.Queue("TABLE entries") // whose rows nobody reads
		batch.Queue("SELECT generic_plans + custom_plans FROM pg_prepared_statements WHERE statement ~ '^(INSERT|UPDATE)'").Query(func(rows pgx.Rows) error {
			runs, err := pgx.CollectRows(rows, pgx.RowTo[int])
			seen = append(seen, runs)
			return err
		})
	}))

	require.Equal(t, []any{int64(3), int64(2 * commits), nil, int64(0), pgx.ErrNoRows, []int{commits, commits}}, seen)
}

func TestQueuedStatementsLeaveNothingInTheSessionWhateverFails(t *testing.T) {
	server := pgtest.Own(t)
	pooled, err := server.Bouncer(t.Context())
	pgtest.Need(t, err)
	exec(t, server.URL(), ledgerTables)
	for _, url := range []string{server.URL(), pooled} {
		s := open(t, url+"&pool_max_conns=1")
		for cause, fault := range map[string]func(*pgx.Batch){
			"division by zero": func(b *pgx.Batch) { b.Queue("SELECT 1 / (sum - sum) FROM total") },
			"syntax error":     func(b *pgx.Batch) { b.Queue("SELEKT") },
			"duplicate key":    func(b *pgx.Batch) { b.Queue("INSERT INTO once VALUES (1), (1)") },
			"failed to encode": func(b *pgx.Batch) { b.Queue("INSERT INTO once VALUES ($1)", struct{}{}) },
			"from the callback": func(b *pgx.Batch) {
				b.Queue("SELECT").Exec(func(pgconn.CommandTag) error { return errors.New("from the callback") })
			},
			"invalid input syntax": func(b *pgx.Batch) { // which the callback keeps to itself
				b.Queue("SELECT ('x' || sum)::integer FROM total").QueryRow(func(pgx.Row) error { return nil })
			},
		} {
			err := queue(t, s, store.Swap{Cells: newCell}, func(batch *pgx.Batch) {
				batch.Queue("UPDATE total SET sum = sum + $1", 1)
				fault(batch)
				batch.Queue("INSERT INTO entries VALUES ($1, $2)", "a", 1)
			})
			require.ErrorContains(t, err, cause)

			var prepared int
			require.NoError(t, queue(t, s, store.Swap{}, func(batch *pgx.Batch) {
				batch.Queue("SELECT count(*) FROM pg_prepared_statements").QueryRow(func(row pgx.Row) error { return row.Scan(&prepared) })
			}))
			require.Equal(t, 1, prepared, "only the one that asks, after: %s", cause)
		}
	}
	require.Equal(t, []int64{0}, column[int64](t, server.URL(), "SELECT sum FROM total"))
}

func TestCommitRefusesStatementsThatWereNotFlushed(t *testing.T) {
	tx, err := open(t, pgtest.Database(t)).BeginQueued(t.Context(), "ledger")
	require.NoError(t, err)
	defer tx.Rollback()
	require.NoError(t, tx.Try(func(batch *pgx.Batch) error { batch.Queue("SELECT"); return nil }))

	require.ErrorContains(t, tx.Commit(t.Context(), store.Swap{Cells: newCell}), "not flushed")
}
