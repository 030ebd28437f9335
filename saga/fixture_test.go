package saga_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const watcher = "bank/watcher"

var (
	bank      = rig.NewCounter("bank")
	warehouse = rig.NewCounter("warehouse")
	errBroken = errors.New("the handler is broken")
)

type handler = func(ctx context.Context, run *saga.Run, step rig.Step) error

// fixture is a service with the saga "watcher", which notes each attempt and
// then does what the test says. It ignores steps tagged "call", so that it can
// call its own aggregate.
type fixture struct {
	*rig.Service
	configure func(*troupe.Config)
	rules     []saga.Rule

	mu       sync.Mutex
	handler  handler
	attempts []attempt
}

type attempt struct {
	node, id, runID string
	version         int64
	at              time.Time
	done            bool // it returned nil
}

func newFixture(t *testing.T, configure func(*troupe.Config), rules ...saga.Rule) *fixture {
	t.Helper()
	return &fixture{Service: rig.New(t).Service("bank", 0, nil), configure: configure, rules: rules}
}

// cluster runs three real nodes, with short pauses.
func cluster(t *testing.T, configure func(*troupe.Config), rules ...saga.Rule) *fixture {
	t.Helper()
	f := newFixture(t, func(c *troupe.Config) {
		c.Subscriptions = saga.Policy{Pause: time.Millisecond, SaveInterval: 10 * time.Millisecond, ProbeInterval: 10 * time.Millisecond}
		if configure != nil {
			configure(c)
		}
	}, rules...)
	return f.grow(3)
}

// bubble runs a test on one node with the default policy, in fake time.
func bubble(t *testing.T, configure func(*troupe.Config), test func(t *testing.T, f *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		t.Helper()
		f := newFixture(t, func(c *troupe.Config) {
			rig.Portless(c)
			c.Timeouts.Poll = time.Minute
			if configure != nil {
				configure(c)
			}
		})
		test(t, f.grow(1))
	})
}

// onLossy is [bubble] on a store that can lose its latest writes, with the default polls.
func onLossy(t *testing.T, configure func(*troupe.Config), test func(*testing.T, *fixture, *lossy.Store)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		t.Helper()
		database := lossy.New(store.DefaultPartitions)
		f := newFixture(t, func(c *troupe.Config) { rig.Portless(c); configure(c) })
		f.Store = database
		test(t, f.grow(1), database)
	})
}

// pass lets fake time pass, and all that it sets off happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (f *fixture) grow(nodes int) *fixture {
	for range nodes {
		f.start(nil)
	}
	f.AwaitAgreement()
	return f
}

func (f *fixture) start(configure func(*troupe.Config)) *rig.Node {
	node := fmt.Sprint("bank-", len(f.Nodes))
	watch := saga.On(bank.Added, func(ctx context.Context, run *saga.Run, step rig.Step) error { return f.watch(ctx, node, run, step) })
	return f.Start(func(c *troupe.Config) {
		c.Sagas = []*saga.Saga{saga.New("bank", "watcher", append([]saga.Rule{watch, saga.Calls(bank.Add, bank.Bump)}, f.rules...)...)}
		for _, change := range []func(*troupe.Config){f.configure, configure} {
			if change != nil {
				change(c)
			}
		}
	})
}

func (f *fixture) watch(ctx context.Context, node string, run *saga.Run, step rig.Step) (err error) {
	if step.Tag == "call" {
		return nil
	}
	f.mu.Lock()
	index, handle := len(f.attempts), f.handler
	f.attempts = append(f.attempts, attempt{node, run.Source.ID, run.ID, run.Version, time.Now(), false})
	f.mu.Unlock()
	f.Change(nil)
	if handle != nil {
		err = handle(ctx, run, step)
	}
	f.mu.Lock()
	f.attempts[index].done = err == nil
	f.mu.Unlock()
	f.Change(nil)
	return err
}

func (f *fixture) handle(h handler) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handler = h
}

// failOn makes the handler fail for one aggregate, from a version on.
func (f *fixture) failOn(id string, version int64, err error) {
	f.handle(func(_ context.Context, run *saga.Run, _ rig.Step) error {
		if run.Source.ID == id && run.Version >= version {
			return err
		}
		return nil
	})
}

// commit adds one to each of the counters, in order.
func (f *fixture) commit(ids ...string) {
	f.T.Helper()
	for _, id := range ids {
		f.Live()[0].Must(bank.Add.To(id, rig.Step{By: 1}))
	}
}

func (f *fixture) attemptsAt(id string) []attempt {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.attempts), func(a attempt) bool { return a.id != id })
}

// handled lists the versions of an aggregate as the handler succeeded with them.
func (f *fixture) handled(id string) (versions []int64) {
	for _, a := range f.attemptsAt(id) {
		if a.done {
			versions = append(versions, a.version)
		}
	}
	return versions
}

func (f *fixture) awaitHandled(id string, version int64) {
	f.T.Helper()
	f.Await(fmt.Sprint(id, "@", version, " to be handled"), func() bool { return slices.Contains(f.handled(id), version) })
}

// pauses lists the times between the attempts at the counter "c".
func (f *fixture) pauses() (pauses []time.Duration) {
	attempts := f.attemptsAt("c")
	for i := 1; i < len(attempts); i++ {
		pauses = append(pauses, attempts[i].at.Sub(attempts[i-1].at))
	}
	return pauses
}

func (f *fixture) parked() []domain.Parked {
	f.T.Helper()
	parked, err := f.Live()[0].Parked(f.T.Context())
	require.NoError(f.T, err)
	return parked
}

// awaitParked returns the one parked aggregate, once it rests at a version.
func (f *fixture) awaitParked(version int64) (parked domain.Parked) {
	f.T.Helper()
	f.Await(fmt.Sprint("an aggregate parked at ", version), func() bool {
		all := f.parked()
		if len(all) == 1 {
			parked = all[0]
		}
		return len(all) == 1 && parked.Version == version && !parked.Resuming
	})
	return parked
}

func (f *fixture) awaitNoneParked() {
	f.T.Helper()
	f.Await("nothing to be parked", func() bool { return len(f.parked()) == 0 })
}

// checkpoint reads the watcher's stored checkpoint in the partition of an aggregate.
func (f *fixture) checkpoint(id string) uint64 {
	f.T.Helper()
	standings, err := progress.ReadStandings(f.T.Context(), f.Store, []progress.Name{{Base: watcher}})
	require.NoError(f.T, err)
	return standings[0].Lanes[f.Partition(id)].Head.Position
}

// isPassed reports whether the watcher's stored progress has all of an aggregate's records as handled or parked.
func (f *fixture) isPassed(id string) bool {
	f.T.Helper()
	log := f.Log(id)
	passed, _, err := progress.Passed(f.T.Context(), f.Store, progress.Name{Base: watcher}, bank.Kind.Ref(id), log[len(log)-1].Head.Position)
	require.NoError(f.T, err)
	return passed
}

// awaitCheckpoint returns once it has.
func (f *fixture) awaitCheckpoint(id string) {
	f.T.Helper()
	f.Await("the checkpoint to pass "+id, func() bool { return f.isPassed(id) })
}

// cells counts those with a prefix, up to one.
func (f *fixture) cells(prefix string) int {
	f.T.Helper()
	listed, err := f.Store.Cells(context.Background(), []store.Range{{Prefix: prefix, Limit: 1}})
	require.NoError(f.T, err)
	return len(listed[0])
}

// neighbours returns two ids in one partition.
func (f *fixture) neighbours() (a, b string) {
	ids := f.IDs(2, func(id string) bool { return f.Partition(id) == 0 })
	return ids[0], ids[1]
}

// call is a request that the watcher does not react to.
func call(command domain.Command[rig.Step], id string, by int64) domain.Request {
	return command.To(id, rig.Step{By: by, Tag: "call"})
}
