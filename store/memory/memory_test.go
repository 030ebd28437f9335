package memory_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
	"github.com/troupe/troupe/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestConformance(t *testing.T) { storetest.Run(t, open) }

func open(t *testing.T, partitions int) storetest.Subject {
	t.Helper()
	s, err := memory.NewPartitioned(partitions)
	require.NoError(t, err)
	return storetest.Subject{Store: s}
}

func TestPartitionCountHasADefaultAndBounds(t *testing.T) {
	require.Equal(t, store.DefaultPartitions, memory.New().Info().Partitions)
	for _, partitions := range []int{-1, store.MaxPartitions + 1} {
		_, err := memory.NewPartitioned(partitions)
		require.ErrorContains(t, err, "1 to 4096 partitions")
	}
}
