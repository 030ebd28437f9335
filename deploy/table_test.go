package deploy_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
)

// cell is one of the table in docs/deploying.md: a change from one build to the next.
type cell struct {
	name          string
	before, after func(*build)
	// says is what the start says of the build after, until it has the changes.
	says    string
	changes []deploy.Change
	// fee goes with each payment through the build after.
	fee int
	// holds says that the build before cannot read some of what the one after writes.
	holds bool
	// These say what cannot add up over the whole log, since it was not there all along.
	partlyBooked, partlyReminded bool
}

func renamed(sort deploy.Sort, from, to string) (string, []deploy.Change) {
	change := deploy.Rename(sort, from, to)
	return change.String(), []deploy.Change{change}
}

func retired(sort deploy.Sort, name string) (string, []deploy.Change) {
	change := deploy.Retire(sort, name)
	return change.String(), []deploy.Change{change}
}

func (c cell) needs(refusal string, changes []deploy.Change) cell {
	c.says, c.changes = refusal, changes
	return c
}

func paidInText(kind domain.Kind) event {
	return eventOf(domain.Evolve(domain.NewEvent[plain](kind, "paid"), 2, toText))
}

func withRefunds(b *build) { b.refunds, b.booksRefunds, b.sumsRefunds = true, true, true }

var cells = []cell{
	cell{name: "service renamed", after: func(b *build) { b.service = "money" }}.needs(renamed(deploy.Service, "bank", "money")),

	{name: "aggregate added", after: func(b *build) { b.vault = true }},
	cell{name: "aggregate renamed", after: func(b *build) { b.kind.Name = "wallet" }}.needs(renamed(deploy.Aggregate, "bank.account", "bank.wallet")),
	cell{name: "aggregate moved", after: func(b *build) { b.kind.Context = "money" }}.needs(renamed(deploy.Aggregate, "bank.account", "money.account")),
	cell{name: "aggregate removed", before: func(b *build) { b.vault = true }}.needs(retired(deploy.Aggregate, "bank.vault")),
	{name: "state reshaped", after: func(b *build) { b.counts = true }},

	{name: "command and event added", after: withRefunds, holds: true},
	cell{name: "command renamed", after: func(b *build) { b.pay = "deposit" }}.needs(renamed(deploy.Command, "bank.account.pay", "bank.account.deposit")),
	cell{name: "called command renamed", after: func(b *build) { b.book = "enter" }}.needs(renamed(deploy.Command, "bank.account.book", "bank.account.enter")),
	cell{name: "command removed", after: func(b *build) { b.pay = "" }}.needs(retired(deploy.Command, "bank.account.pay")),

	{name: "event renamed", after: func(b *build) {
		b.paid = func(kind domain.Kind) event {
			return eventOf(domain.Rename(domain.NewEvent[plain](kind, "paid"), "received"))
		}
	}},
	{name: "event evolved", after: func(b *build) { b.paid = paidInText }, holds: true},
	{name: "event evolved and not yet written", after: func(b *build) { b.paid, b.emitted = paidInText, paidAs[plain] }},
	{name: "field added and zero", after: func(b *build) { b.paid = paidAs[withFee] }},
	{name: "field added and set", after: func(b *build) { b.paid = paidAs[withFee] }, fee: 3, holds: true},
	{name: "field added and ignored", after: func(b *build) {
		b.paid, b.changes = paidAs[withFee], []deploy.Change{deploy.Ignore("bank.account.paid:fee")}
	}, fee: 3},
	{name: "field widened", after: func(b *build) { b.paid = paidAs[wide] }},
	{
		name: "field removed", before: func(b *build) { b.paid = paidAs[withFee] }, says: `deploy.Ignore("bank.account.paid:fee")`,
		changes: []deploy.Change{
			deploy.Ignore("bank.account.paid:fee"), deploy.Ignore("bank.account.paid:tip"),
			deploy.Ignore("bank.account.paid:at"), deploy.Ignore("bank.account.paid:notes"),
		},
	},

	{name: "timer added", before: func(b *build) { b.reminder = nil }, partlyReminded: true},
	{name: "timer renamed", after: func(b *build) {
		b.reminder = func(kind domain.Kind) *timer {
			return timerOf(domain.RenameTimer(domain.NewTimer[plain](kind, "reminder"), "nudge"))
		}
	}},
	{name: "timer evolved", after: func(b *build) {
		b.reminder = func(kind domain.Kind) *timer {
			return timerOf(domain.EvolveTimer(domain.NewTimer[plain](kind, "reminder"), 2, toText))
		}
	}},
	{name: "timer's field added", after: func(b *build) { b.reminder = reminderAs[withFee] }, fee: 3},
	cell{name: "timer removed", after: func(b *build) { b.reminder = nil }, partlyReminded: true}.needs(retired(deploy.Timer, "bank.account.reminder")),

	{name: "saga added", before: func(b *build) { b.saga = "" }, partlyBooked: true},
	cell{name: "saga renamed", after: func(b *build) { b.saga = "entries" }}.needs(renamed(deploy.Saga, "bank/booking", "bank/entries")),
	cell{name: "saga removed", after: func(b *build) { b.saga = "" }, partlyBooked: true}.needs(retired(deploy.Saga, "bank/booking")),
	{name: "handler added", before: func(b *build) { b.refunds = true }, after: func(b *build) { b.refunds, b.booksRefunds = true, true }},
	cell{name: "handler removed", after: func(b *build) { b.ignoresPayments = true }, partlyBooked: true}.
		needs(retired(deploy.Handler, "bank/booking:bank.account.paid")),

	{name: "projection added", before: func(b *build) { b.projection = "" }},
	cell{name: "projection renamed", after: func(b *build) { b.projection = "totals" }}.needs(renamed(deploy.Projection, "bank/sums", "bank/totals")),
	cell{name: "projection removed", after: func(b *build) { b.projection = "" }}.needs(retired(deploy.Projection, "bank/sums")),
	{name: "projection's events changed", before: func(b *build) { b.refunds = true }, after: func(b *build) { b.refunds, b.sumsRefunds = true, true }},
	{name: "projection's revision raised", after: func(b *build) { b.revisions = []int{2} }},
	{name: "projection's revision raised beside the old", after: func(b *build) { b.revisions = []int{1, 2} }},
	{name: "row reshaped", after: func(b *build) { b.sumsFees = true }},
}

func (c *cell) builds() (before, after build) {
	apply := func(edit func(*build)) build {
		if edit == nil {
			return release()
		}
		return release(edit)
	}
	before, after = apply(c.before), apply(c.after)
	after.isAfter = true
	return before, after
}

// Each change is rolled out, rolled back and rolled out again, with traffic at every step. In the
// end each request has taken effect once, in the states, through the saga, the timer and the projection.
func TestEveryChangeCanBeRolledOutAndBack(t *testing.T) {
	t.Parallel()
	var running errgroup.Group // they mostly wait for gossip, so more run at once than there are cores
	running.SetLimit(8)
	for _, c := range cells {
		for nodes := 1; nodes <= 2; nodes++ {
			running.Go(func() error {
				t.Run(fmt.Sprintf("%s, on %d", c.name, nodes), func(t *testing.T) { (&rollout{fixture: newFixture(t), cell: c}).run(nodes) })
				return nil
			})
		}
	}
	require.NoError(t, running.Wait())
}

func (r *rollout) run(nodes int) {
	before, after := r.cell.builds()
	for range nodes {
		r.add(before)
	}
	r.traffic()
	if r.cell.says != "" {
		err := r.refusal(after)
		require.ErrorIs(r.t, err, deploy.ErrRefused)
		require.ErrorContains(r.t, err, r.cell.says)
		after.changes = r.cell.changes
	}
	r.accepted = true
	for _, b := range []build{after, before, after} {
		for range nodes {
			r.replace(b)
			r.traffic()
		}
	}
	r.audit()
}

// rollout keeps the books of a test's traffic.
type rollout struct {
	*fixture
	cell     cell
	accepted bool
	sent     []sent
	// refundsBooked counts those since a build has had a handler for them.
	paid, fees, refunded, refundsBooked int
}

type sent struct {
	id, requestID string
	payment
}

const accounts = 6

// traffic pays into each account through each node. A payment may be turned away only while no node can read its account.
func (r *rollout) traffic() {
	for _, n := range r.nodes {
		for i := 0; i < accounts && n.pay != ""; i++ {
			s := sent{fmt.Sprint("a", i), fmt.Sprint("r", len(r.sent), "-", len(r.Nodes)), payment{Pence: 10 + i}}
			if n.isAfter && i%2 == 0 {
				s.Fee = r.cell.fee
			}
			if r.took(n.send(n.pay, s.id, s.requestID, s.payment)) {
				r.sent, r.paid, r.fees = append(r.sent, s), r.paid+s.Pence, r.fees+s.Fee
			}
			if n.refunds && i%2 == 0 && r.took(n.send("refund", s.id, "refund-"+s.requestID, payment{Pence: 1})) {
				if r.refunded++; r.accepted {
					r.refundsBooked++
				}
			}
		}
		if n.vault {
			n.Must(closeVault.To("v", plain{}))
		}
	}
	if !r.accepted {
		r.nodes[0].awaitIdle() // so that it is clear which commits a new handler comes too late for
	}
}

func (r *rollout) took(_ domain.Result, err error) bool {
	r.t.Helper()
	if errors.Is(err, domain.ErrOutdated) {
		require.True(r.t, r.cell.holds, "the build before can read all that the one after writes")
		require.False(r.t, slices.ContainsFunc(r.nodes, func(n *node) bool { return n.isAfter }), "a node that can read it is in reach")
		return false
	}
	require.NoError(r.t, err)
	return true
}

func (r *rollout) audit() {
	t, n := r.t, r.nodes[0]
	for _, s := range r.sent {
		if n.pay != "" {
			result, err := n.send(n.pay, s.id, s.requestID, s.payment)
			require.NoError(t, err)
			assert.True(t, result.Duplicate, "request ids are kept")
			assert.Equal(t, []any{n.kind.Ref(s.id), n.pay}, []any{result.Ref, result.Command})
		}
	}
	n.awaitIdle()
	var total account
	for i := range accounts {
		a, err := n.account(fmt.Sprint("a", i))
		require.NoError(t, err)
		total.Pence, total.Fees, total.Reminded = total.Pence+a.Pence, total.Fees+a.Fees, total.Reminded+a.Reminded
	}
	assert.Equal(t, r.paid-r.refunded, total.Pence)
	if r.cell.fee > 0 && r.cell.holds {
		assert.Equal(t, r.fees, total.Fees)
		assert.Positive(t, r.fees)
	}
	books, err := n.account(treasury)
	require.NoError(t, err)
	booked, summed := r.paid, r.paid
	if n.booksRefunds {
		booked -= r.refundsBooked
	}
	if n.sumsRefunds {
		summed -= r.refunded
	}
	assertAllOrPart(t, "booked", booked, books.Booked, r.cell.partlyBooked)
	assertAllOrPart(t, "reminded", r.paid, total.Reminded, r.cell.partlyReminded)
	for _, n := range r.nodes {
		if n.projection != "" {
			n.awaitSum(summed)
		}
	}
}

func assertAllOrPart(t *testing.T, what string, all, got int, partly bool) {
	t.Helper()
	if partly {
		assert.True(t, 0 < got && got < all, "%d of %d were %s", got, all, what)
	} else {
		assert.Equal(t, all, got, what)
	}
}
