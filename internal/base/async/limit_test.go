package async_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe/troupe/internal/base/async"
)

func TestLimitAdmitsExactlyWhatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		maxCount, maxBytes := rapid.IntRange(-1, 5).Draw(t, "count"), rapid.IntRange(0, 100).Draw(t, "bytes")
		limit := async.NewLimit(maxCount, int64(maxBytes))
		var (
			held    []int
			bytes   int
			drained <-chan struct{}
		)
		t.Repeat(map[string]func(*rapid.T){
			"acquire": func(t *rapid.T) {
				size := rapid.OneOf(rapid.IntRange(0, 60), rapid.Just(math.MaxInt)).Draw(t, "size")
				fits := drained == nil && len(held) < maxCount && size <= maxBytes-bytes
				require.Equal(t, fits, limit.Acquire(size))
				if fits {
					held, bytes = append(held, size), bytes+size
				}
			},
			"release": func(*rapid.T) {
				if len(held) > 0 {
					limit.Release(held[0])
					held, bytes = held[1:], bytes-held[0]
				}
			},
			"close": func(t *rapid.T) {
				if rapid.IntRange(0, 4).Draw(t, "chance") == 4 {
					drained = limit.Close()
				}
			},
			"": func(t *rapid.T) {
				require.Equal(t, drained != nil, limit.Closed())
				require.Equal(t, drained != nil && len(held) == 0, isClosed(drained))
			},
		})
	})
}
