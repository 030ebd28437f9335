package deploy_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
)

// renameAll gives every thing of the first build a new name.
func renameAll(b *build) {
	b.service, b.kind, b.pay, b.book, b.saga, b.projection = "money", domain.Kind{Context: "money", Name: "wallet"}, "deposit", "enter", "entries", "totals"
	b.reminder = func(kind domain.Kind) *timer {
		return timerOf(domain.RenameTimer(domain.NewTimer[plain](kind, "reminder"), "nudge"))
	}
	b.changes = []deploy.Change{
		deploy.Rename(deploy.Service, "bank", "money"), deploy.Rename(deploy.Aggregate, "bank.account", "money.wallet"),
		deploy.Rename(deploy.Command, "bank.account.pay", "money.wallet.deposit"), deploy.Rename(deploy.Command, "money.wallet.book", "money.wallet.enter"),
		deploy.Rename(deploy.Saga, "bank/booking", "bank/entries"), deploy.Rename(deploy.Projection, "bank/sums", "bank/totals"),
	}
}

func TestAReplayAfterRenamesMakesTheSameCalls(t *testing.T) {
	t.Parallel()
	f, runs := newFixture(t), make(chan *saga.Run, 2)
	note := func(b *build) { b.before = func(_ context.Context, run *saga.Run) error { runs <- run; return nil } }
	f.Policy.SaveInterval = time.Hour
	old := f.add(release(note))
	old.must("pay", "a", payment{Pence: 5})
	old.awaitBooked(5)
	old.Crash()

	f.Policy.SaveInterval = time.Millisecond
	n := f.add(release(renameAll, note))
	first, again := <-runs, <-runs
	assert.Equal(t, first.ID, again.ID)
	assert.Equal(t, n.kind.Ref("a"), again.Source)
	n.awaitIdle()
	n.awaitBooked(5)
}

func TestOperatorsAndClientsSeeTheNewNames(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	fragile := func(b *build) {
		b.remindAfter, b.before = time.Hour, func(context.Context, *saga.Run) error {
			if broken.Load() {
				return saga.Unrecoverable(errors.New("broken"))
			}
			return nil
		}
	}
	broken.Store(true)
	f := newFixture(t)
	old := f.add(release(fragile))
	old.must("pay", "a", payment{Pence: 5})
	old.must("pay", "skipped", payment{Pence: 70})
	_, err := old.send("pay", "a", "too-much", payment{Pence: 1 << 41})
	require.ErrorIs(t, err, old.errTooMuch())
	made, err := old.Send(t.Context(), old.command("pay").With(payment{Pence: 1 << 41}).WithRequestID("derived"))
	require.ErrorIs(t, err, old.errTooMuch())
	old.awaitParked(2)

	n := f.replace(release(fragile, renameAll))
	wallet, client := n.kind.Ref("a"), n.admin()
	_, err = n.send("deposit", "a", "too-much", payment{Pence: 1 << 41})
	require.ErrorIs(t, err, n.errTooMuch(), "a stored rejection matches today's declaration")
	again, _ := n.Send(t.Context(), n.command("deposit").With(payment{Pence: 1 << 41}).WithRequestID("derived"))
	assert.Equal(t, []any{made.Ref.ID, true}, []any{again.Ref.ID, again.Duplicate}, "a derived id stays")

	parked, err := client.Parked(t.Context(), admin.Filter{Subscription: "bank/entries", Aggregate: "money/wallet", ID: "a"}, admin.Paging{})
	require.NoError(t, err)
	require.Len(t, parked.Items, 1)
	assert.Equal(t, []any{"bank/entries", wallet}, []any{parked.Items[0].Subscription, parked.Items[0].Ref})
	shown, err := client.Aggregate(t.Context(), wallet)
	require.NoError(t, err)
	assert.Equal(t, []any{int64(1), "nudge/0", 1}, []any{shown.Version, shown.Timers[0].Name, len(shown.Parked)})
	records, err := client.History(t.Context(), wallet, admin.Paging{})
	require.NoError(t, err)
	assert.Equal(t, []any{wallet, "deposit", "money.wallet.too-much"}, []any{records.Items[0].Ref, records.Items[0].Command, records.Items[1].Rejection.Code})

	broken.Store(false)
	require.NoError(t, n.Resume(t.Context(), "bank/entries", wallet))
	require.NoError(t, n.Skip(t.Context(), "bank/entries", n.kind.Ref("skipped")))
	require.ErrorContains(t, n.Resume(t.Context(), "bank/entries", n.kind.Ref("none")), "money.wallet/(0)/none")
	n.awaitBooked(5)
	history, err := n.History(t.Context(), n.kind.Ref("skipped"), 0, 1)
	require.NoError(t, err)
	commit := history.Commits[0]
	assert.Equal(t, []any{n.kind, "deposit", "bank/entries"}, []any{commit.Ref.Kind, commit.Command, commit.Skips[0].Subscription})
	tree, err := client.Caused(t.Context(), admin.Cause{Ref: wallet, Version: 1})
	require.NoError(t, err)
	assert.Equal(t, "enter", tree.Roots[0].Caused[0].Command)

	result, err := n.Send(t.Context(), n.command("deposit").To("a", payment{Pence: 1}).WaitFor(domain.Handled("bank", "entries"), domain.Committed("money")))
	require.NoError(t, err)
	assert.Equal(t, []any{n.kind.Ref(treasury), "enter"}, []any{result.Ref, result.Command})
	n.Must(n.command("deposit").To("a", payment{Pence: 1}).WaitFor(domain.Handled("bank", "totals")))
	status, err := n.Projections(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []any{"bank/totals", false}, []any{status[0].Name, status[0].Rebuilding})
}

func TestTheOldRouteStillAnswersInItsOwnNames(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.add(release())
	n := f.replace(release(renameAll))
	for _, path := range []string{"/bank/account/a/pay", "/money/wallet/a/deposit"} {
		status, answer, err := n.Post(t.Context(), path, `{"pence":5}`, http.Header{"Wow-Request-Id": {"once"}})
		require.NoError(t, err)
		assert.Equal(t, http.StatusOK, status, answer)
	}
	n.awaitSum(5)
	_, answer, err := n.Post(t.Context(), "/bank/account/a/pay", `{"pence":9000000000000}`, nil)
	require.NoError(t, err)
	assert.Contains(t, answer, "bank.account.too-much")
}

func TestAChangeCanBeDeletedOnceTheStoreHasSeenIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.add(release()).must("pay", "a", payment{Pence: 5})
	f.replace(release(renameAll))
	n := f.replace(release(renameAll, func(b *build) { b.changes = nil }))
	n.must("deposit", "a", payment{Pence: 1})
	n.awaitIdle()
	n.awaitBooked(6)
}
