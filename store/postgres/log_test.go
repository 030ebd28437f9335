package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/postgres"
)

func record(id string, version int64) store.Record {
	return store.Record{
		Ref: domain.Kind{Context: "bank", Name: "account"}.Ref(id), Version: version, Time: 1_800_000_000_123,
		Command: "pay", CommandID: "c", RequestID: fmt.Sprint("request-", version), Events: []store.Event{{Name: "paid", Data: []byte(`{"pence":1}`)}},
	}
}

func appendAll(t *testing.T, s *postgres.Store, appends ...store.Append) []store.Appended {
	t.Helper()
	results, err := s.Append(t.Context(), appends)
	require.NoError(t, err)
	return results
}

func TestPlainSQLReadsTheEvents(t *testing.T) {
	url, commit, rejection := pgtest.Database(t), record("ann", 1), record("ann", 2)
	commit.Events = append(commit.Events, store.Event{Name: "noted@2", Data: []byte(`{"text":"\u0000", "n":12345678901234567890}`)})
	commit.Ref.Tenant = "\x1f\x1bs"
	rejection.Events, rejection.Rejection = nil, []byte(`{}`)
	appendAll(t, open(t, url), store.Append{Records: []store.Record{commit, rejection}})

	require.Equal(t, []string{
		`bank account ann 1 1 paid {"pence":1} 2027-01-15 08:00:00.123`,
		`bank account ann 1 2 noted@2 {"text":"\u0000", "n":12345678901234567890} 2027-01-15 08:00:00.123`,
	}, column[string](t, url, "SELECT concat_ws(' ', context, aggregate, id, version, number, name, data, time AT TIME ZONE 'UTC') FROM troupe.events ORDER BY number"))
	require.Equal(t, []string{"pay c request-1 \x1f\x1bs 0 1 1"}, column[string](t, url,
		"SELECT concat_ws(' ', command, command_id, request_id, tenant, origin, partition, position, order_number) FROM troupe.events LIMIT 1"))
}

func TestPositionsOfEventsSkipRecordsThatHaveNone(t *testing.T) {
	url, rejection := pgtest.Database(t), record("bob", 0)
	rejection.Events, rejection.Rejection = nil, []byte(`{}`)
	appendAll(t, open(t, url), store.Append{Records: []store.Record{record("ann", 1), rejection, record("ann", 2)}})

	require.Equal(t, []int64{1, 3}, column[int64](t, url, "SELECT position FROM troupe.events ORDER BY 1"))
}

func TestHistoryThatTheServerEndsEarlySaysThatThereIsMore(t *testing.T) {
	s, log := open(t, pgtest.Database(t)), []store.Record{record("a", 1), record("a", 2), record("a", 3)}
	log[0].Command = strings.Repeat("x", store.PageBytes) // which only the server counts
	appendAll(t, s, store.Append{Records: log})

	count := 0
	for _, err := range store.Records(t.Context(), s, store.Query{Ref: log[0].Ref, Limit: 10}) {
		require.NoError(t, err)
		count++
	}

	require.Equal(t, len(log), count)
}

func TestRecordThatIsNoTextFailsOnlyItsAppend(t *testing.T) {
	s := open(t, pgtest.Database(t))
	var appends []store.Append
	for partition, spoil := range []func(*store.Record){
		func(*store.Record) {},
		func(r *store.Record) { r.RequestID = "\x00" },
		func(r *store.Record) { r.Ref.ID = "\xff" },
		func(r *store.Record) { r.Origin = []byte("\"\x00\"") },
		func(r *store.Record) { r.Events[0].Data = []byte("1\x1e2") },
	} {
		appends = append(appends, store.Append{Partition: partition, Token: 1, Records: []store.Record{record("a", 1)}})
		spoil(&appends[partition].Records[0])
	}

	results := appendAll(t, s, appends...)

	require.Equal(t, store.Appended{Head: store.Head{Position: 1, Token: 1}, Number: 1}, results[0])
	for _, result := range results[1:] {
		require.ErrorIs(t, result.Err, store.ErrUnavailable)
	}
}

// The plans are made while the tables are empty, and used when they are not.
func TestCallsReadFewRowsHoweverManyThereAre(t *testing.T) {
	const long = 5000
	url := pgtest.Database(t)
	s := open(t, url)
	use := func(version int64) {
		next := record("long", version)
		next.Snapshot = &store.Snapshot{Shape: 1, Data: []byte("{}")}
		appendAll(t, s, store.Append{Records: []store.Record{record(fmt.Sprint("new-", version), 1)}}, store.Append{Partition: 1, Records: []store.Record{next}})
		_, err := s.Load(t.Context(), []store.Query{
			{Ref: next.Ref, Limit: 2, RequestIDs: []string{"request-1", "request-4000", "unknown"}},
			{Ref: next.Ref, After: long / 2, Limit: 2, Shape: 1},
			{Ref: record("short-7", 1).Ref, Limit: 100},
		})
		require.NoError(t, err)
		_, err = store.ReadTail(t.Context(), s, store.Span{After: long/2 - 1, Limit: 2})
		require.NoError(t, err)
		_, err = s.Cells(t.Context(), []store.Range{{Prefix: "a", Limit: 1000}, {Descending: true, Limit: 2}, {Prefix: "b", Before: "b3", Descending: true, Limit: 2}})
		require.NoError(t, err)
		require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: fmt.Sprint("a", version), Value: []byte{}}, {Key: "gone"}}}))
	}
	exec(t, url, "ANALYZE")
	use(1)
	var filling store.Append
	var cells []store.Cell
	for i := range int64(long) {
		filling.Records = append(filling.Records, record("long", i+1), record(fmt.Sprint("short-", i), 1))
		cells = append(cells, store.Cell{Key: fmt.Sprint("b", i), Value: []byte{}})
	}
	require.NoError(t, appendAll(t, s, filling)[0].Err)
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: cells}))
	use(2)
	require.NoError(t, s.Close())

	// A session reports its counts when it ends, which nothing announces.
	const counts = "SELECT unnest(ARRAY[sum(n_tup_ins), sum(seq_tup_read + coalesce(idx_tup_fetch, 0))])::bigint FROM pg_stat_user_tables"
	inserted, read := int64(0), int64(0)
	for inserted < 3*long {
		exec(t, url, "SELECT pg_sleep(0.01)")
		both := column[int64](t, url, counts)
		inserted, read = both[0], both[1]
	}
	require.Less(t, read, int64(500))
}
