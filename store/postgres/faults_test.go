package postgres_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
)

var queryOfA = store.Query{Ref: record("a", 1).Ref, Limit: 10, RequestIDs: []string{"request-1"}}

// everyCall returns the error of each kind of call, by its name.
func everyCall(ctx context.Context, s store.Store) map[string]error {
	errs := map[string]error{"Swap": store.SwapOne(ctx, s, store.Swap{Cells: []store.Cell{{Key: "other", Value: []byte{}, Revision: store.AnyRevision}}})}
	_, errs["Append"] = s.Append(ctx, []store.Append{{Partition: 1, Records: []store.Record{record("other", 1)}}})
	_, errs["Heads"] = s.Heads(ctx)
	_, errs["Tails"] = store.ReadTail(ctx, s, store.Span{Limit: 10})
	_, errs["Load"] = s.Load(ctx, []store.Query{queryOfA})
	_, errs["Get"] = s.Get(ctx, []string{"key"})
	_, errs["Cells"] = s.Cells(ctx, []store.Range{{Limit: 10}})
	errs["Erase"], errs["Purge"] = store.EraseOne(ctx, s, store.Erasure{Ref: record("absent", 1).Ref}), s.Purge(ctx)
	return errs
}

// asOrdinaryRole returns the URL of a server's first database for a role that may only create there.
func asOrdinaryRole(t *testing.T, url string) string {
	exec(t, url, "CREATE ROLE service LOGIN; GRANT CREATE ON DATABASE postgres TO service")
	return strings.Replace(url, "postgres@", "service@", 1)
}

func TestNodeThatVanishesBeforeItsLastBytesHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	exec(t, server.URL(), `CREATE ROLE plain LOGIN; CREATE ROLE untracked LOGIN; ALTER ROLE untracked SET track_activities = off;
		CREATE ROLE owner; CREATE ROLE member LOGIN IN ROLE owner; ALTER ROLE member SET role = owner;
		CREATE ROLE successor LOGIN IN ROLE owner, pg_read_all_stats, pg_signal_backend; ALTER ROLE successor SET role = owner`)
	for name, roles := range map[string][2]string{
		"one role": {"plain", "plain"}, "track_activities off": {"untracked", "untracked"},
		"SET ROLE": {"member", "member"}, "two roles": {"member", "successor"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, err := server.NewDatabase(t.Context())
			require.NoError(t, err)
			exec(t, url, "GRANT CREATE ON DATABASE "+column[string](t, url, "SELECT current_database()::text")[0]+" TO PUBLIC")
			outliveVanishingNode(t, url, strings.Replace(url, "postgres@", roles[0]+"@", 1), strings.Replace(url, "postgres@", roles[1]+"@", 1))
		})
	}
}

func outliveVanishingNode(t *testing.T, url, vanishingURL, survivorURL string) {
	survivor := open(t, survivorURL)
	writes := map[string]func(context.Context, *postgres.Store) error{
		"append": func(ctx context.Context, s *postgres.Store) error {
			results, err := s.Append(ctx, firstOf("a"))
			if err != nil {
				return err
			}
			return results[0].Err
		},
		"swap": func(ctx context.Context, s *postgres.Store) error {
			return store.SwapOne(ctx, s, store.Swap{Cells: newCell})
		},
	}
	for name, write := range writes {
		link := newLink(t, vanishingURL)
		vanishing := open(t, link.url+"&pool_max_conns=1")
		link.loseLastBytes()
		lost := rig.Go(func() (bool, error) { return true, write(t.Context(), vanishing) })
		awaitSessions(t, url, "backend_xid IS NOT NULL AND wait_event = 'ClientRead'", 1)

		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		err := write(ctx, survivor)
		cancel()

		require.NoError(t, err, name)
		_, err = lost()
		require.Error(t, err, name)
	}
}

func TestNothingRestsOnACommitThatTheSynchronousStandbyLacks(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	url := server.URL()
	exec(t, url, "ALTER DATABASE postgres SET client_min_messages = error")
	bank := service(t, open(t, asOrdinaryRole(t, url)+"&pool_max_conns=1")) // so that none is left from before the restart
	writer, other := bank.Start(nil), bank.Start(nil)
	writer.Must(add("settled", 1, "settled"))
	exec(t, url, "ALTER SYSTEM SET synchronous_standby_names = absent")
	require.NoError(t, server.Restart(t.Context()))
	_, err := insist(t, writer, add("settled", 1, "settled"))
	require.NoError(t, err, "what the standby has is served without it")

	first := rig.Go(func() (domain.Result, error) { return writer.Send(t.Context(), add("a", 1, "unsafe")) })
	awaitSessions(t, url, "wait_event = 'SyncRep'", 1)
	exec(t, url, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
	_, err = first()
	require.ErrorIs(t, err, domain.ErrUnknown)
	require.Len(t, column[string](t, url, "SELECT id FROM troupe.events WHERE id = 'a'"), 1, "the server shows it")

	// A repeat that rightly waits gives no signal, so only time can end it.
	brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err = other.Send(brief, add("a", 1, "unsafe"))
	require.Error(t, err, "the repeat was acknowledged")

	exec(t, url, "ALTER SYSTEM RESET synchronous_standby_names")
	exec(t, url, "SELECT pg_reload_conf()")
	result, err := insist(t, other, add("a", 1, "unsafe"))
	require.NoError(t, err)
	require.True(t, result.Duplicate)
}

func TestServerThatCannotWriteStoresNothingAndIsUsedOnceItCan(t *testing.T) {
	for cause, fault := range map[string]struct{ cause, cure string }{
		"read-only": {"ALTER DATABASE %[1]s SET default_transaction_read_only = on", "BEGIN READ WRITE; ALTER DATABASE %[1]s RESET ALL; COMMIT"},
		"disk_full": {
			`CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'; -- in %[1]s
			CREATE TRIGGER no_space BEFORE INSERT ON troupe.records EXECUTE FUNCTION no_space()`,
			"DROP FUNCTION no_space CASCADE -- in %[1]s",
		},
	} {
		url := pgtest.Database(t)
		name := column[string](t, url, "SELECT current_database()::text")[0]
		open(t, url)
		exec(t, url, fmt.Sprintf(fault.cause, name))
		s := open(t, url+"&pool_max_conns=1")

		_, err := s.Append(t.Context(), firstOf("a"))

		require.ErrorIs(t, err, store.ErrUnavailable)
		require.ErrorContains(t, err, cause)
		exec(t, url, fmt.Sprintf(fault.cure, name))
		require.Equal(t, store.Head{Position: 1, Token: 1}, appendAll(t, s, firstOf("a")...)[0].Head)
	}
}

func TestDamagedRowIsNeverServed(t *testing.T) {
	url := pgtest.Database(t)
	s := open(t, url)
	log := []store.Record{record("a", 1), record("a", 2), record("a", 3)}
	appendAll(t, s, store.Append{Token: 1, Records: log})
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: newCell}))
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(context.WithoutCancel(t.Context()))
	run := func(statements string) {
		_, err := conn.Exec(t.Context(), statements)
		require.NoError(t, err)
	}
	run("CREATE TABLE sound_records AS TABLE troupe.records; CREATE TABLE sound_cells AS TABLE troupe.cells")

	for damage, noticed := range map[string][]string{
		`UPDATE troupe.records SET event_data = '{"pence":9}' WHERE position = 3`: {"Tails", "Load"},
		"UPDATE troupe.records SET digest = 1 WHERE position = 1":                 {"Tails", "Load"},
		"UPDATE troupe.records SET fields = fields || '{}' WHERE position = 2":    {"Tails", "Load"},
		"DELETE FROM troupe.records WHERE position = 2":                           {"Tails"},
		"UPDATE troupe.records SET order_number = 9 WHERE position = 2":           {"Tails", "Load"},
		"UPDATE troupe.records SET flags = 1 WHERE position = 2":                  {"Tails", "Load"},
		"DELETE FROM troupe.records WHERE position = 1":                           {"Tails"},
		"UPDATE troupe.cells SET value = 'valve'":                                 {"Get", "Cells"},
	} {
		run(damage)
		var failed []string
		for call, err := range everyCall(t.Context(), s) {
			if err != nil {
				require.ErrorIs(t, err, store.ErrDamaged, damage)
				failed = append(failed, call)
			}
		}
		require.ElementsMatch(t, noticed, failed, damage)
		run(`DELETE FROM troupe.records; DELETE FROM troupe.cells;
			INSERT INTO troupe.records TABLE sound_records; INSERT INTO troupe.cells TABLE sound_cells`)
	}
}
