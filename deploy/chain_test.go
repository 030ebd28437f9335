package deploy_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// These tests follow a store through several changes, and through changes that involve another service.

func TestARetiredEventIsStillHandledByABuildThatHasIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.add(release())
	f.replace(release(withRefunds))
	require.NoError(t, f.replace(release()).admin().Apply(t.Context(), deploy.Retire(deploy.Event, "bank.account.refunded")))

	fixed := f.replace(release(withRefunds))
	fixed.must("refund", "a", payment{Pence: 1})
	fixed.must("pay", "a", payment{Pence: 5})
	fixed.awaitBooked(4)
}

func TestARetiredAggregateKeepsItsTimersAndHandlersInABuildThatHasIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	require.NoError(t, f.add(release()).admin().Apply(t.Context(), deploy.Retire(deploy.Aggregate, "bank.account")))

	n := f.replace(release())
	n.must("pay", "a", payment{Pence: 5})
	await(f, "the reminder", 5, func() (int, error) {
		a, err := n.account("a")
		return a.Reminded, err
	})
	n.awaitBooked(5)
}

// serveVault starts another service, which has the vault from now on.
func (f *fixture) serveVault() *rig.Service {
	return f.Rig.Service("vaults", 1, func(c *troupe.Config) {
		c.Service, c.Aggregates = "vaults", configOf(func(b *build) { b.vault, b.remindAfter = true, time.Hour }).Aggregates[1:]
	})
}

// callingVault configures a build whose saga closes a vault of another service at each payment.
func callingVault(b build, vaults *rig.Service) func(*troupe.Config) {
	return func(c *troupe.Config) {
		b.configure(c)
		c.Peers = map[string][]string{"bank": vaults.InternalURLs()}
		c.Sagas = append(c.Sagas, saga.New("bank", "closing", saga.Calls(closeVault), b.paid(b.kind).on(func(ctx context.Context, run *saga.Run, _ payment) error {
			_, err := run.Call(ctx, closeVault.To("v", plain{}))
			return err
		})))
	}
}

func TestAnAggregateCanMoveToAnotherService(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	old := f.add(release(func(b *build) { b.vault, b.remindAfter = true, 500*time.Millisecond }))
	old.Must(closeVault.To("pending", plain{}))
	old.Leave()

	// The context bank goes with the vault, and the account leaves it.
	vaults, moved := f.serveVault(), release(func(b *build) { b.kind.Context = "money" }, changing(
		deploy.Rename(deploy.Aggregate, "bank.account", "money.account"), deploy.Retire(deploy.Event, "bank.vault.locked"), deploy.Retire(deploy.Timer, "bank.vault.lock"),
	))
	n := f.addWith(moved, callingVault(moved, vaults))
	n.must("pay", "a", payment{Pence: 5})
	f.Await("the other service to get the call", func() bool {
		history, _ := vaults.Nodes[0].History(t.Context(), closeVault.Contract().Kind.Ref("v"), 0, 1)
		return len(history.Commits) == 1
	})
	n.awaitIdle()

	var config troupe.Config
	moved.changes = []deploy.Change{deploy.Retire(deploy.Aggregate, "bank.vault")}
	callingVault(moved, vaults)(&config)
	plan := planOf(t, configOf(func(b *build) { b.vault, b.kind.Context = true, "money" }), config)
	require.ErrorContains(t, plan.Err(), "a saga still calls it")
}

func TestAWaitReachesAnotherServiceAfterItsOwnWasRenamed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	till := release(func(b *build) { b.service, b.kind.Context = "shop", "shop" })
	shop := f.Rig.Service("shop", 1, func(c *troupe.Config) {
		till.configure(c)
		c.Projections = []saga.AnyProjection{saga.NewProjection("shop", "sums", till.paid(till.kind).sum(1))}
	})
	paying := func(b build) func(*troupe.Config) {
		return func(c *troupe.Config) {
			b.configure(c)
			c.Peers = map[string][]string{"shop": shop.InternalURLs()}
			c.Sagas = append(c.Sagas, saga.New("bank", "paying", saga.Calls(till.command("pay")), b.paid(b.kind).on(func(ctx context.Context, run *saga.Run, p payment) error {
				_, err := run.Call(ctx, till.command("pay").To("till", p))
				return err
			})))
		}
	}
	before := release()
	old := f.addWith(before, paying(before))
	renamed := f.Start(paying(release(func(b *build) { b.service = "money" }, changing(deploy.Rename(deploy.Service, "bank", "money")))))
	f.AwaitAgreement()
	for id, n := range map[string]*rig.Node{f.ownedBy(renamed): old.Node, f.ownedBy(old.Node): renamed} {
		n.Must(before.command("pay").To(id, payment{Pence: 1}).WaitFor(domain.Handled("bank", "paying"), domain.Committed("shop"), domain.Handled("shop", "sums")))
	}
}

// ownedBy returns the id of an account in one of a node's partitions.
func (f *fixture) ownedBy(n *rig.Node) string {
	var members []string
	for _, live := range f.Live() {
		members = append(members, live.Address)
	}
	return f.IDs(1, func(id string) bool {
		return cluster.NewView(n.Address, members).Owns(store.PartitionOf(release().kind.Ref(id), f.Store.Info().Partitions))
	})[0]
}

func TestAThingThatIsRenamedBackHasItsFirstName(t *testing.T) {
	t.Parallel()
	there := configOf(func(b *build) { b.saga = "entries" }, changing(deploy.Rename(deploy.Saga, "bank/booking", "bank/entries")))
	back := configOf(changing(deploy.Rename(deploy.Saga, "bank/entries", "bank/booking")))
	plan := planOf(t, configOf(), there, back, configOf(func(b *build) { b.saga = "" }))
	require.ErrorContains(t, plan.Err(), `deploy.Retire(deploy.Saga, "bank/booking")`)
}

// A wait names both in the same way, so the saga would end the waits for the projection.
func TestAProjectionCannotTakeTheOldNameOfASaga(t *testing.T) {
	t.Parallel()
	plan := planOf(t, configOf(), configOf(func(b *build) { b.saga, b.projection = "entries", "booking" }, changing(
		deploy.Rename(deploy.Saga, "bank/booking", "bank/entries"), deploy.Rename(deploy.Projection, "bank/sums", "bank/booking"),
	)))
	require.ErrorContains(t, plan.Err(), "projection bank/booking: it shares the name bank/booking with the saga bank/entries")
}

func failing(b *build) {
	b.before = func(context.Context, *saga.Run) error { return saga.Unrecoverable(errors.New("broken")) }
}

func TestASagaCanTakeTheOldNameOfARetiredProjection(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.add(release(func(b *build) { b.saga, b.projection = "", "totals" }, changing(deploy.Rename(deploy.Projection, "bank/sums", "bank/totals"))))
	n := f.replace(release(failing, func(b *build) { b.saga, b.projection = "sums", "" }, changing(deploy.Retire(deploy.Projection, "bank/totals"))))
	n.must("pay", "a", payment{Pence: 5})
	assert.Equal(t, "bank/sums", n.awaitParked(1)[0].Subscription)
	require.NoError(t, n.Skip(t.Context(), "bank/sums", n.kind.Ref("a")))
}

func TestWaitsAndStallsHaveTheNewNames(t *testing.T) {
	t.Parallel()
	f, b := newFixture(t), release(failing, renameAll)
	n := f.addWith(b, func(c *troupe.Config) {
		b.configure(c)
		totals := saga.NewProjection("bank", "totals", saga.Project(domain.NewEvent[plain](b.kind, "paid"), func(_ *saga.Rows[sum], e plain) error {
			if e.Pence == 1 {
				return saga.Unrecoverable(errors.New("broken"))
			}
			return errors.New("not yet")
		}))
		c.Projections = []saga.AnyProjection{totals.WithPolicy(saga.Policy{Pause: time.Hour})}
	})
	for _, name := range []string{"entries", "totals"} {
		_, err := n.Send(t.Context(), n.command("deposit").To("a", payment{Pence: 1}).WaitFor(domain.Handled("bank", name)))
		require.ErrorIs(t, err, domain.ErrParked)
		require.ErrorContains(t, err, "bank/"+name)
	}
	n.must("deposit", "b", payment{Pence: 2})
	var stalled string
	f.Await("the projection to stall", func() bool {
		status, err := n.Projections(t.Context())
		if err == nil {
			stalled = status[0].Stalled
		}
		return stalled != ""
	})
	assert.Contains(t, stalled, n.kind.Ref("b").String())
}

func TestBuildsNamesTheFieldsThatARollbackLacks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	newer := release(func(b *build) { b.paid = paidAs[withFee] }, changing(deploy.Ignore("bank.account.paid:tip"), deploy.Ignore("bank.account.paid:at")))
	client := f.add(release()).admin()
	lacks := func(build int) map[string]bool {
		found, err := client.Builds(t.Context())
		require.NoError(t, err)
		stranded := map[string]bool{}
		for _, lack := range found.Builds[build].Lacks {
			stranded[string(lack.Sort)+" "+lack.Name] = lack.Stranded
		}
		return stranded
	}
	second := f.add(newer)
	assert.Equal(t, map[string]bool{"field bank.account.paid:fee": false, "field bank.account.paid:notes": false}, lacks(0))
	assert.Empty(t, lacks(1))

	second.Leave()
	f.AwaitAgreement()
	require.NoError(t, client.Apply(t.Context(), deploy.Ignore("bank.account.paid:notes")))
	assert.Equal(t, map[string]bool{"field bank.account.paid:fee": true}, lacks(0))
}

func TestANewBuildWithAnEarlierSQLRevisionIsToldThatItStandsStill(t *testing.T) {
	t.Parallel()
	third := withTables(1, "paid")
	third.Changes = []deploy.Change{deploy.Ignore("bank.account.paid:pence")}
	plan := planOf(t, withTables(1, "paid"), withTables(2, "paid"), third)
	assert.Empty(t, plan.Rebuilt)
	require.Len(t, plan.Held, 1)
	assert.Contains(t, plan.Held[0].Reason, "it stands still")
}

func TestABuildCannotBothRetireAndReviveAThing(t *testing.T) {
	t.Parallel()
	_, err := troupe.PlanDeploy(configOf(changing(deploy.Revive(deploy.Saga, "bank/booking"), deploy.Retire(deploy.Saga, "bank/booking"))), nil)
	require.ErrorContains(t, err, "keep only the later one")
}

func TestAFaultInAFileOfDeclarationsIsNamed(t *testing.T) {
	t.Parallel()
	const thing, ofItself = `{"sort":"saga","name":"a/b"}`, `{"sort":"saga","name":"a/b","of":[{"sort":"saga","name":"a/b"}]}`
	for says, things := range map[string]string{
		"thing 2: the saga a/b is listed twice":   thing + "," + ofItself,
		"something that is not listed before it":  ofItself,
		`there is no sort "Saga"`:                 `{"sort":"Saga","name":"a/b"}`,
		`the name "a.b" does not have the form`:   `{"sort":"saga","name":"a.b"}`,
		"the event a.b.c has a missing or faulty": `{"sort":"event","name":"a.b.c"}`,
	} {
		_, err := troupe.PlanDeploy(configOf(), []byte(`{"things":[`+things+`]}`))
		require.ErrorContains(t, err, says)
	}
}

func TestANodeWithNoSubscriptionFollowsTheDeclarations(t *testing.T) {
	t.Parallel()
	f, bare := newFixture(t), func(b *build) { b.saga, b.projection, b.reminder = "", "", nil }
	old := f.add(release(bare))
	newer := f.add(release(bare, func(b *build) { b.paid = paidAs[withFee] }))
	id := f.ownedBy(newer.Node)
	newer.must("pay", id, payment{Pence: 5})
	newer.Leave()
	await(f, "the account", 5, func() (int, error) {
		a, err := old.account(id)
		return a.Pence, err
	})
}

func TestOfTwoNewBuildsThatStartAtOnceOnlyOneIsAccepted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.add(release())
	rival := release(func(b *build) { b.vault = true })
	raced, accept := f.Wrap(f.Store), sync.OnceFunc(func() { f.Accept(rival.configure) })
	raced.Intercept(func(_ context.Context, method string, call func() error) error {
		if method == "Swap" {
			accept()
		}
		return call()
	})
	config := configOf(withRefunds)
	config.Store, config.Logger = raced, f.Logger("raced")
	_, err := troupe.Start(t.Context(), config)
	require.ErrorContains(t, err, `deploy.Retire(deploy.Aggregate, "bank.vault")`)
}
