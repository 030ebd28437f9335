package postgres_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
)

func open(t *testing.T, url string) *postgres.Store {
	t.Helper()
	s, err := postgres.Open(t.Context(), url, postgres.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func exec(t *testing.T, url, statements string) {
	t.Helper()
	require.NoError(t, pgtest.Exec(t.Context(), url, statements))
}

// column returns the one column of a query's rows.
func column[T any](t *testing.T, url, query string) []T {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), query)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	require.NoError(t, err)
	return values
}

func TestNodesThatStartAtOnceMakeOneStore(t *testing.T) {
	url, infos := pgtest.Database(t), make([]store.Info, 12)
	var starts errgroup.Group
	for i := range infos {
		starts.Go(func() error {
			s, err := postgres.Open(t.Context(), url, postgres.Options{})
			if err != nil {
				return err
			}
			infos[i] = s.Info()
			return s.Close()
		})
	}

	require.NoError(t, starts.Wait())
	for _, info := range infos {
		require.Equal(t, infos[0], info)
	}
}

func TestOpenRefusesWithTheCauseAndChangesNothing(t *testing.T) {
	url := pgtest.Database(t)
	open(t, url)
	exec(t, url, `CREATE SCHEMA newer; CREATE TABLE newer.label AS SELECT 99 AS format, 'x' AS id, 1 AS partitions;
		CREATE SCHEMA taken; CREATE TABLE taken.cells ()`)
	const tables = "SELECT schemaname || tablename FROM pg_tables ORDER BY 1"
	before := column[string](t, url, tables)

	for cause, options := range map[string]postgres.Options{
		"it has 64 partitions, not 8":      {Partitions: 8},
		"use a newer build":                {Schema: "newer"},
		`relation "cells" already exists`:  {Schema: "taken"},
		"there is none":                    {Schema: "absent", MustExist: true},
		"at most 63 bytes":                 {Schema: strings.Repeat("x", 64)},
		"a store has 1 to 4096 partitions": {Schema: "negative", Partitions: -1},
	} {
		_, err := postgres.Open(t.Context(), url, options)
		require.ErrorContains(t, err, cause)
	}
	require.Equal(t, before, column[string](t, url, tables))
}

func TestErrorsShowNoPassword(t *testing.T) {
	for _, url := range []string{"postgres://ann:hunter2@127.0.0.1:1/db", "postgres://ann:hunter2@127.0.0.1:port/db", "postgres://127.0.0.1:1/db?password=hunter2&sslmode=no"} {
		_, err := postgres.Open(t.Context(), url, postgres.Options{})
		require.Error(t, err)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestSchemaInTheURLKeepsServicesApart(t *testing.T) {
	url, separator := pgtest.Database(t), "?"
	if strings.Contains(url, "?") {
		separator = "&"
	}

	require.NotEqual(t, open(t, url).Info().ID, open(t, url+separator+"schema=sales").Info().ID)
	require.Equal(t, []string{"sales", "troupe"}, column[string](t, url, "SELECT schemaname::text FROM pg_tables WHERE tablename = 'label' ORDER BY 1"))
}

func TestCallersConfigKeepsItsHooks(t *testing.T) {
	url := pgtest.Database(t)
	config, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	var notices []string
	config.ConnConfig.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { notices = append(notices, notice.Message) }
	s, err := postgres.OpenConfig(t.Context(), config, postgres.Options{})
	require.NoError(t, err)
	defer s.Close()
	atCommit(t, url, "RAISE WARNING 'heard'")

	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: newCell}))

	require.Equal(t, []string{"heard"}, notices)
}

func TestTextIsStoredAsItIsWhateverTheDefaultEncodingOfClients(t *testing.T) {
	url := databaseWith(t, "client_encoding = LATIN1")

	appendAll(t, open(t, url), firstOf("é")...)

	require.Equal(t, []int32{1}, column[int32](t, url, "SELECT length(id) FROM troupe.events"))
}

func TestStoreThatWasReplacedByAnotherIsLeftAlone(t *testing.T) {
	url := pgtest.Database(t)
	former := open(t, url)
	exec(t, url, "DROP SCHEMA troupe CASCADE")
	open(t, url)

	for _, err := range everyCall(t.Context(), former) {
		require.ErrorIs(t, err, store.ErrUnavailable)
		require.ErrorContains(t, err, "another store")
	}
}

func TestServerThatDoesNotSyncOrIsAStandbyIsRefused(t *testing.T) {
	server := pgtest.Own(t)
	running := open(t, server.URL())
	for _, fault := range []struct{ statement, cause string }{
		{"ALTER SYSTEM SET fsync = off", "fsync off"},
		{`DO $$ BEGIN EXECUTE format('COPY (SELECT) TO %L', current_setting('data_directory') || '/standby.signal'); END $$`, "a standby"},
	} {
		exec(t, server.URL(), fault.statement)
		require.NoError(t, server.Restart(t.Context()))

		_, err := postgres.Open(t.Context(), server.URL(), postgres.Options{})
		require.ErrorContains(t, err, fault.cause)

		_, _ = running.Heads(t.Context()) // this may meet a connection from before the restart
		for call, err := range everyCall(t.Context(), running) {
			require.ErrorIs(t, err, store.ErrUnavailable, call)
			require.ErrorContains(t, err, fault.cause, call)
		}
	}
}

func TestStoreInARenamedSchemaLeavesItsSuccessorAlone(t *testing.T) {
	url := pgtest.Database(t)
	open(t, url)
	dump, err := pgtest.Dump(t.Context(), url)
	require.NoError(t, err)
	exec(t, url, "ALTER SCHEMA troupe RENAME TO former;"+dump) // so both have the same id
	former := open(t, url+"&schema=former")

	for call, err := range everyCall(t.Context(), former) {
		require.NoError(t, err, call)
	}
	tx, err := former.Begin(t.Context(), "ledger")
	require.NoError(t, err)
	defer tx.Rollback()
	require.NoError(t, tx.Commit(t.Context(), store.Swap{Cells: newCell}))

	require.Equal(t, []int64{1, 2, 0, 0}, column[int64](t, url, `SELECT unnest(ARRAY[(SELECT count(*) FROM former.records),
		(SELECT count(*) FROM former.cells), (SELECT count(*) FROM troupe.records), (SELECT count(*) FROM troupe.cells)])`))
}
