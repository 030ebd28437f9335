package mongo

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestWhatIsSwappedTogetherLivesTogether(t *testing.T) {
	homes := map[int]bool{}
	for _, keys := range [][]string{
		{
			"projection/sales/sold", "progress/sales/sold@000000001.000000", "row/sales/sold@000000001.000000/(0)/a/b",
			"row-index/sales/sold@000000002.000001/by/x", "parked/sales/sold@000000001.000000/0007/(0)/sales.order/1",
		},
		{"projection/sales/open", "row/sales/open@000000001.000000/(0)/a"},
		{"checkpoint/0007", "timer/0007/1/x", "backlog/sales/fulfil/0007/(0)/sales.order/1", "parked/wow/timers/0007/(0)/sales.order/a@b"},
		{"journal/(0)/sales.order/1/a", "journal/(0)/sales.order/1/b", "ending/(0)/sales.order/1/c"},
	} {
		first, _ := homeOf(keys[0], 4096)
		for _, key := range keys {
			home, _ := homeOf(key, 4096)
			require.Equal(t, first, home, key)
		}
		homes[first] = true
	}
	require.Len(t, homes, 4)
	require.True(t, homes[7], "a checkpoint is beside its log")
}

func TestAPrefixThatFixesAHomeFixesItForEveryKey(t *testing.T) {
	keys := rapid.StringMatching(`(checkpoint|timer|journal|parked|row|x)(/[a1@]{0,3}){0,5}`)
	rapid.Check(t, func(t *rapid.T) {
		key := keys.Draw(t, "key")
		want, _ := homeOf(key, 4096)
		for end := range len(key) + 1 {
			if home, fixed := homeOf(key[:end], 4096); fixed {
				require.Equal(t, want, home, key[:end])
			}
		}
	})
}

func TestAnOldServerIsRefused(t *testing.T) {
	require.ErrorContains(t, hello{WireVersion: 21, ReplicaSet: "set"}.check(), "older than MongoDB 8.0")
}
