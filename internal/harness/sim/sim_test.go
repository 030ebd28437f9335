package sim

import (
	"flag"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	seeds = flag.Uint64("seeds", 300, "how many seeds to run")
	first = flag.Uint64("seed", 1, "the first seed; with -seeds 1 its trace is printed")
)

func play(seed uint64, broken string) (trace string, violation error) {
	w := Play(seed, broken)
	return w.Trace(), w.Violation()
}

func TestSeedsKeepTheInvariantsAndFinish(t *testing.T) {
	var next, failed atomic.Uint64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < *seeds && failed.Load() < 10; i = next.Add(1) - 1 {
				trace, violation := play(*first+i, "")
				if *seeds == 1 {
					t.Log("\n" + trace)
				}
				if violation != nil {
					failed.Add(1)
					t.Errorf("seed %d: %v", *first+i, violation)
				}
			}
		})
	}
	workers.Wait()
}

func TestASeedReplaysExactly(t *testing.T) {
	t.Parallel()
	traces := map[string]bool{}
	count := max(*seeds/10, 2)
	for seed := range count {
		once, _ := play(*first+seed, "")
		again, _ := play(*first+seed, "")
		require.Equal(t, once, again, "seed %d", *first+seed)
		traces[once] = true
	}
	require.Len(t, traces, int(count))
}

func TestABrokenMechanismIsFound(t *testing.T) {
	t.Parallel()
	for _, mechanism := range Mechanisms() {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			for seed := uint64(1); seed <= 1000; seed++ {
				if _, violation := play(seed, mechanism); violation != nil {
					t.Logf("seed %d: %v", seed, violation)
					require.NotContains(t, violation.Error(), "panic")
					return
				}
			}
			t.Fatal("no seed finds it")
		})
	}
}
