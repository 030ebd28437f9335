package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
)

func firstIn(partition int, id string) store.Append {
	a := firstOf(id)[0]
	a.Partition = partition
	return a
}

func TestNumbersGoOnRisingAfterTheSequenceWasReset(t *testing.T) {
	url := pgtest.Database(t)
	writer, idle := open(t, url), open(t, url)
	last := appendAll(t, writer, firstIn(0, "first"))[0].Number
	for _, next := range []struct {
		name      string
		node      *postgres.Store
		partition int
	}{
		{"a node that has written, to an empty log", writer, 1},
		{"a node that knows no number, to a log that has one", idle, 0},
	} {
		exec(t, url, "ALTER SEQUENCE troupe.order_numbers RESTART")

		result := appendAll(t, next.node, firstIn(next.partition, next.name))[0]

		require.NoError(t, result.Err)
		require.Greater(t, result.Number, last, next.name)
		last = result.Number
	}
	exec(t, url, "ALTER SEQUENCE troupe.order_numbers RESTART")
	open(t, url)
	require.Greater(t, column[int64](t, url, "SELECT nextval('troupe.order_numbers')")[0], int64(last), "opening fixes it")
}

func TestNumberIsDrawnOnceThePartitionIsLocked(t *testing.T) {
	url := pgtest.Database(t)
	s := open(t, url)
	holder := session(t, url, "SELECT pg_advisory_lock(hashtextextended(id, 0) # 0) FROM troupe.label")
	queued := rig.Go(func() ([]store.Appended, error) { return s.Append(t.Context(), firstOf("queued")) })
	awaitWaiters(t, url, 1)
	passing := appendAll(t, s, firstIn(1, "passing"))[0]
	require.NoError(t, holder.Close(t.Context()))

	results, err := queued()

	require.NoError(t, err)
	require.Greater(t, results[0].Number, passing.Number)
}

func TestCounterIsNotSetWhileAnAppendHoldsANumber(t *testing.T) {
	url := pgtest.Database(t)
	s := open(t, url)
	held, release := holdCommit(t, url, "troupe", "NEW.partition = 0")
	appended := rig.Go(func() ([]store.Appended, error) { return s.Append(t.Context(), firstOf("a")) })
	rig.Receive(t, held, "the commit")
	copied := firstIn(1, "b")
	copied.Copy, copied.Records[0].Number = true, 100

	advanced := rig.Go(func() ([]store.Appended, error) { return s.Append(t.Context(), []store.Append{copied}) })

	awaitWaiters(t, url, 2)
	require.Equal(t, []int64{1}, column[int64](t, url, "SELECT last_value FROM troupe.order_numbers"))
	release()
	for _, call := range []func() ([]store.Appended, error){appended, advanced} {
		_, err := call()
		require.NoError(t, err)
	}
}
