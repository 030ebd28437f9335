package level

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyALastingRiseIsGrowth(t *testing.T) {
	const seconds = 1200
	during := func(from, until, by int64) func(int64) int64 {
		return func(s int64) int64 {
			if s >= from && s < until {
				return by
			}
			return 0
		}
	}
	for name, c := range map[string]struct {
		gauge Gauge
		extra func(second int64) int64
		want  string
	}{
		"a cache that fills early":    {Heap, func(s int64) int64 { return 100 * min(s, 300) }, ""},
		"a sawtooth":                  {Heap, func(s int64) int64 { return s % 60 * 1000 }, ""},
		"a pile-up at the end":        {Goroutines, during(1000, 1200, 5000), ""},
		"an outage early on":          {Files, during(400, 460, -40), ""},
		"a KiB a second":              {Heap, func(s int64) int64 { return s }, "grew from 425 to 1025 KiB of live heap"},
		"a leak under a sawtooth":     {Heap, func(s int64) int64 { return s + s%60*1000 }, "KiB of live heap"},
		"a step that stays":           {Goroutines, during(700, 1200, 11), "grew from 50 to 61 goroutines"},
		"a file for every 100 s":      {Files, func(s int64) int64 { return s / 100 }, "grew from 53 to 59 open files"},
		"a rise within the allowance": {Files, during(700, 1200, 5), ""},
	} {
		readings := slices.Repeat([]Reading{{50, 50, 50}}, seconds)
		for s := range readings {
			readings[s][c.gauge] += c.extra(int64(s))
		}
		if err := Measure(readings).Judge(Floors{}); c.want == "" {
			require.NoError(t, err, name)
		} else {
			require.ErrorContains(t, err, c.want, name)
		}
	}
}

func TestAYoungProcessMayGrowAsLargeAsAnOldOneWas(t *testing.T) {
	old := Floors{Heap: {0, 7000, 7000, 9000}}
	require.NoError(t, Floors{Heap: {0, 6000, 0, 7500}}.Judge(old))
	require.EqualError(t, Floors{Heap: {0, 6000, 0, 7600}}.Judge(old), "grew from 7000 to 7600 KiB of live heap")
}
