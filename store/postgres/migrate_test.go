package postgres_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
)

// withFormatOne loads the sample of format 1, which has that format's functions too.
func withFormatOne(t *testing.T, url string) string {
	dump, err := os.ReadFile("../../cmd/troupe/internal/format/testdata/1/postgres.sql")
	require.NoError(t, err)
	exec(t, url, string(dump))
	return url
}

// The calls of a node of format 1 on the sample, without their COMMIT.
const (
	sampleID = "JBCBLBJVDANFXL7VIXQBSCJA3O"
	oldRead  = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SELECT * FROM troupe."
	oldSwap  = "SELECT * FROM troupe.swap('" + sampleID + "', '{old}', '{-1}', '{0}', '{x}', '{NULL}')"
)

var oldCalls = []string{
	oldRead + "heads('" + sampleID + "', '{0}', '{0}')",
	oldRead + "get_cells('" + sampleID + "', '{doorbell}')",
	oldRead + "list_cells('" + sampleID + "', '', '', 1, 1)",
	"BEGIN; " + oldSwap,
	"BEGIN; SELECT * FROM troupe.append('" + sampleID + "', '{0}', '{0}', '{0}', '{0}', '{1}', '{0}'" + strings.Repeat(", '{}'", 25) + ")",
}

// session runs statements on a connection that stays open.
func session(t *testing.T, url, statements string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	_, err = conn.Exec(t.Context(), statements)
	require.NoError(t, err)
	return conn
}

func startOpening(t *testing.T, url string) (opened func() error) {
	done := rig.Go(func() (bool, error) {
		s, err := postgres.Open(t.Context(), url, postgres.Options{})
		if err != nil {
			return false, err
		}
		return true, s.Close()
	})
	return func() error { _, err := done(); return err }
}

// holdMigration starts one, and returns when it has moved the records and is about to drop the old table.
func holdMigration(t *testing.T, url string) (finish func() error) {
	holder := session(t, url, `CREATE FUNCTION hold() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); END';
		CREATE EVENT TRIGGER hold ON ddl_command_start WHEN TAG IN ('DROP TABLE') EXECUTE FUNCTION hold(); SELECT pg_advisory_lock(1)`)
	opened := startOpening(t, url)
	awaitWaiters(t, url, 1)
	return func() error {
		require.NoError(t, holder.Close(t.Context()))
		return opened()
	}
}

func formatOf(t *testing.T, url string) int32 {
	return column[int32](t, url, "SELECT format FROM troupe.label")[0]
}

func TestMigrationKeepsTheContentAndWhatUsersHaveBuiltOnIt(t *testing.T) {
	t.Parallel()
	admin := pgtest.Own(t).URL()
	exec(t, admin, "CREATE ROLE analyst LOGIN; CREATE ROLE node LOGIN; GRANT CREATE ON SCHEMA public TO PUBLIC")
	url := withFormatOne(t, asOrdinaryRole(t, admin))
	exec(t, url, `CREATE SCHEMA reports; CREATE VIEW reports.everything AS TABLE troupe.events;
		GRANT USAGE ON SCHEMA troupe TO analyst, node; GRANT SELECT ON troupe.events TO analyst; GRANT ALL ON ALL TABLES IN SCHEMA troupe TO node;
		INSERT INTO troupe.records SELECT position, token, aggregate_key, request_key, version, unix_ms, digest, checksum, 99, context, aggregate,
			tenant, E'\x1fa\x1bs', command, command_id, request_id, origin, rejection, event_names, event_data FROM troupe.records LIMIT 1`)
	const content = "SELECT e::text FROM reports.everything e UNION ALL SELECT c::text FROM troupe.cells c UNION ALL SELECT s::text FROM troupe.snapshots s ORDER BY 1"
	before := column[string](t, url, content)

	var starts errgroup.Group
	for range 4 {
		starts.Go(startOpening(t, admin))
	}
	require.NoError(t, starts.Wait())

	require.Equal(t, before, column[string](t, url, content))
	require.Equal(t, []string{"service"}, column[string](t, url, `SELECT relowner::regrole::text FROM pg_class WHERE relnamespace = 'troupe'::regnamespace
		UNION SELECT proowner::regrole::text FROM pg_proc WHERE pronamespace = 'troupe'::regnamespace`), "the administrator owns nothing")
	require.NotEmpty(t, column[string](t, strings.Replace(admin, "postgres@", "analyst@", 1), "SELECT id FROM troupe.events"))
	highest := column[int64](t, url, "SELECT max(order_number) FROM troupe.records WHERE partition < 99")[0]
	for _, role := range []string{"service", "node"} {
		s := open(t, strings.Replace(admin, "postgres@", role+"@", 1))
		require.Equal(t, store.Info{ID: sampleID, Partitions: 4}, s.Info())
		result := appendAll(t, s, firstOf(role)...)[0]
		require.Greater(t, result.Number, uint64(highest))
		tail, err := store.ReadTail(t.Context(), s, store.Span{Limit: 1000})
		require.NoError(t, err)
		require.True(t, tail.Records[0].Legacy)
		require.False(t, tail.Records[len(tail.Records)-1].Legacy)
	}
}

func TestOldNodesCanNeitherReadNorWriteNotEvenWithACallThatWasWaiting(t *testing.T) {
	url := withFormatOne(t, databaseWith(t, "search_path = public, troupe")) // which lets their calls get furthest
	for _, call := range oldCalls {
		exec(t, url, call) // so that what fails below is no mistake in the call
	}
	projection := session(t, url, "CREATE TABLE ledger_rows (); COMMIT; BEGIN; INSERT INTO ledger_rows DEFAULT VALUES")
	finish := holdMigration(t, url)
	var waiting []func() (bool, error)
	for _, call := range oldCalls {
		waiting = append(waiting, rig.Go(func() (bool, error) { return true, pgtest.Exec(t.Context(), url, call+"; COMMIT") }))
	}
	awaitWaiters(t, url, 1+int64(len(oldCalls)))

	require.NoError(t, finish())

	for i, call := range oldCalls {
		_, err := waiting[i]()
		require.Error(t, err, "while waiting: %s", call)
		require.Error(t, pgtest.Exec(t.Context(), url, call), call)
	}
	_, err := projection.Exec(t.Context(), oldSwap+"; COMMIT")
	require.Error(t, err)
	require.Equal(t, []int64{0, 0}, column[int64](t, url, "SELECT count(*) FROM ledger_rows UNION ALL SELECT count(*) FROM troupe.cells WHERE key = 'old'"))
	require.Equal(t, []string{"2 4"}, column[string](t, url, "SELECT format || ' ' || partitions FROM troupe.label WHERE id <> ''"), "an old build reads that much")
}

func TestMigrationThatIsKilledHalfwayLeavesFormatOne(t *testing.T) {
	url := withFormatOne(t, pgtest.Database(t))
	finish := holdMigration(t, url)

	exec(t, url, "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")

	require.ErrorContains(t, finish(), "migrate it from format 1")
	require.EqualValues(t, 1, formatOf(t, url))
	for _, call := range oldCalls {
		exec(t, url, call)
	}
	require.NoError(t, startOpening(t, url)())
	require.EqualValues(t, 2, formatOf(t, url))
}

// The projection holds the records and then wants the label, and the migration takes them the other way round.
func TestMigrationGivesWayToAnOldProjectionThatReadsTheEvents(t *testing.T) {
	url := withFormatOne(t, databaseWith(t, "deadlock_timeout = '200ms'"))
	projection := session(t, url, "SET deadlock_timeout = '1h'; BEGIN; SELECT FROM troupe.events")
	opened := startOpening(t, url)
	awaitWaiters(t, url, 1)

	_, err := projection.Exec(t.Context(), oldSwap+"; COMMIT")

	require.NoError(t, err)
	require.NoError(t, opened())
}

func TestMigrationEndsAnOldNodeThatWentSilentInACall(t *testing.T) {
	for _, begin := range []string{"BEGIN", "SET track_activities = off; BEGIN"} {
		url := withFormatOne(t, databaseWith(t, "deadlock_timeout = '50ms'"))
		silent := session(t, url, begin)
		_, err := silent.Exec(t.Context(), strings.Replace(oldSwap, "'"+sampleID+"'", "$1", 1), sampleID)
		require.NoError(t, err)

		require.NoError(t, startOpening(t, url)())

		_, err = silent.Exec(t.Context(), "COMMIT")
		require.Error(t, err)
	}
}

func TestMigrationSaysWhatIsInItsWayAndChangesNothing(t *testing.T) {
	url := withFormatOne(t, databaseWith(t, "deadlock_timeout = '5ms'"))
	for cause, obstacle := range map[string][2]string{
		"view public.mine":     {"CREATE VIEW mine AS SELECT id FROM troupe.records", "DROP VIEW mine"},
		"publication feed":     {"CREATE PUBLICATION feed FOR TABLE troupe.records", "DROP PUBLICATION feed"},
		"table public.archive": {"CREATE TABLE archive (r troupe.records)", "DROP TABLE archive"},
		"a long transaction":   {"BEGIN; SELECT FROM troupe.label, troupe.events", "COMMIT"},
	} {
		user := session(t, url, obstacle[0])

		require.ErrorContains(t, startOpening(t, url)(), cause)

		require.EqualValues(t, 1, formatOf(t, url))
		_, err := user.Exec(t.Context(), obstacle[1])
		require.NoError(t, err)
	}
}

func TestRecordsOfFormatOneAreOrderedAsWellAsTheyAllow(t *testing.T) {
	type row struct {
		id                          string
		partition, position, millis int
	}
	// Each list is in the order in which its rows are inserted, each by a transaction of its own.
	for name, rows := range map[string][]row{
		"by transactions, whatever a node's clock says": {{"a", 1, 1, 900}, {"b", 0, 1, 500}, {"c", 1, 2, 500}, {"d", 0, 2, 100}},
		"by clocks, if a copy went log by log":          {{"a", 1, 1, 0}, {"d", 1, 2, 900_000}, {"b", 0, 1, 5}, {"c", 0, 2, 1}},
		"by clocks, if a restore mixed up a log":        {{"d", 1, 2, 7}, {"b", 0, 1, 5}, {"c", 1, 1, 5}, {"a", 2, 1, 1}},
	} {
		url := withFormatOne(t, pgtest.Database(t))
		conn := session(t, url, "TRUNCATE troupe.records")
		for _, r := range rows {
			_, err := conn.Exec(t.Context(), fmt.Sprintf(`INSERT INTO troupe.records
				VALUES (%d, 0, 0, NULL, 1, %d, 0, 0, %d, '', '', '', '%s', '', '', '', '', '', 'paid', '{}')`, r.position, r.millis, r.partition, r.id))
			require.NoError(t, err)
		}

		open(t, url)

		require.Equal(t, []string{"a", "b", "c", "d"}, column[string](t, url, "SELECT id FROM troupe.events ORDER BY order_number, id DESC"), name)
	}
}
