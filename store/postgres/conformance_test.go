package postgres_test

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
	"github.com/troupe/troupe/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// The server's defaults are the worst for the store, which must not rely on them.
const hostileDefaults = `ALTER DATABASE postgres SET synchronous_commit = off;
	ALTER DATABASE postgres SET default_transaction_isolation = serializable; ALTER DATABASE postgres SET search_path = ''`

func TestConformance(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	require.NoError(t, pgtest.Exec(t.Context(), server.URL(), hostileDefaults))
	storetest.Run(t, subject(server, server.URL()))
}

func TestConformanceThroughPgBouncer(t *testing.T) {
	t.Parallel()
	server := pgtest.Own(t)
	url, err := server.Bouncer(t.Context())
	pgtest.Need(t, err)
	storetest.Run(t, subject(server, url))
}

func subject(server *pgtest.Server, url string) storetest.Open {
	return func(t *testing.T, partitions int) storetest.Subject {
		options := postgres.Options{Schema: `The "store" ` + rand.Text(), Partitions: partitions}
		open := func() store.Store {
			s, err := postgres.Open(t.Context(), url, options)
			require.NoError(t, err)
			return s
		}
		subject := storetest.Subject{
			Store: open(), Reopen: open,
			HoldSync: func() (<-chan struct{}, func()) { return holdCommit(t, server.URL(), options.Schema, anyRow) },
		}
		if strings.Contains(t.Name(), "crash") { // a crash is too slow for each run of a property
			subject.Crash = func() store.Store {
				require.NoError(t, server.Crash())
				require.NoError(t, server.Resume(t.Context()))
				return open()
			}
		}
		return subject
	}
}

// anyRow is the one condition that covers cells as well as records.
const anyRow = "true"

// holdCommit makes each transaction that has written a row for which a condition
// holds wait in its COMMIT, until release is called. Held is closed once one does.
func holdCommit(t *testing.T, url, schema, condition string) (held <-chan struct{}, release func()) {
	ctx := context.WithoutCancel(t.Context())
	conn, err := pgx.Connect(ctx, url)
	require.NoError(t, err)
	trigger := "hold_" + rand.Text() // it stays, since dropping it could deadlock with calls
	_, err = conn.Exec(ctx, `SET search_path = `+pgx.Identifier{schema}.Sanitize()+`;
		CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER `+trigger+` AFTER INSERT OR UPDATE ON records INITIALLY DEFERRED FOR EACH ROW WHEN (`+condition+`) EXECUTE FUNCTION hold();
		CREATE CONSTRAINT TRIGGER `+trigger+` AFTER INSERT ON cells INITIALLY DEFERRED FOR EACH ROW WHEN (`+strconv.FormatBool(condition == anyRow)+`) EXECUTE FUNCTION hold();
		SELECT pg_advisory_lock(1)`)
	require.NoError(t, err)

	waiting, watcher := make(chan struct{}), async.NewTasks()
	watcher.Go(func(watching context.Context) {
		// The server tells nobody of a wait, so it has to be asked.
		for found := false; async.Sleep(watching, time.Millisecond); {
			if conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_locks WHERE objid = 1 AND mode = 'ShareLock' AND NOT granted"+
				" AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))").Scan(&found) != nil || found {
				close(waiting)
				return
			}
		}
	})
	return waiting, func() {
		<-watcher.Stop()
		_, err := conn.Exec(ctx, "SELECT pg_advisory_unlock(1)")
		require.NoError(t, err)
		require.NoError(t, conn.Close(ctx))
	}
}
