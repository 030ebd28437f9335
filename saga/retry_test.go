package saga_test

import (
	"context"
	"net/http"
	"runtime"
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

const ms = time.Millisecond

func TestAHandlerThatFailsFourTimesIsNotParked(t *testing.T) {
	t.Parallel()
	f := cluster(t, func(c *troupe.Config) { c.Subscriptions.Pause = 0 })
	var tries atomic.Int64
	f.handle(func(ctx context.Context, _ *saga.Run, _ rig.Step) error {
		switch tries.Add(1) {
		case 1:
			return errBroken
		case 2:
			panic(errBroken)
		case 3:
			ctx, cancel := context.WithTimeout(ctx, 0)
			defer cancel()
			return ctx.Err()
		case 4:
			runtime.Goexit()
		}
		return nil
	})
	f.commit("c", "c")
	f.awaitHandled("c", 2)
	for i, least := range []time.Duration{100 * ms, 200 * ms, 400 * ms, 800 * ms} {
		assert.GreaterOrEqual(t, f.pauses()[i], least)
	}
	assert.Len(t, f.attemptsAt("c"), 6)
	assert.Equal(t, []int64{1, 2}, f.handled("c"))
	assert.Empty(t, f.Logs("parked an aggregate"))
}

func TestPausesDoubleUpToFiveSeconds(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) { c.Subscriptions.Attempts = 9 }, func(t *testing.T, f *fixture) {
		f.failOn("c", 1, errBroken)
		f.commit("c")
		pass(time.Minute)
		assert.Equal(t, []time.Duration{100 * ms, 200 * ms, 400 * ms, 800 * ms, 1600 * ms, 3200 * ms, 5000 * ms, 5000 * ms}, f.pauses())
	})
}

func (f *fixture) callOnEach(request domain.Request) {
	f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
		_, err := run.Call(ctx, request)
		return err
	})
}

func TestABusyTargetDrawsOnABudgetOfItsOwn(t *testing.T) {
	t.Parallel()
	target := rig.New(t).Service("warehouse", 3, func(c *troupe.Config) { c.Limits.CommandsPerAggregate = 1 })
	f := cluster(t, func(c *troupe.Config) {
		c.Peers = map[string][]string{"warehouse": target.InternalURLs()}
		c.Subscriptions.Attempts, c.Subscriptions.OverloadAttempts, c.Subscriptions.ProbeInterval = 1, 3, time.Hour
	}, saga.Calls(warehouse.Add))
	target.Hold("stuck")
	target.Nodes[0].Must(warehouse.Add.To("full", rig.Step{By: 1, Tag: "stuck"}).WaitFor(domain.Accepted()))
	target.AwaitDecision("stuck")

	f.callOnEach(call(warehouse.Add, "full", 1))
	f.commit("c")
	assert.Equal(t, domain.ErrBusy.Error(), f.awaitParked(1).Code)
	require.Len(t, f.pauses(), 2)
	for _, pause := range f.pauses() {
		assert.GreaterOrEqual(t, pause, time.Second, "as Retry-After says")
	}
}

func TestOverloadGetsTwentyAttemptsWithJitter(t *testing.T) {
	t.Parallel()
	bubble(t, func(c *troupe.Config) { c.Subscriptions.ProbeInterval = time.Hour }, func(t *testing.T, f *fixture) {
		loads := 0
		f.Nodes[0].Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Load" {
				if loads++; loads == 2 { // the target's
					<-t.Context().Done()
				}
			}
			return call()
		})
		f.callOnEach(call(bank.Add, "target", 1))
		f.commit("c")
		pass(400 * time.Second)

		assert.Equal(t, domain.ErrWaitTimeout.Error(), f.awaitParked(1).Code)
		pauses := f.pauses()
		require.Len(t, pauses, 19)
		for i, pause := range pauses {
			full := min(100*ms<<i, 10*time.Second)
			pause -= 10 * time.Second // the call's own wait
			assert.GreaterOrEqual(t, pause, max(full/2, time.Second))
			assert.LessOrEqual(t, pause, max(full, time.Second))
		}
		assert.NotEqual(t, pauses[17], pauses[18])
	})
}

// outside is the way to a service that comes and goes. It notes how it is used.
type outside struct {
	mu                  sync.Mutex
	urls                []string
	probing, mostProbes int
	probes              int
	changed             func(func())
}

func (*outside) Reaches(string) bool { return true }
func (*outside) Unreachable(string)  {}

func (o *outside) Resolve(context.Context, string) ([]string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.urls, nil
}

func (o *outside) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == "/readyz" {
		o.count(1)
		defer o.count(-1)
	}
	r = r.Clone(r.Context())
	r.Close = true
	return new(http.Transport).RoundTrip(r)
}

func (o *outside) count(change int) {
	defer o.changed(nil)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.probing += change
	o.probes, o.mostProbes = o.probes+max(change, 0), max(o.mostProbes, o.probing)
}

func TestWhatWasParkedInAnOutageResumesWhenTheContextReturns(t *testing.T) {
	t.Parallel()
	target := rig.New(t).Service("warehouse", 0, nil)
	way := &outside{urls: []string{"http://127.0.0.1:1"}, changed: target.Change}
	f := cluster(t, func(c *troupe.Config) { c.Resolver, c.HTTPClient = way, &http.Client{Transport: way} }, saga.Calls(warehouse.Add))
	var running, most atomic.Int64
	f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
		defer running.Add(-1)
		most.Store(max(most.Load(), running.Add(1)))
		_, err := run.Call(ctx, call(warehouse.Add, "stock", 1))
		return err
	})
	ids := f.IDs(40, func(id string) bool { return f.Partition(id) == 0 })
	f.commit(append(ids, ids...)...)
	f.Await("all to be parked", func() bool { return len(f.parked()) == len(ids) })
	target.Await("some probes", func() bool {
		way.mu.Lock()
		defer way.mu.Unlock()
		return way.probes > 5
	})
	for _, p := range f.parked() {
		assert.Equal(t, domain.Parked{Code: domain.ErrPeerUnavailable.Error(), Awaits: "warehouse"}, domain.Parked{Code: p.Code, Awaits: p.Awaits, Retries: p.Retries})
		assert.Len(t, f.attemptsAt(p.Ref.ID), 5)
	}

	most.Store(0)
	target.Start(nil)
	way.mu.Lock()
	way.urls = target.InternalURLs()
	way.mu.Unlock()
	f.awaitNoneParked() // long before a slow retry is due
	for _, id := range ids {
		f.awaitHandled(id, 2)
	}
	assert.Len(t, target.Log("stock"), 2*len(ids))
	assert.LessOrEqual(t, most.Load(), int64(4))
	way.mu.Lock()
	defer way.mu.Unlock()
	assert.Equal(t, 1, way.mostProbes)
}

// flaky answers probes while it is up, and fails every call.
type flaky struct{ up atomic.Bool }

func (f *flaky) RoundTrip(r *http.Request) (*http.Response, error) {
	status := http.StatusServiceUnavailable
	if f.up.Load() && r.URL.Path == "/readyz" {
		status = http.StatusOK
	}
	return &http.Response{StatusCode: status, Body: http.NoBody}, nil
}

func TestAContextThatOnlySeemsWellIsTriedEverMoreRarely(t *testing.T) {
	t.Parallel()
	peer := &flaky{}
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.Nodes[0].Leave()
		f.rules = []saga.Rule{saga.Calls(warehouse.Add)}
		f.start(func(c *troupe.Config) {
			c.Peers, c.HTTPClient = map[string][]string{"warehouse": {"http://warehouse.invalid"}}, &http.Client{Transport: peer}
			c.Subscriptions.Attempts = 1
		})
		f.callOnEach(call(warehouse.Add, "stock", 1))
		f.commit("c")
		pass(100 * time.Second)
		require.Len(t, f.attemptsAt("c"), 1)

		peer.up.Store(true)
		pass(time.Second)
		require.Len(t, f.attemptsAt("c"), 2)
		pass(62 * time.Second)
		assert.Equal(t, []time.Duration{2000 * ms, 4000 * ms, 8000 * ms, 16000 * ms, 32000 * ms}, f.pauses()[1:])
		assert.Zero(t, f.awaitParked(1).Retries)
	})
}
