package sim

import (
	"math/rand/v2"
	"time"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// Setup is what is fixed for a run.
type Setup struct {
	Seed              uint64
	Nodes, Partitions int
	Limits            Limits
	Timeouts          Timeouts
	StateCheck        aggregate.StateCheck
	// Policy and Sizes are those of the subscriptions.
	Policy spec.Policy
	Sizes  core.Sizes
	// Latency is the longest that a message between two machines takes. If Steady
	// is set, each takes just that, and a node's own work takes no time.
	Latency time.Duration
	Steady  bool
	// Broken names a mechanism to switch off, to see that the checks notice: see [Mechanisms].
	Broken string
	// releases has the edits that make each build after the first.
	releases [][]edit
}

// Limits are each node's bounds on the way of a command.
type Limits struct {
	// These bound the admitted commands.
	Commands, CommandsPerAggregate, CommandBytes int
	// These bound the forwards to one peer.
	Slots, Forwards, ForwardBytes int
	// CacheBytes is for all owners together, and the others for each.
	CacheBytes, PendingBytes, MaxReads, MaxTail int
	FilterBytes, SnapshotInterval               int
	// Page is how many records the store returns to a load at a time.
	Page int
	// Flushes is how many writes of the commit queue may be under way.
	Flushes int
	// OptimisticAfter is how many creates in a row must find nothing, before the next ones skip their load.
	OptimisticAfter int
}

// Timeouts are named as in troupe.Timeouts.
type Timeouts struct {
	Forward, Grace, Connect, Silence, Call, Drain time.Duration
	// Stuck is how long users' code may run before it is left behind.
	Stuck time.Duration
	// Verdict is how long gossip takes to drop a dead node, and so how long a stand-in's duty lasts.
	Verdict time.Duration
}

// DefaultSetup has a real node's settings.
func DefaultSetup() Setup {
	return Setup{
		Nodes: 1, Partitions: 1, Latency: time.Millisecond, Steady: true, Sizes: core.DefaultSizes(),
		Limits: Limits{
			Commands: 4096, CommandsPerAggregate: 1024, CommandBytes: 128 << 20, Slots: 512, Forwards: 1024, ForwardBytes: 128 << 20,
			CacheBytes: 128 << 20, PendingBytes: 2 << 20, MaxReads: 1024, MaxTail: 4096,
			FilterBytes: 16 << 20, SnapshotInterval: 100, Page: aggregate.PageSize, Flushes: 1, OptimisticAfter: 16,
		},
		Timeouts: Timeouts{
			Forward: 10 * time.Second, Grace: 2 * time.Second, Connect: 5 * time.Second, Silence: 2 * time.Second,
			Call: 10 * time.Second, Drain: 10 * time.Second, Stuck: 5 * time.Second, Verdict: 5 * time.Second,
		},
		Policy: spec.Policy{
			Attempts: 5, OverloadAttempts: 20, Pause: 100 * time.Millisecond, SlowRetry: 3 * time.Minute, SlowRetries: 10, Concurrency: 1024,
			ProbeInterval: time.Second, InFlight: 1024, SaveInterval: time.Second, StopTimeout: 10 * time.Second,
		},
	}
}

// drawSetup draws a seed's settings. They are often tiny, so that every buffer overflows in some run.
func drawSetup(seed uint64, broken string) Setup {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // it must replay
	oneOf := func(values ...int) int { return values[random.IntN(len(values))] }
	millis := func(values ...int) time.Duration { return time.Duration(oneOf(values...)) * time.Millisecond }
	s := DefaultSetup()
	s.Seed, s.Broken, s.Steady = seed, broken, false
	s.releases = drawReleases(rand.New(rand.NewPCG(seed, 2))) //nolint:gosec // it must replay
	s.Nodes, s.Partitions, s.Latency = oneOf(1, 2, 3, 3), oneOf(1, 2, 4), millis(1, 10, 40)
	s.Timeouts = Timeouts{
		Forward: millis(500, 10_000), Grace: millis(0, 200, 2000), Connect: millis(500, 5000), Silence: millis(300, 2000),
		Call: millis(1000, 10_000), Drain: millis(50, 10_000), Stuck: millis(100, 2000), Verdict: millis(200, 3000),
	}
	if oneOf(0, 0, 0, 1) == 1 {
		s.StateCheck = aggregate.CheckEachCommand
	}

	l := &s.Limits
	l.Flushes, l.SnapshotInterval, l.Page, l.FilterBytes = oneOf(1, 2, 5), oneOf(1, 3, 100), oneOf(1, 3, l.Page), oneOf(32, 64, l.FilterBytes)
	l.OptimisticAfter = oneOf(0, 1, 16)
	l.Slots, l.Forwards, l.ForwardBytes = 32, 64, 8<<10 // still ample, and cheap to fill at the end
	if oneOf(0, 1) == 1 {
		l.Slots, l.Forwards, l.ForwardBytes = oneOf(1, 2, 4), oneOf(2, 4, 64), oneOf(128, 8<<10)
	}
	if oneOf(0, 0, 1) == 1 {
		l.Commands, l.CommandsPerAggregate, l.CommandBytes = oneOf(3, 8, 64), oneOf(1, 2, 4), oneOf(128, 8<<10)
	}
	if oneOf(0, 1, 1) == 1 {
		l.CacheBytes, l.PendingBytes = oneOf(1, 2<<10, 4<<10, 1<<20), oneOf(0, 64, 1<<20)
		l.MaxReads, l.MaxTail = oneOf(1, 3, 64, 64), oneOf(1, 3, 64)
	}

	if displaces(seed) {
		s.Nodes, s.Partitions = max(s.Nodes, 2), 1
		l.Flushes, l.Commands, l.CommandsPerAggregate, l.CommandBytes, l.CacheBytes, l.PendingBytes = 5, 64, 8, 8<<10, 1<<20, 1<<20
	}

	policy := &s.Policy
	policy.Attempts, policy.OverloadAttempts, policy.SlowRetry = oneOf(1, 2, 5), 3, millis(2000, 30_000)
	policy.Concurrency, policy.InFlight = oneOf(2, 3, 1024), oneOf(2, 4, 1024)
	if oneOf(0, 1, 1) == 1 {
		s.Sizes = core.Sizes{
			Page: oneOf(1, 3, 16), Scan: oneOf(1, 2, 8), CacheBytes: oneOf(0, 1<<10, 1<<20), ParkedRefs: oneOf(0, 1, 16),
			Unsaved: oneOf(1, 4, 64), Queue: oneOf(2, 8, 64), FirstBatch: 1,
		}
	}
	return s
}
