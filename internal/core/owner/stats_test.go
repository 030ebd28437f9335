package owner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/message"
)

func TestLatencyFallsIntoTheBucketThatBoundsIt(t *testing.T) {
	for bucket := range LatencyBuckets - 1 {
		require.Equal(t, bucket, latencyBucket(LatencyBound(bucket)-1))
		require.Equal(t, bucket+1, latencyBucket(LatencyBound(bucket)+2))
	}
	require.Equal(t, 0, latencyBucket(-time.Second))
	require.Equal(t, LatencyBuckets-1, latencyBucket(time.Hour))
	require.Greater(t, LatencyBound(LatencyBuckets-1), message.MaxWait)
}
