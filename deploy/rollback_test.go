package deploy_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/lossy"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

func TestARetiredSagaStaysStoppedUntilItIsRevived(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.add(release())
	f.replace(release(func(b *build) { b.saga, b.changes = "", []deploy.Change{deploy.Retire(deploy.Saga, "bank/booking")} }))
	n := f.replace(release())
	n.must("pay", "a", payment{Pence: 5})
	n.awaitIdle()
	n.awaitBooked(0)
	assert.NotEmpty(t, f.Logs("level=WARN", "bank/booking", "is retired"))
	require.ErrorContains(t, f.refusal(release(func(b *build) { b.vault = true })), `deploy.Revive(deploy.Saga, "bank/booking")`)

	client := n.admin()
	builds, err := client.Builds(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []admin.Thing{{Sort: deploy.Saga, Name: "bank/booking"}}, builds.Retired)
	require.NoError(t, client.Apply(t.Context(), deploy.Revive(deploy.Saga, "bank/booking")))
	n.awaitBooked(5)
}

func TestANodeThatHasNotHeardOfANewHandlerCannotSavePastItsEvent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.Poll = time.Hour
	refunds := func(b *build) { b.refunds = true }
	old := f.add(release(refunds))
	old.must("pay", "a", payment{Pence: 5})
	old.awaitBooked(5)
	newer := release(refunds, func(b *build) { b.booksRefunds = true })
	f.Accept(newer.configure)

	old.must("refund", "a", payment{Pence: 1})
	assert.Contains(t, old.awaitParked(1)[0].Reason, `this build lacks the event "refunded", or a handler`)
	f.replace(newer).awaitBooked(4)
}

func TestWhatARollbackStrandsIsShownAndCanBeRetired(t *testing.T) {
	t.Parallel()
	f, refunds := newFixture(t), func(b *build) { b.refunds = true }
	f.add(release(refunds))
	f.replace(release(refunds, func(b *build) { b.booksRefunds = true }))
	n := f.replace(release(refunds))
	n.must("refund", "a", payment{Pence: 1})
	n.must("pay", "a", payment{Pence: 5})
	n.awaitParked(1)

	const handler = "bank/booking:bank.account.refunded"
	client := n.admin()
	found, err := client.Builds(t.Context())
	require.NoError(t, err)
	require.Len(t, found.Builds, 2)
	running := found.Builds[0]
	assert.Equal(t, []string{n.Address}, running.Nodes)
	require.Len(t, running.Lacks, 1)
	assert.Equal(t, []any{deploy.Handler, handler, true}, []any{running.Lacks[0].Sort, running.Lacks[0].Name, running.Lacks[0].Stranded})

	require.ErrorIs(t, client.Apply(t.Context(), deploy.Retire(deploy.Saga, "bank/none")), domain.ErrNotFound)
	require.ErrorIs(t, client.Apply(t.Context(), deploy.Retire(deploy.Saga, "no name")), domain.ErrQueryInvalid)
	require.NoError(t, client.Apply(t.Context(), deploy.Retire(deploy.Handler, handler)))
	n.awaitParked(0)
	n.awaitBooked(5)
}

func TestASetFieldHoldsTheOldBuildUntilItIsIgnored(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.add(release())
	newer := f.replace(release(func(b *build) { b.paid, b.isAfter = paidAs[withFee], true }))
	newer.must("pay", "zero", payment{Pence: 1})
	newer.must("pay", "set", payment{Pence: 5, Fee: 2})
	n := f.replace(release(func(b *build) { b.remindAfter = time.Hour }))

	n.must("pay", "zero", payment{Pence: 10})
	history, err := n.History(t.Context(), n.kind.Ref("zero"), 0, 1)
	require.NoError(t, err)
	bodies, err := domain.NewEvent[plain](n.kind, "paid").In(history.Commits[0])
	require.NoError(t, err)
	assert.Equal(t, []plain{{1}}, bodies)
	_, err = n.account("set")
	require.ErrorIs(t, err, domain.ErrOutdated)

	client := n.admin()
	require.NoError(t, n.Rebuild(t.Context(), "bank/sums"))
	await(f, "the rebuild to stall", true, func() (bool, error) {
		status, err := n.Projections(t.Context())
		return err == nil && status[0].Stalled != "", err
	})
	require.NoError(t, client.Apply(t.Context(), deploy.Ignore("bank.account.paid:fee")))
	await(f, "the account", 5, func() (int, error) {
		a, err := n.account("set")
		return a.Pence, err
	})
	n.awaitSum(16)
	n.awaitBooked(16)
}

func TestRowsThatWaitForABuildAreNotServedAsCurrent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	old := f.add(release())
	old.must("pay", "a", payment{Pence: 1})
	old.awaitSum(1)
	evolved := release(func(b *build) { b.paid = paidInText })
	unseen := f.Start(func(c *troupe.Config) { // it appends, and cannot save any progress
		evolved.configure(c)
		rig.Portless(c)
	})
	unseen.Store.Intercept(func(ctx context.Context, method string, call func() error) error {
		if method == "Swap" {
			<-ctx.Done()
			return ctx.Err()
		}
		return call()
	})
	unseen.Must(evolved.command("pay").To("b", payment{Pence: 5}))
	unseen.Crash()

	require.ErrorContains(t, old.awaitStale(), "waits for a build")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+old.Addresses().Public+"/bank/views/sums/all", nil)
	require.NoError(t, err)
	request.Close = true
	answer, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer answer.Body.Close()
	assert.Equal(t, http.StatusServiceUnavailable, answer.StatusCode)
	assert.Empty(t, old.parkedBy("bank/sums@1"), "a projection waits as a whole")

	f.add(evolved)
	old.awaitSum(6)
}

func (n *node) parkedBy(subscription string) []domain.Parked {
	page, err := n.admin().Parked(n.t.Context(), admin.Filter{Subscription: subscription}, admin.Paging{})
	require.NoError(n.t, err)
	return page.Items
}

// blockedSums is the first build's projection with refunds too, which stop at a gate.
func blockedSums(gate <-chan struct{}, revision int) func(*troupe.Config) {
	b := release(func(b *build) { b.refunds = true })
	return func(c *troupe.Config) {
		b.configure(c)
		refunded := saga.Project(domain.NewEvent[plain](b.kind, "refunded"), func(rows *saga.Rows[sum], e plain) error {
			<-gate
			rows.Update("all", func(row *sum) { row.Pence -= int(e.Pence) })
			return nil
		})
		c.Projections = []saga.AnyProjection{
			saga.NewProjection("bank", "sums", b.paid(b.kind).sum(1), refunded).WithRevision(revision).WithPolicy(saga.Policy{Timeout: rig.Patience}),
		}
	}
}

func TestDuringARebuildRowsAreCurrentOrStale(t *testing.T) {
	t.Parallel()
	for revision, keptCurrent := range map[int]bool{1: true, 2: false} {
		f, gate := newFixture(t), make(chan struct{})
		old := f.add(release(func(b *build) { b.refunds = true }))
		old.must("pay", "a", payment{Pence: 10})
		old.must("refund", "a", payment{Pence: 1})
		old.awaitSum(10)
		old.Leave()

		n := &node{f.Start(blockedSums(gate, revision)), old.build, f}
		n.must("pay", "a", payment{Pence: 100})
		if keptCurrent {
			n.awaitSum(110)
		} else {
			require.ErrorContains(t, n.awaitStale(), "is being rebuilt")
		}
		close(gate)
		n.awaitSum(109)
	}
}

func TestANodeDoesNotMisreadTheRowsOfAnotherShape(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	wider := release(func(b *build) { b.sumsFees = true })
	old := f.add(wider)
	old.must("pay", "a", payment{Pence: 5})
	f.add(release()).awaitSum(5)

	reader := troupe.View(old.Node.Node, saga.NewProjection[sumAndFees]("bank", "sums"))
	f.Await("the old node to refuse the new rows, which lack the fees", func() bool {
		_, _, err := reader.Get(t.Context(), "all")
		return err != nil && assert.ErrorContains(t, err, "wow.query.stale")
	})
}

func TestARetiredTimerLeavesTheAggregateAndARetiredEventIsPassedOver(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	old := f.add(release(withRefunds, func(b *build) { b.remindAfter = 300 * time.Millisecond }))
	old.must("pay", "a", payment{Pence: 5})
	old.must("refund", "a", payment{Pence: 1})
	old.awaitBooked(4)
	n := f.replace(release(func(b *build) {
		b.reminder, b.changes = nil, []deploy.Change{
			deploy.Retire(deploy.Timer, "bank.account.reminder"), deploy.Retire(deploy.Event, "bank.account.refunded"), deploy.Retire(deploy.Command, "bank.account.refund"),
		}
	}))
	client := n.admin()
	await(f, "the aggregate's timers", 0, func() (int, error) {
		shown, err := client.Aggregate(t.Context(), n.kind.Ref("a"))
		return len(shown.Timers), err
	})
	a, err := n.account("a")
	require.NoError(t, err)
	assert.Equal(t, 5, a.Pence)
	n.awaitSum(5)
}

func TestABuildIsAcceptedAgainIfTheStoreLosesIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	database := lossy.New(store.DefaultPartitions)
	f.Store = database
	f.add(release())
	writes := database.Writes()
	n := f.replace(release(withRefunds))
	database.LoseAfter(writes)
	client := n.admin()
	await(f, "the running build", true, func() (bool, error) {
		found, err := client.Builds(t.Context())
		return len(found.Builds) > 0 && len(found.Builds[len(found.Builds)-1].Nodes) == 1, err
	})
	n.must("refund", "a", payment{Pence: 1})
	n.awaitBooked(-1)
}

func TestAStoreThatLosesEverythingKeepsTheRunningBuildsStoredNames(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	database := lossy.New(store.DefaultPartitions)
	f.Store = database
	f.add(release())
	f.replace(release(renameAll))
	forgetful := release(renameAll, func(b *build) { b.changes = nil })
	client := f.replace(forgetful).admin()
	database.LoseAfter(0)
	await(f, "the declarations", true, func() (bool, error) {
		found, err := client.Builds(t.Context())
		return len(found.Builds) > 0, err
	})
	f.nodes[0].must("deposit", "a", payment{Pence: 1})
	a, err := f.replace(forgetful).account("a")
	require.NoError(t, err)
	assert.Equal(t, 1, a.Pence)
}
