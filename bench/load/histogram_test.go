package load

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestQuantilesAreRightToOnePercent(t *testing.T) {
	var h Histogram
	for i := range 10_000 {
		h.Add(i, time.Duration(i)*time.Microsecond)
	}
	h.Add(0, 24*time.Hour)
	require.EqualValues(t, 10_001, h.Count())
	require.InEpsilon(t, 5*time.Millisecond, h.Quantile(0.5), 0.01)
	require.InEpsilon(t, 9900*time.Microsecond, h.Quantile(0.99), 0.01)
}
