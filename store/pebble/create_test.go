package pebble

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
)

// BenchmarkAbsent loads aggregates that do not exist, from a store with a million that do.
func BenchmarkAbsent(b *testing.B) {
	const partitions, batch = 16, 1000
	s, err := Open(b.TempDir(), Options{Partitions: partitions, Logger: quiet})
	require.NoError(b, err)
	defer s.Close()
	for n := range 1_000_000 / batch {
		a := store.Append{Partition: n % partitions, Base: s.journal.Heads()[n%partitions], Token: 1}
		for i := range batch {
			a.Records = append(a.Records, store.Record{Ref: ledgerRef.Kind.Ref(strconv.Itoa(n*batch + i)), Version: 1, Events: []store.Event{{Name: "made"}}})
		}
		results, err := s.Append(b.Context(), []store.Append{a})
		require.NoError(b, err)
		require.NoError(b, results[0].Err)
	}
	queries, n := make([]store.Query, 64), 0
	for b.Loop() {
		for i := range queries {
			n++
			queries[i] = store.Query{Partition: n % partitions, Ref: ledgerRef.Kind.Ref(strconv.Itoa(-n)), Limit: 100, Shape: 1, RequestIDs: []string{"first"}}
		}
		_, err := s.Load(b.Context(), queries)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(n), "ns/aggregate")
}
