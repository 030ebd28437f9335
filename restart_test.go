package troupe_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

// Every timeout and interval is an hour, so a step that waited for one would never end.
func TestRollingRestartWaitsForNoTimerAndNoCommandWaitsForIt(t *testing.T) {
	t.Parallel()
	const h = time.Hour
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) {
		rig.WithIdleSaga(config)
		config.Timeouts = troupe.Timeouts{Forward: h, Grace: h, Connect: h, Silence: h, Drain: h, Probe: h, Poll: h}
		config.Subscriptions = saga.Policy{Pause: h, ProbeInterval: h, SaveInterval: h, StopTimeout: h}
	})
	ids, sent := s.RankedFor(s.Store.Info().Partitions), 0
	serveAllPartitions := func(entries ...*rig.Node) {
		for _, entry := range entries {
			for _, id := range ids {
				entry.Must(s.Add.To(id, rig.Step{By: 1}))
			}
			sent++
		}
	}
	for range 3 {
		old, others := s.Live()[0], s.Live()[1:]
		// This gives the node progress to save, and its stop stalls there.
		old.Must(s.Add.To(s.RankedFor(1, old)[0], rig.Step{Text: "unsaved"}).WaitFor(domain.Handled("bank", "audit")))
		stalled, saving := context.WithCancel(t.Context())
		held, release := context.WithCancel(t.Context())
		old.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Swap" {
				saving()
				<-held.Done()
			}
			return call()
		})
		stopped := stopInBackground(old)
		rig.Receive(t, stalled.Done(), "the save")
		serveAllPartitions(others...)
		require.Empty(t, stopped)

		release()
		serveAllPartitions(others...)
		require.NoError(t, rig.Receive(t, stopped, "the stop"))
		old.Leave()
		s.AwaitAgreement()
		s.Start(nil)
		serveAllPartitions(s.Live()...)
		s.AwaitAgreement()
	}
	for _, id := range ids {
		assert.EqualValues(t, sent, s.Live()[0].Total(id))
	}
}

func TestAnAggregateWhoseHandlersAllPanicIsParkedOnEachNodeThatRecoversIt(t *testing.T) {
	t.Parallel()
	type (
		none struct{}
		bomb struct{ Live bool }
	)
	kind := domain.Kind{Context: "bank", Name: "bomb"}
	arm, armed := domain.NewCommand[bomb](kind, "arm", domain.MayCreate), domain.NewEvent[bomb](kind, "armed")
	fuse := domain.NewTimer[none](kind, "fuse")
	var mu sync.Mutex
	var panics, passes map[string]int // by the kind of handler
	handle := func(handler string, live bool) error {
		mu.Lock()
		defer mu.Unlock()
		if live {
			panics[handler]++
			panic("bang")
		}
		passes[handler]++
		return nil
	}
	bombs := domain.NewAggregate(kind,
		domain.Handle(arm, func(_, c bomb) (domain.Events, error) { return armed.Of(c).And(fuse.Set(time.Second, none{})), nil }),
		domain.OnTimer(fuse, func(b bomb, _ none) (domain.Events, error) { return nil, handle("timer", b.Live) }),
		domain.Apply(armed, func(b *bomb, e bomb) { *b = e }))

	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 0, func(config *troupe.Config) {
			rig.Portless(config)
			config.Aggregates, config.Timeouts.Poll = append(config.Aggregates, bombs), time.Minute
			config.Sagas = []*saga.Saga{saga.New("bank", "watcher",
				saga.On(armed, func(_ context.Context, _ *saga.Run, e bomb) error { return handle("saga", e.Live) }))}
			config.Projections = []saga.AnyProjection{saga.NewProjection("bank", "list",
				saga.Project(armed, func(_ *saga.Rows[int], e bomb) error { return handle("projection", e.Live) }))}
		})
		for life, dud := range []string{"a", "b", "c"} {
			panics, passes = map[string]int{}, map[string]int{}
			n := s.Start(nil)
			if life == 0 {
				n.Must(arm.To("bomb", bomb{Live: true}))
			}
			n.Must(arm.To(dud, bomb{}).WaitFor(domain.Handled("bank", "list")))
			time.Sleep(40 * time.Minute) // each life has a slow retry
			synctest.Wait()

			parked, err := n.Parked(t.Context())
			require.NoError(t, err)
			require.Len(t, parked, 3)
			for _, p := range parked {
				assert.Equal(t, kind.Ref("bomb"), p.Ref)
			}
			n.Crash()
			assert.Len(t, panics, 3, "in life %d", life)
			assert.Len(t, passes, 3, "in life %d", life)
		}
	})
}
