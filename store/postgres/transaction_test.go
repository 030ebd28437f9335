package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

const ledgerTables = `CREATE TABLE entries (id text, version bigint, PRIMARY KEY (id, version));
	CREATE TABLE total (sum bigint); INSERT INTO total VALUES (0);
	CREATE TABLE once (n integer UNIQUE INITIALLY DEFERRED)`

// ledger is not idempotent: a commit that is applied twice shows in the sum, or breaks the key.
func ledger(then func(ctx context.Context, tx pgx.Tx, step rig.Step) error) *saga.SQLProjection {
	return saga.NewSQLProjection("bank", "ledger", saga.Write(counter.Added, func(ctx context.Context, tx pgx.Tx, cause saga.Cause, step rig.Step) error {
		if _, err := tx.Exec(ctx, "UPDATE total SET sum = sum + $1", step.By); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "INSERT INTO entries VALUES ($1, $2)", cause.Source.ID, cause.Version); err != nil {
			return err
		}
		return then(ctx, tx, step)
	}))
}

func onTheStoreItself(bank *rig.Service) func(*troupe.Config) {
	return func(c *troupe.Config) { c.Store = bank.Store }
}

var inLedger = domain.Handled("bank", "ledger")

func TestTablesGetEachCommitOnceFromRivalNodesThatCrash(t *testing.T) {
	server := pgtest.Own(t)
	url, err := server.Bouncer(t.Context())
	pgtest.Need(t, err)
	exec(t, server.URL(), ledgerTables)
	bank := service(t, open(t, url), ledger(func(context.Context, pgx.Tx, rig.Step) error { return nil }))
	const senders, each = 8, 25
	steady := bank.Start(onTheStoreItself(bank))

	var sending errgroup.Group
	for sender := range senders {
		sending.Go(func() (err error) {
			for i := 0; i < each && err == nil; i++ {
				_, err = insist(t, steady, add(fmt.Sprint("c", i%10), 1, fmt.Sprint(sender, "/", i)).WaitFor(inLedger))
			}
			return err
		})
	}
	for round := range 4 {
		rival := bank.Start(onTheStoreItself(bank))
		_, err := insist(t, rival, add("rival", 1, fmt.Sprint(round)).WaitFor(inLedger))
		require.NoError(t, err)
		rival.Crash()
	}

	require.NoError(t, sending.Wait())
	require.Equal(t, []int64{senders*each + 4}, column[int64](t, server.URL(), "SELECT sum FROM total"))
	require.Empty(t, bank.Logs("parked an aggregate"))
}

func TestFaultyHandlerParksOnlyItsAggregateAndLeavesNoTrace(t *testing.T) {
	faults := map[string]func(context.Context, pgx.Tx) error{
		"broken":  func(context.Context, pgx.Tx) error { return errors.New("broken") },
		"panic":   func(context.Context, pgx.Tx) error { panic("no") },
		"by zero": func(ctx context.Context, tx pgx.Tx) error { _, err := tx.Exec(ctx, "SELECT 1/0"); return err },
		"duplicate": func(ctx context.Context, tx pgx.Tx) error {
			_, err := tx.Exec(ctx, "INSERT INTO once VALUES (1), (1)")
			return err
		},
		"did not return its error": func(ctx context.Context, tx pgx.Tx) error { _, _ = tx.Exec(ctx, "SELECT 1/0"); return nil },
		"rows of a query open":     func(ctx context.Context, tx pgx.Tx) error { _, err := tx.Query(ctx, "SELECT 1"); return err },
		"may not end":              func(ctx context.Context, tx pgx.Tx) error { return tx.Commit(ctx) },
	}
	var fixed atomic.Bool
	url := pgtest.Database(t)
	exec(t, url, ledgerTables)
	bank := service(t, open(t, url))
	first := bank.Start(nil)
	var refs []domain.Ref
	for fault := range faults {
		first.Must(add("good", 1, "before "+fault))
		first.Must(add(fault, 100, fault))
		refs = append(refs, counter.Kind.Ref(fault))
	}
	first.Leave()

	node := bank.Start(func(c *troupe.Config) {
		c.Store, c.Projections = bank.Store, []saga.AnyProjection{ledger(func(ctx context.Context, tx pgx.Tx, step rig.Step) error {
			if fault := faults[step.Tag]; fault != nil && !fixed.Load() {
				return fault(ctx, tx)
			}
			return nil
		})}
	})
	for fault := range faults {
		_, err := node.Send(t.Context(), add(fault, 100, fault).WaitFor(inLedger))
		require.ErrorIs(t, err, domain.ErrParked, fault)
	}
	node.Must(add("good", 1, "after").WaitFor(inLedger))

	require.Equal(t, []int64{int64(len(faults)) + 1}, column[int64](t, url, "SELECT sum FROM total"))
	parked, err := node.Parked(t.Context())
	require.NoError(t, err)
	require.Len(t, parked, len(faults))
	for _, p := range parked {
		require.Contains(t, p.Reason, p.Ref.ID)
	}

	fixed.Store(true)
	require.NoError(t, node.Resume(t.Context(), "bank/ledger@1", refs...))
	for fault := range faults {
		node.Must(add(fault, 1000, "again").WaitFor(inLedger))
	}
	require.Equal(t, []int64{int64(len(faults))*1101 + 1}, column[int64](t, url, "SELECT sum FROM total"))
}

func TestLostConnectionUsesUpNoAttempt(t *testing.T) {
	url := pgtest.Database(t)
	exec(t, url, ledgerTables)
	var losses atomic.Int32
	bank := service(t, open(t, url), ledger(func(ctx context.Context, tx pgx.Tx, _ rig.Step) (err error) {
		if losses.Add(1) <= 3 {
			_, err = tx.Exec(ctx, "SELECT pg_terminate_backend(pg_backend_pid())")
		}
		return err
	}))
	node := bank.Start(func(c *troupe.Config) { c.Store, c.Subscriptions.Attempts = bank.Store, 1 })

	node.Must(add("a", 1, "only").WaitFor(inLedger))

	require.Equal(t, []int64{1}, column[int64](t, url, "SELECT sum FROM total"))
}

func TestHandlerThatIdlesUntilItsTransactionIsEndedIsParked(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	exec(t, url, ledgerTables)
	bank := service(t, open(t, url), ledger(func(_ context.Context, tx pgx.Tx, step rig.Step) error {
		if step.Tag == "idle" {
			_, _ = tx.Conn().PgConn().Conn().Read(make([]byte, 1)) // until the server gives up
		}
		return nil
	}))
	node := bank.Start(func(c *troupe.Config) { c.Store, c.Subscriptions.Attempts = bank.Store, 1 })

	_, err := node.Send(t.Context(), add("a", 10, "idle").WaitFor(inLedger))

	require.ErrorIs(t, err, domain.ErrParked)
	node.Must(add("b", 1, "quick").WaitFor(inLedger))
	require.Equal(t, []int64{1}, column[int64](t, url, "SELECT sum FROM total"))
}

func TestStoreWithoutTablesIsRefusedAtStart(t *testing.T) {
	aggregate := rig.New(t).Aggregate(counter, "node")

	_, err := troupe.Start(t.Context(), troupe.Config{
		Aggregates: []domain.Definition{aggregate}, Projections: []saga.AnyProjection{ledger(nil)}, Store: memory.New(),
	})

	require.ErrorContains(t, err, "projection bank/ledger: it writes with a pgx.Tx")
}
