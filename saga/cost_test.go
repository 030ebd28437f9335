package saga_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// tally counts a store's calls by method. Each takes a moment, as on a database server.
type tally struct {
	mu    sync.Mutex
	calls map[string]int
}

func (c *tally) hook(_ context.Context, method string, call func() error) error {
	c.mu.Lock()
	c.calls[method]++
	c.mu.Unlock()
	time.Sleep(ms)
	return call()
}

func (c *tally) take() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer clear(c.calls)
	return maps.Clone(c.calls)
}

func TestIdleSubscriptionsAddNoCallsToAStartOrToCommands(t *testing.T) {
	t.Parallel()
	measure := func(t *testing.T, idle int) (start, work map[string]int) {
		counted := &tally{calls: map[string]int{}}
		bubble(t, func(c *troupe.Config) {
			c.Store.(*rig.Store).Intercept(counted.hook)
			c.Aggregates = append(c.Aggregates, alarms(alarm, nil))
			for i := range idle {
				c.Sagas = append(c.Sagas, saga.New("bank", fmt.Sprint("saga-", i), saga.On(rang, func(context.Context, *saga.Run, ring) error { return nil })))
				c.Projections = append(c.Projections, saga.NewProjection("bank", fmt.Sprint("rows-", i), saga.Project(rang, func(*saga.Rows[int], ring) error { return nil })))
			}
			c.Timeouts.Poll = 250 * ms
		}, func(_ *testing.T, f *fixture) {
			f.commit(f.IDs(200, func(string) bool { return true })...)
			pass(5 * time.Second)
			f.Nodes[0].Leave()
			counted.take()
			f.start(nil)
			pass(100 * ms)
			start = counted.take()
			for i := range 500 {
				f.commit(fmt.Sprint("c", i))
				pass(10 * ms)
			}
			work = counted.take()
		})
		return start, work
	}
	startOfFew, workOfFew := measure(t, 1)
	startOfMany, workOfMany := measure(t, 25)
	for _, method := range []string{"Get", "Cells", "Tails", "Swap", "Heads"} {
		assert.LessOrEqual(t, startOfMany[method], startOfFew[method]+16, "%s at the start", method)
		assert.LessOrEqual(t, workOfMany[method], workOfFew[method]+16, "%s under load", method)
	}
	assert.LessOrEqual(t, workOfMany["Swap"], 4*6, "a few for each second")
}

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestParkedAggregatesStayInTheStore(t *testing.T) {
	const count = 20_000
	var fixed atomic.Bool
	handled := make(chan struct{}, count+1)
	bubble(t, func(c *troupe.Config) {
		c.Logger = slog.New(slog.DiscardHandler)
		c.Sagas = []*saga.Saga{saga.New("bank", "watcher", saga.On(bank.Added, func(context.Context, *saga.Run, rig.Step) error {
			if !fixed.Load() {
				return saga.Unrecoverable(fmt.Errorf("%2000w", errBroken))
			}
			handled <- struct{}{}
			return nil
		}))}
	}, func(t *testing.T, f *fixture) {
		inParallel(count, func(i int) { f.commit(fmt.Sprint("c", i)) })
		pass(time.Second)
		f.Nodes[0].Leave()
		before := heapBytes()
		f.start(nil)
		pass(time.Second)
		assert.Less(t, heapBytes()-before, count*500, "a quarter of their reasons")

		f.commit("c7")
		pass(time.Second)
		require.Len(t, f.parked(), count)
		fixed.Store(true)
		pass(4 * time.Minute)
		assert.Empty(t, f.parked(), "the slow retries have paged through them")
		assert.Len(t, handled, count+1)
	})
}

func TestAProjectionOnAnotherNodeHearsOfACommitWithoutAPoll(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(c *troupe.Config) {
		projecting(totals("totals"))(c)
		c.Sagas, c.Timeouts.Poll, c.Subscriptions.SaveInterval = nil, time.Hour, time.Hour
	}).grow(2)
	for range 3 { // the first may be read as the projection starts
		for _, n := range f.Nodes {
			own := f.IDs(1, func(id string) bool { return f.Order(id, f.Nodes...)[0] == n })[0]
			n.Must(bank.Add.To(own, rig.Step{By: 1}).WaitFor(domain.Handled("bank", "totals")))
		}
	}
}

// meter adds up how much is read from a store and written to it.
type meter struct {
	store.Store
	mu sync.Mutex
	// loaded and written are in bytes, and keys counts the cells that are asked for.
	loaded, written, keys amount
}

// amount is a total over all calls, and the most in one.
type amount struct{ total, most int }

func (m *meter) add(to *amount, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	to.total, to.most = to.total+n, max(to.most, n)
}

func (m *meter) install(c *troupe.Config) {
	m.Store, c.Store, c.Sagas, c.Logger = c.Store, m, nil, slog.New(slog.DiscardHandler)
}

func (m *meter) Load(ctx context.Context, queries []store.Query) ([]store.History, error) {
	histories, err := m.Store.Load(ctx, queries)
	bytes := 0
	for _, history := range histories {
		for i := range history.Records {
			bytes += history.Records[i].Size()
		}
	}
	m.add(&m.loaded, bytes)
	return histories, err
}

func (m *meter) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	m.add(&m.keys, len(keys))
	return m.Store.Get(ctx, keys)
}

func (m *meter) Swap(ctx context.Context, swaps []store.Swap) ([]error, error) {
	bytes := 0
	for _, swap := range swaps {
		for _, cell := range swap.Cells {
			bytes += len(cell.Value)
		}
	}
	m.add(&m.written, bytes)
	return m.Store.Swap(ctx, swaps)
}

func TestABacklogOfTimersLoadsLittleOfTheLog(t *testing.T) {
	t.Parallel()
	const timers = 3000
	for name, c := range map[string]struct{ commits, padding, total, most int }{
		"set by one commit":    {1, 0, 4 << 20, 1 << 20},
		"set by large commits": {timers, 20 << 10, 80 << 20, 4 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := &meter{}
			padded := ring{Label: strings.Repeat("x", c.padding)}
			bubble(t, func(config *troupe.Config) {
				m.install(config)
				config.Aggregates = append(config.Aggregates, domain.NewAggregate(clock,
					domain.Handle(setAlarm, func(_ int, s alarmSetting) (domain.Events, error) {
						events := rang.Of(padded)
						for i := range s.Count {
							events = append(events, alarm.For(fmt.Sprint(s.Key, "-", i)).SetAt(s.At, ring{})...)
						}
						return events, nil
					}),
					domain.OnTimer(alarm, func(int, ring) (domain.Events, error) { return nil, nil }),
					domain.Apply(rang, func(*int, ring) {})))
			}, func(t *testing.T, f *fixture) {
				for i := range c.commits {
					f.Nodes[0].Must(setAlarm.To("c", alarmSetting{At: time.Now().Add(time.Minute), Key: fmt.Sprint(i), Count: timers / c.commits}))
				}
				pass(2 * time.Minute)
				assert.Equal(t, c.commits+timers, f.Stored(f.Store))
			})
			assert.Less(t, m.loaded.total, c.total)
			assert.Less(t, m.loaded.most, c.most)
		})
	}
}

func TestLargeTimersAreSavedInSmallWrites(t *testing.T) {
	t.Parallel()
	const timers = 1000
	m, large := &meter{}, ring{Label: strings.Repeat("x", 100<<10)}
	var fired atomic.Int64
	bubble(t, func(c *troupe.Config) {
		m.install(c)
		withAlarms(func(ring) error { fired.Add(1); return errMuted })(c)
	}, func(_ *testing.T, f *fixture) {
		inParallel(timers, func(i int) {
			f.Nodes[0].Must(setAlarm.To(fmt.Sprint(i), alarmSetting{At: time.Now().Add(time.Minute), Count: 1, Ring: large}))
		})
		pass(2 * time.Minute)
	})
	assert.EqualValues(t, timers, fired.Load())
	assert.Less(t, m.written.most, 32<<20)
}

func TestParkingManyAggregatesOfAProjectionLooksUpFewCursors(t *testing.T) {
	t.Parallel()
	const sound, failing = 8000, 3000
	m := &meter{}
	p := totalsThen("totals", func(_ *saga.Rows[int64], step rig.Step) error {
		if step.Text != "" {
			return saga.Unrecoverable(errBroken)
		}
		return nil
	})
	bubble(t, m.install, func(t *testing.T, f *fixture) {
		inParallel(sound, func(i int) { f.commit(fmt.Sprint("c", i%100)) }) // which makes the batches large
		inParallel(failing, func(i int) { f.Nodes[0].Must(bank.Add.To(fmt.Sprint(i), rig.Step{By: 1, Text: "fails"})) })
		f.Nodes[0].Leave()
		n := f.start(projecting(p))
		pass(time.Second)
		assert.Len(t, f.parked(), failing)
		assert.EqualValues(t, sound, rowOf(t, n, p, "*"))
	})
	assert.Less(t, m.keys.total, 20*failing)
}
