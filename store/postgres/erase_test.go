package postgres_test

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/store"
)

func blank(partition int, was store.Record) store.Erasure {
	now := store.Record{Erased: true}
	if len(was.Events) > 0 {
		now.Events = []store.Event{{Name: "erased", Data: []byte("{}")}}
	}
	return store.Erasure{Partition: partition, Ref: was.Ref, Records: []store.Replacement{{Was: was, Now: now}}}
}

// eraseAll blanks every record, and requires each to read as that afterwards.
func eraseAll(t *testing.T, s store.Store) {
	for partition := range s.Info().Partitions {
		span := store.Span{Partition: partition, Limit: 1 << 20}
		before, err := store.ReadTail(t.Context(), s, span)
		require.NoError(t, err)
		erasures := make([]store.Erasure, len(before.Records))
		for i, was := range before.Records {
			erasures[i] = blank(partition, was)
			before.Records[i] = erasures[i].Records[0].Result()
		}
		refusals, err := s.Erase(t.Context(), erasures)
		require.NoError(t, err)
		require.Equal(t, make([]error, len(erasures)), refusals)
		after, err := store.ReadTail(t.Context(), s, span)
		require.NoError(t, err)
		require.Equal(t, before, after)
	}
}

func TestErasedValueIsInNoDumpViewOrStatistic(t *testing.T) {
	const marker = "ann@example.org"
	ctx, url, value := t.Context(), pgtest.Database(t), []byte(`"`+marker+`"`)
	s, commit, rejection := open(t, url), record("ann", 1), record("ann", 2)
	commit.Origin, commit.Reply, commit.Events[0].Data, commit.Snapshot = value, value, value, &store.Snapshot{Shape: 1, Data: value}
	rejection.Events, rejection.Rejection = nil, value
	appendAll(t, s, store.Append{Records: []store.Record{commit, rejection}})
	swap := func(row, index []byte) {
		require.NoError(t, store.SwapOne(ctx, s, store.Swap{Cells: []store.Cell{
			{Key: "row", Value: row, Revision: store.AnyRevision}, {Key: marker, Value: index, Revision: store.AnyRevision},
		}}))
	}
	swap(value, []byte{})
	exec(t, url, "ANALYZE")
	everything := func() string {
		dump, err := pgtest.Dump(ctx, url)
		require.NoError(t, err)
		return dump + column[string](t, url, "SELECT coalesce(string_agg(s::text, ''), '') FROM pg_stats s WHERE schemaname = 'troupe'")[0]
	}
	before := everything()

	eraseAll(t, s)
	swap([]byte{}, nil)
	require.NoError(t, s.Purge(ctx))

	after := everything()
	for _, form := range []string{marker, hex.EncodeToString([]byte(marker))} {
		require.Contains(t, before, form)
		require.NotContains(t, after, form)
	}
	require.Equal(t, []string{"1 erased {} 1"}, column[string](t, url, "SELECT concat_ws(' ', version, name, data, origin, order_number) FROM troupe.events"))
}

func TestRecordsOfFormatOneCanBeErased(t *testing.T) {
	url := withFormatOne(t, pgtest.Database(t))
	exec(t, url, "ANALYZE")
	const samples = "SELECT attname::text FROM pg_stats WHERE schemaname = 'troupe' AND attname IN ('key', 'value', 'data', 'event_data', 'fields')"
	require.NotEmpty(t, column[string](t, url, samples))

	eraseAll(t, open(t, url))

	require.Equal(t, []string{"erased"}, column[string](t, url, "SELECT DISTINCT name FROM troupe.events"))
	require.Empty(t, column[string](t, url, samples))
}
