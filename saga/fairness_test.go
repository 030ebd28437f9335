package saga_test

import (
	"context"
	"fmt"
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
)

// tenants is a saga whose handler hangs for the tenant "busy" until it is released.
type tenants struct {
	released chan struct{}

	mu            sync.Mutex
	running, most int
	handled       map[string]int // by tenant
}

func (s *tenants) declare(c *troupe.Config, rules ...saga.Rule) {
	c.Sagas = []*saga.Saga{saga.New("bank", "tenants", append(rules, saga.On(bank.Added, func(ctx context.Context, run *saga.Run, _ rig.Step) error {
		s.count(func() { s.running++; s.most = max(s.most, s.running) })
		defer s.count(func() { s.running-- })
		if run.Source.Tenant == "busy" {
			select {
			case <-s.released:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		s.count(func() { s.handled[run.Source.Tenant]++ })
		return nil
	}))...)}
}

func (s *tenants) count(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func TestATenantsBacklogHoldsUpNoOtherAndARestartRepeatsNothing(t *testing.T) {
	t.Parallel()
	const busy, quiet = 6000, 200
	for name, c := range map[string]struct{ aggregates, inFlight, mostAtOnce int }{
		"of a few aggregates":        {3, 16, 3 + quiet},
		"of more than fit in memory": {busy, 16, 1024},
		"that could flood the node":  {busy, 0, 1024},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &tenants{handled: map[string]int{}}
			bubble(t, func(config *troupe.Config) { s.declare(config, saga.WithPolicy(saga.Policy{InFlight: c.inFlight})) }, func(t *testing.T, f *fixture) {
				s.released = make(chan struct{})
				send := func(tenant string, commits, aggregates int) {
					inParallel(commits, func(i int) {
						f.Live()[0].Must(bank.Add.To(fmt.Sprint(i%aggregates), rig.Step{By: 1}).ForTenant(tenant))
					})
					pass(time.Second)
				}
				send("busy", busy, c.aggregates)
				assert.Equal(t, min(c.aggregates, 960), s.most)
				send("quiet", quiet, quiet)
				assert.Equal(t, map[string]int{"quiet": quiet}, s.handled)

				f.Nodes[0].Leave()
				f.start(nil)
				send("quiet", quiet, quiet)
				assert.Equal(t, map[string]int{"quiet": 2 * quiet}, s.handled, "also behind the stored cursors")

				close(s.released)
				pass(time.Minute)
				assert.Equal(t, map[string]int{"busy": busy, "quiet": 2 * quiet}, s.handled)
				assert.LessOrEqual(t, s.most, c.mostAtOnce)
				assert.Zero(t, f.cells("backlog/"))
			})
		})
	}
}

func TestATenantsOverdueTimersHoldUpNoOthers(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) {
		c.Subscriptions.Pause, c.Subscriptions.InFlight = time.Hour, 8
		withAlarms(func(r ring) error {
			if r.Label == "busy" {
				return errBroken
			}
			return nil
		})(c)
	}, func(t *testing.T, f *fixture) {
		n, due := f.Nodes[0], time.Now().Add(time.Minute)
		inParallel(1000, func(i int) {
			n.Must(setAlarm.To(fmt.Sprint(i), alarmSetting{At: due, Count: 5, Ring: ring{Label: "busy"}}).ForTenant("busy"))
		})
		n.Must(setAlarm.To("quiet", alarmSetting{At: due.Add(ms), Count: 1, Ring: ring{Label: "quiet"}}))
		pass(time.Minute + 2*time.Second)
		assert.Equal(t, map[string]int{"quiet": 1}, f.rings("quiet"))
	})
}

func TestARollingRestartRepeatsNothingThatFinished(t *testing.T) {
	t.Parallel()
	f := cluster(t, func(c *troupe.Config) { c.Subscriptions.SaveInterval = time.Hour })
	ids := f.IDs(60, func(string) bool { return true })
	round := func(version int64) {
		f.commit(ids...)
		for _, id := range ids {
			f.awaitHandled(id, version)
		}
	}
	round(1)
	f.Nodes[0].Leave()
	f.AwaitAgreement()
	round(2)
	f.grow(1)
	round(3)
	for _, id := range ids {
		assert.Equal(t, []int64{1, 2, 3}, f.handled(id))
	}
}

func TestASagaHasItsOwnAttemptsTimeoutAndConcurrency(t *testing.T) {
	t.Parallel()
	var running, most, attempts atomic.Int64
	own := saga.New("bank", "own", saga.WithPolicy(saga.Policy{Attempts: 2, Timeout: time.Second, Concurrency: 3}),
		saga.On(bank.Added, func(ctx context.Context, _ *saga.Run, _ rig.Step) error {
			defer running.Add(-1)
			attempts.Add(1)
			if now := running.Add(1); now > most.Load() {
				most.Store(now)
			}
			<-ctx.Done()
			return ctx.Err()
		}))
	bubble(t, func(c *troupe.Config) { c.Sagas = append(c.Sagas, own) }, func(t *testing.T, f *fixture) {
		for _, id := range f.IDs(9, func(string) bool { return true }) {
			f.commit(id)
			pass(ms)
		}
		pass(7 * time.Second)
		require.Len(t, f.parked(), 9)
		assert.Equal(t, "bank/own", f.parked()[0].Subscription)
		assert.Contains(t, f.parked()[0].Reason, "did not end within its timeout of 1s")
		assert.Equal(t, []int64{18, 3}, []int64{attempts.Load(), most.Load()})
	})
}

func TestAProjectionHasItsOwnAttemptsAndTimeout(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int64
	p := totalsThen("totals", func(rows *saga.Rows[int64], _ rig.Step) error {
		if rows.Source.ID == "slow" {
			time.Sleep(2 * time.Second)
		}
		attempts.Add(1)
		return errBroken
	}).WithPolicy(saga.Policy{Attempts: 1, Timeout: time.Second})
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		f.commit("failing")
		pass(0)
		assert.Len(t, f.parked(), 1, "with no pause")
		f.commit("slow")
		pass(3 * time.Second)
		assert.Contains(t, f.parked()[1].Reason, "did not return within 1s")
	})
}

func TestATimeoutOfNanosecondsTakesNoNodeDown(t *testing.T) {
	t.Parallel()
	p := totals("totals").WithPolicy(saga.Policy{Timeout: 3})
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		f.commit("c")
		pass(time.Second)
		assert.EqualValues(t, 1, rowOf(t, f.Nodes[0], p, "c"))
	})
}

func TestAMistakenPolicyStopsTheStart(t *testing.T) {
	t.Parallel()
	_, err := troupe.Start(t.Context(), troupe.Config{
		Aggregates:  []domain.Definition{newerCounters},
		Sagas:       []*saga.Saga{saga.New("bank", "a", saga.WithPolicy(saga.Policy{Timeout: -1, SaveInterval: 1}))},
		Projections: []saga.AnyProjection{newerTotals.WithPolicy(saga.Policy{Concurrency: 2})},
	})
	for _, fault := range []string{"saga bank/a: its policy has a negative field", "which only the node's can", "bank/totals@1: its policy sets Concurrency"} {
		assert.ErrorContains(t, err, fault)
	}
}
