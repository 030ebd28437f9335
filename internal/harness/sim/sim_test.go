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
	seeds  = flag.Uint64("seeds", 150, "how many seeds to run")
	first  = flag.Uint64("seed", 1, "the first seed; with -seeds 1 its trace is printed")
	broken = flag.String("broken", "", "a mechanism to switch off in those seeds")
)

func play(seed uint64, broken string) (trace string, violation error) {
	w := Play(seed, broken)
	return w.Trace(), w.Violation()
}

func TestSeedsKeepTheInvariantsAndFinish(t *testing.T) {
	if *broken != "" {
		require.Contains(t, Mechanisms(), *broken)
	}
	var next, failed atomic.Uint64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < *seeds && failed.Load() < 10; i = next.Add(1) - 1 {
				trace, violation := play(*first+i, *broken)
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

// searchFrom holds the first seeds that find the rarer mechanisms, which spares the test below most of its search. A change to
// the simulation or to a core can give a seed another run. The search then takes longer, until the seeds that it logs are entered here.
var searchFrom = map[string]uint64{
	BrokenFence: 124, BrokenBases: 259, BrokenAudit: 538, BrokenHalt: 112, BrokenDue: 25, BrokenGoodbye: 172,
	BrokenDeclarations: 671, BrokenExecutable: 12, BrokenFeedTokens: 175, BrokenAtEnd: 101, BrokenReads: 30,
}

// searchLength is many times as many seeds as the rarest mechanism needs on average.
const searchLength = 5000

func TestABrokenMechanismIsFound(t *testing.T) {
	t.Parallel()
	for _, mechanism := range Mechanisms() {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			for i := range uint64(searchLength) {
				seed := max(searchFrom[mechanism], 1) + i
				if _, violation := play(seed, mechanism); violation != nil {
					t.Logf("seed %d finds %s: %s", seed, mechanism, firstLine(violation))
					require.NotContains(t, violation.Error(), "panic")
					_, violation = play(seed, "")
					require.NoError(t, violation, "the seed must pass with nothing broken")
					return
				}
			}
			t.Fatal("no seed finds it")
		})
	}
}
