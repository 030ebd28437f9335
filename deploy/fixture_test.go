package deploy_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a store on which builds come and go.
type fixture struct {
	*rig.Service
	t     *testing.T
	nodes []*node
	// Policy and Poll are for the nodes that start from now on.
	Policy saga.Policy
	Poll   time.Duration
}

// node is a running build.
type node struct {
	*rig.Node
	build
	*fixture
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, Policy: saga.Policy{Pause: time.Millisecond, SaveInterval: 10 * time.Millisecond, ProbeInterval: 10 * time.Millisecond}, Poll: 20 * time.Millisecond}
	f.Service = rig.New(t).Service("bank", 0, func(c *troupe.Config) { c.Subscriptions, c.Timeouts.Poll, c.Admin.Address = f.Policy, f.Poll, ":0" })
	return f
}

// add starts one more node.
func (f *fixture) add(b build) *node {
	f.t.Helper()
	return f.addWith(b, b.configure)
}

// addWith is add for a config that has more than the build says.
func (f *fixture) addWith(b build, configure func(*troupe.Config)) *node {
	f.t.Helper()
	n := &node{f.Start(configure), b, f}
	n.Store.Intercept(func(_ context.Context, _ string, call func() error) error {
		defer f.Change(nil) // a poll may be what a test waits for
		return call()
	})
	f.nodes = append(f.nodes, n)
	f.AwaitAgreement()
	return n
}

// replace stops the node that has run longest, and starts a build in its place.
func (f *fixture) replace(b build) *node {
	f.t.Helper()
	f.nodes[0].Leave()
	f.nodes = f.nodes[1:]
	return f.add(b)
}

// refusal returns why the store does not take a build.
func (f *fixture) refusal(b build) error {
	config := b.config()
	config.Store, config.Logger = f.Store, f.Logger("refused")
	started, err := troupe.Start(f.t.Context(), config)
	if err == nil {
		return started.Stop(f.t.Context())
	}
	return err
}

func (n *node) send(command, id, requestID string, p payment) (domain.Result, error) {
	return n.Send(n.t.Context(), n.command(command).To(id, p).WithRequestID(requestID))
}

func (n *node) must(command, id string, p payment) {
	n.t.Helper()
	n.Must(n.command(command).To(id, p))
}

func (n *node) account(id string) (account, error) {
	state, err := troupe.State(n.t.Context(), n.Node.Node, n.accounts(), id)
	if errors.Is(err, domain.ErrNotFound) {
		err = nil
	}
	return state.Value, err
}

func (n *node) sum() (int, error) {
	row, _, err := troupe.View(n.Node.Node, n.sums()).Get(n.t.Context(), "all")
	return row.Pence, err
}

// await returns once a reading has a value.
func await[T comparable](f *fixture, what string, want T, read func() (T, error)) {
	f.t.Helper()
	var last string
	defer func() {
		if f.t.Failed() {
			f.t.Logf("%s: %s", what, last)
		}
	}()
	f.Await(fmt.Sprintf("%s to be %v", what, want), func() bool {
		got, err := read()
		last = fmt.Sprint(got, err)
		return err == nil && got == want
	})
}

func (n *node) awaitSum(want int) {
	n.t.Helper()
	await(n.fixture, "the projection's sum", want, n.sum)
}

func (n *node) awaitBooked(want int) {
	n.t.Helper()
	await(n.fixture, "the treasury", want, func() (int, error) {
		a, err := n.account(treasury)
		return a.Booked, err
	})
}

func (n *node) awaitParked(count int) []domain.Parked {
	n.t.Helper()
	var parked []domain.Parked
	await(n.fixture, "the number of parked aggregates", count, func() (_ int, err error) {
		parked, err = n.Parked(n.t.Context())
		return len(parked), err
	})
	return parked
}

// awaitStale returns the error of a read of the projection, once there is one.
func (n *node) awaitStale() (err error) {
	n.t.Helper()
	n.Await("the rows to be stale", func() bool {
		_, err = n.sum()
		return errors.Is(err, domain.ErrStale)
	})
	return err
}

// awaitIdle returns once no subscription has anything left to do, and no timer is pending.
func (n *node) awaitIdle() {
	n.t.Helper()
	client := n.admin()
	await(n.fixture, "the work that is left", 0, func() (left uint64, _ error) {
		lags, err := client.Subscriptions(n.t.Context())
		for _, lag := range lags {
			left += lag.Lag + uint64(lag.Parked)
		}
		timers, noTimers := client.Timers(n.t.Context(), admin.Paging{})
		return left + uint64(len(timers.Items)), errors.Join(err, noTimers)
	})
}

func (n *node) admin() *admin.Client {
	n.t.Helper()
	client, err := admin.NewClient("http://"+n.Addresses().Admin, admin.Options{})
	require.NoError(n.t, err)
	n.t.Cleanup(client.Close)
	return client
}
