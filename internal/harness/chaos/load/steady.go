package load

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// persistence is how long a steady client repeats a command before it has failed for good.
const persistence = 30 * time.Second

// Steady sends commands to every partition at a fixed rate, however many are
// still open, and measures the gaps between their acknowledgements.
type Steady struct {
	cluster Cluster
	tasks   *async.Tasks
	ops     atomic.Uint64
	avoided atomic.Int64 // a node, or -1

	mu    sync.Mutex
	acked [store.DefaultPartitions]time.Time // when last; zero before the first
	open  map[bank.Op]int                    // the node of each command's latest attempt
	lap   Lap
}

// Lap is what was measured over some time.
type Lap struct {
	// Gap is the longest time between two acknowledged commands of one partition.
	Gap time.Duration
	// Commands were acknowledged, and Failed were not, for all their repeats.
	Commands, Failed int
}

// StartSteady starts sending a command to each partition once a period.
func StartSteady(cluster Cluster, period time.Duration) *Steady {
	s := &Steady{cluster: cluster, tasks: async.NewTasks(), open: map[bank.Op]int{}}
	s.avoided.Store(-1)
	var accounts [store.DefaultPartitions]string
	for i := 0; slices.Contains(accounts[:], ""); i++ {
		id := strconv.Itoa(i)
		if p := store.PartitionOf(bank.AccountKind.Ref(id), len(accounts)); accounts[p] == "" {
			accounts[p] = id
		}
	}
	s.tasks.Every(period, func(context.Context) {
		for p, account := range accounts {
			s.tasks.Go(func(ctx context.Context) { s.send(ctx, p, account) })
		}
	})
	return s
}

// send repeats one command under its request id, through one node after another.
func (s *Steady) send(ctx context.Context, p int, account string) {
	request := bank.Request{Change: bank.Change{Op: bank.Op(s.ops.Add(1)), By: 1}}
	var answer bank.Answer
	node, deadline := rand.IntN(s.cluster.Size()), time.Now().Add(persistence) //nolint:gosec // nothing is secret
	pauses := backoff.ExponentialBackOff{InitialInterval: 5 * time.Millisecond, MaxInterval: time.Second, Multiplier: 2}
	for {
		node = s.after(node)
		s.mu.Lock()
		s.open[request.Op] = node
		s.mu.Unlock()
		answer = s.cluster.Ask(node, account, request, message.DefaultWait)
		if class := answer.Class(); class == bank.Settled || class == bank.Unexpected || time.Now().After(deadline) || !async.Sleep(ctx, pauses.NextBackOff()) {
			break
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.open, request.Op); answer.Code != "" {
		s.lap.Failed++
		return
	}
	now := time.Now()
	if !s.acked[p].IsZero() {
		s.lap.Gap = max(s.lap.Gap, now.Sub(s.acked[p]))
	}
	s.acked[p] = now
	s.lap.Commands++
}

// after returns the next node that is up and not avoided, if there is one.
func (s *Steady) after(node int) int {
	for range s.cluster.Size() {
		if node = (node + 1) % s.cluster.Size(); s.cluster.Up(node) && int64(node) != s.avoided.Load() {
			break
		}
	}
	return node
}

// Avoid keeps the clients from a node until welcome is called.
func (s *Steady) Avoid(node int) (welcome func()) {
	s.avoided.Store(int64(node))
	return func() { s.avoided.Store(-1) }
}

// Lap returns what was measured since the last call. So that it misses no gap and
// no failure, it first waits until every partition has been served again, and
// every open command has ended, except those that an avoided node holds.
func (s *Steady) Lap(ctx context.Context) (Lap, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*persistence)
	defer cancel()
	for since, sent := time.Now(), bank.Op(s.ops.Load()); async.Sleep(ctx, 10*time.Millisecond); {
		if lap, ok := s.endLap(since, sent); ok {
			return lap, nil
		}
	}
	return Lap{}, fmt.Errorf("some partition is not served: %w", ctx.Err())
}

func (s *Steady) endLap(since time.Time, sent bank.Op) (lap Lap, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for op, node := range s.open {
		if op <= sent && int64(node) != s.avoided.Load() {
			return lap, false
		}
	}
	if slices.ContainsFunc(s.acked[:], since.After) {
		return lap, false
	}
	lap, s.lap = s.lap, Lap{}
	return lap, true
}

// Stop sends no more commands. Those that are open end with their nodes.
func (s *Steady) Stop() { s.tasks.Stop() }
