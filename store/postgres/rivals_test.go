package postgres_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
)

// databaseWith returns a database in which a setting has another default.
func databaseWith(t *testing.T, setting string) string {
	url := pgtest.Database(t)
	exec(t, url, "ALTER DATABASE "+column[string](t, url, "SELECT current_database()::text")[0]+" SET "+setting)
	return url
}

// awaitSessions returns once a condition holds for that many of the database's sessions.
func awaitSessions(t *testing.T, url, condition string, count int64) {
	query := "SELECT count(*) FROM pg_stat_activity, pg_sleep(0.005) WHERE datname = current_database() AND " + condition
	for found := int64(0); found < count; {
		found = column[int64](t, url, query)[0]
	}
}

func awaitWaiters(t *testing.T, url string, count int64) {
	awaitSessions(t, url, "wait_event_type = 'Lock'", count)
}

// atCommit runs PL/pgSQL in the COMMIT of each transaction that has added a record or a cell.
func atCommit(t *testing.T, url, statement string) {
	exec(t, url, `CREATE FUNCTION at_commit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN `+statement+`; RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON troupe.records INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION at_commit();
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON troupe.cells INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION at_commit()`)
}

func firstOf(id string) []store.Append {
	return []store.Append{{Token: 1, Records: []store.Record{record(id, 1)}}}
}

var newCell = []store.Cell{{Key: "key", Value: []byte("value")}}

func TestCommitsAreSynchronousWhateverTheDefault(t *testing.T) {
	url := databaseWith(t, "synchronous_commit = off")
	s := open(t, url)
	exec(t, url, "CREATE TABLE levels (level text)")
	atCommit(t, url, "INSERT INTO public.levels VALUES (current_setting('synchronous_commit'))")

	appendAll(t, s, firstOf("a")...)
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: newCell}))

	require.Equal(t, []string{"on", "on"}, column[string](t, url, "SELECT level FROM levels"))
}

// A pooler that has lost its server during the COMMIT answers in the same way.
func TestErrorFromTheCommitItselfLeavesItInDoubt(t *testing.T) {
	url := pgtest.Database(t)
	s := open(t, url)
	atCommit(t, url, "RAISE 'no word from the server'")

	_, err := s.Append(t.Context(), firstOf("a"))

	require.ErrorContains(t, err, "no word from the server")
	require.NotErrorIs(t, err, store.ErrUnavailable)
}

func TestWritersSeeWhatWasCommittedWhileTheyQueued(t *testing.T) {
	url := databaseWith(t, "default_transaction_isolation = 'repeatable read'")
	s := open(t, url)
	start := func(id string) (appended func() ([]store.Appended, error), swapped func() (bool, error)) {
		return rig.Go(func() ([]store.Appended, error) { return s.Append(t.Context(), firstOf(id)) }),
			rig.Go(func() (bool, error) { return true, store.SwapOne(t.Context(), s, store.Swap{Cells: newCell}) })
	}
	_, release := holdCommit(t, url, "troupe", anyRow)
	firstAppend, firstSwap := start("a")
	awaitWaiters(t, url, 2)
	secondAppend, secondSwap := start("b")
	awaitWaiters(t, url, 4)
	release()

	for i, appended := range []func() ([]store.Appended, error){firstAppend, secondAppend} {
		results, err := appended()
		require.NoError(t, err)
		require.Equal(t, []store.Appended{{Head: store.Head{Position: uint64(i + 1), Token: 1}, Number: uint64(i + 1)}}, results)
	}
	_, err := firstSwap()
	require.NoError(t, err)
	_, err = secondSwap()
	require.ErrorIs(t, err, store.ErrConflict)
	require.ErrorIs(t, appendAll(t, s, firstOf("a")...)[0].Err, store.ErrConflict)
}

func TestLoadSeesOneMoment(t *testing.T) {
	url := pgtest.Database(t)
	s := open(t, url)
	obstacle := session(t, url, "BEGIN; LOCK troupe.snapshots") // which a load reads after the heads

	loaded := rig.Go(func() ([]store.History, error) {
		return s.Load(t.Context(), []store.Query{{Ref: record("a", 1).Ref, Limit: 1, RequestIDs: []string{"request-1"}}})
	})
	awaitWaiters(t, url, 1)
	appendAll(t, s, firstOf("a")...)
	require.NoError(t, obstacle.Close(t.Context()))

	histories, err := loaded()
	require.NoError(t, err)
	require.Zero(t, histories[0].Head)
	require.Empty(t, histories[0].Records)
	require.Empty(t, histories[0].Decided)
}

func TestSwapThatOnlyChecksWritesNothing(t *testing.T) {
	url := pgtest.Own(t).URL()
	s := open(t, url)
	mark := store.Mark{Head: appendAll(t, s, firstOf("a")...)[0].Head}
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: newCell}))
	const nextTransaction = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text"
	before := column[string](t, url, nextTransaction)

	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Unchanged: []store.Cell{{Key: "key", Revision: 1}}, RestsOn: []store.Mark{mark}}))

	require.Equal(t, before, column[string](t, url, nextTransaction))
}

func TestSwapsThatCheckTheSameCellDoNotWaitForEachOtherAndItsWriterDoes(t *testing.T) {
	url := pgtest.Database(t)
	s, other := open(t, url), open(t, url)
	guard := []store.Cell{{Key: "guard"}}
	held, release := holdCommit(t, url, "troupe", anyRow)
	first := rig.Go(func() (bool, error) {
		return true, store.SwapOne(t.Context(), s, store.Swap{Cells: newCell, Unchanged: guard})
	})
	rig.Receive(t, held, "the commit")

	require.NoError(t, store.SwapOne(t.Context(), other, store.Swap{Unchanged: guard}))
	removal := rig.Go(func() (bool, error) { return true, store.SwapOne(t.Context(), other, store.Swap{Cells: guard}) })
	awaitWaiters(t, url, 2)

	release()
	for _, swapped := range []func() (bool, error){first, removal} {
		_, err := swapped()
		require.NoError(t, err)
	}
}

func TestStuckReadsAndTransactionsLeaveConnectionsForSwapsAndCommands(t *testing.T) {
	url := pgtest.Database(t)
	s := open(t, url)
	for _, function := range []string{"get_cells", "tails"} {
		source := column[string](t, url, "SELECT pg_get_functiondef('troupe."+function+"'::regproc)")[0]
		exec(t, url, strings.Replace(source, "BEGIN", "BEGIN PERFORM pg_advisory_xact_lock_shared(1);", 1))
	}
	session(t, url, "SELECT pg_advisory_lock(1)")
	stuck, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	for i := range 3 {
		tx, err := s.Begin(t.Context(), fmt.Sprint(i))
		require.NoError(t, err)
		defer tx.Rollback()
	}
	for range 10 {
		rig.Go(func() ([]store.Cell, error) { return s.Get(stuck, []string{"key"}) })
		rig.Go(func() ([]store.Tail, error) { return s.Tails(stuck, []store.Span{{}}) })
	}
	awaitWaiters(t, url, 2)

	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	require.NoError(t, store.SwapOne(ctx, s, store.Swap{Cells: newCell}))
	_, err := s.Append(ctx, firstOf("a"))
	require.NoError(t, err)
}
