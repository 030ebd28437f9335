package bounds_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
	"github.com/troupe/troupe/store/pebble"
)

func TestWrongPartitionIsRefusedAndHarmsNothing(t *testing.T) {
	onDisk, err := pebble.Open(t.TempDir(), pebble.Options{})
	require.NoError(t, err)
	for _, s := range []store.Store{memory.New(), onDisk} {
		good := store.Append{Partition: 63, Token: 1, Records: []store.Record{{RequestID: "r"}}}
		for _, partition := range []int{-1, 64, store.MaxPartitions} {
			_, err := s.Append(t.Context(), []store.Append{good, {Partition: partition}})
			require.ErrorContains(t, err, "has partitions 0 to 63")
			_, err = s.Load(t.Context(), []store.Query{{}, {Partition: partition}})
			require.ErrorContains(t, err, "has partitions 0 to 63")
			_, _, err = s.Tail(t.Context(), partition, 1, 1)
			require.ErrorContains(t, err, "has partitions 0 to 63")
		}
		_, err := s.Append(t.Context(), []store.Append{good, {}, good})
		require.ErrorContains(t, err, "two appends to partition 63")

		results, err := s.Append(t.Context(), []store.Append{good})
		require.NoError(t, err)
		require.Equal(t, []store.Appended{{Head: store.Head{Position: 1, Token: 1}}}, results)
		require.NoError(t, s.Close())
	}
}
