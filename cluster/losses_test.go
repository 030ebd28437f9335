package cluster

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestANodeThatDiesIsLostUntilItIsBackAndOneThatLeavesIsNot(t *testing.T) {
	r := newRig(t, quickProbes)
	a, b, c := r.three()
	b.Leave()
	require.NoError(t, b.Close())
	require.NoError(t, c.Close())
	r.agree(a)
	require.Eventually(t, func() bool { return slices.Equal(slices.Collect(maps.Keys(a.Lost())), []string{"c"}) }, patience, time.Millisecond)

	r.agree(a, r.start("c", seeds(a)))
	require.Empty(t, a.Lost())
}
