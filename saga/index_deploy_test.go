package saga_test

import (
	"errors"
	"strings"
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

// heldBills is [bills], except that it parks the aggregate "gate" while held is set. That keeps a rebuild from ending.
func heldBills(held *atomic.Bool) *saga.Projection[bill] {
	return saga.NewProjection("bank", "bills", saga.Project(bank.Added, func(rows *saga.Rows[bill], step rig.Step) error {
		if rows.Source.ID == "gate" && held.Load() {
			return saga.Unrecoverable(errBroken)
		}
		return putBills(rows, step)
	}))
}

func (f *fixture) releaseRebuild(held *atomic.Bool) {
	f.T.Helper()
	parked := f.awaitParked(1)
	held.Store(false)
	require.NoError(f.T, f.Live()[0].Resume(f.T.Context(), parked.Subscription, parked.Ref))
}

func (f *fixture) awaitFound(n *rig.Node, q domain.Query[bill], keys ...string) {
	f.T.Helper()
	f.Await("the index to be served", func() bool {
		_, err := troupe.View(n.Node, bills).Find(f.T.Context(), q)
		return !errors.Is(err, domain.ErrStale)
	})
	assert.Equal(f.T, keys, findAll(f.T.Context(), f.T.(*testing.T), troupe.View(n.Node, bills), q))
}

func requireStale(t *testing.T, n *rig.Node, q domain.Query[bill], cause string) {
	t.Helper()
	_, err := troupe.View(n.Node, bills).Find(t.Context(), q)
	require.ErrorIs(t, err, domain.ErrStale)
	require.ErrorContains(t, err, cause)
}

func TestIndexesChangeInARollingDeployWhileOtherReadsGoOn(t *testing.T) {
	t.Parallel()
	var held atomic.Bool
	older, newer := heldBills(&held).WithIndexes(lateBills, billsByDue), heldBills(&held).WithIndexes(lateBills, billsByPayer)
	f := newFixture(t, func(c *troupe.Config) { c.Sagas = nil })
	old := f.start(projecting(older))
	old.Must(changeBills("gate", nil))
	old.Must(changeBills("c", map[string]*bill{"a": lateBill("zoe", 1), "b": lateBill("ann", 2), "c": {Payer: "secret", Due: &dueStart}}))
	page, err := troupe.View(old.Node, bills).Find(t.Context(), lateBills.All().Limit(1))
	require.NoError(t, err)

	held.Store(true)
	n := f.start(projecting(newer))
	f.AwaitAgreement()
	f.awaitParked(1)
	old.Must(changeBills("c", map[string]*bill{"c": lateBill("bob", 3)}))
	f.awaitFound(old, lateBills.All(), "a", "b", "c")
	f.awaitFound(n, lateBills.All(), "a", "b", "c")
	requireStale(t, n, billsByPayer.All(), "the index by-payer of bank/bills is being built")
	requireStale(t, old, billsByDue.All(), "the build that runs the projection lacks it")
	f.Await("the old value to be gone, from the index that is no longer kept too", func() bool { // the rows being built may lag
		return !strings.Contains(strings.Join(f.rowCells("row"), ""), "secret")
	})

	f.releaseRebuild(&held)
	f.awaitFound(n, billsByPayer.All(), "b", "c", "a")
	f.awaitFound(old, lateBills.All(), "a", "b", "c")
	page, err = troupe.View(n.Node, bills).Find(t.Context(), lateBills.All().After(page.Next))
	require.NoError(t, err)
	assert.Len(t, page.Rows, 2, "a cursor outlasts the rebuild")
	f.Await("the old entries to be swept", func() bool { return len(f.rowCells("row-index/")) == 2*3 })

	n.Leave() // a rollback
	old.Must(changeBills("c", map[string]*bill{"d": {Due: &dueStart}}))
	f.awaitFound(old, billsByDue.All(), "d")
	f.Await("the newer entries to be swept", func() bool { return len(f.rowCells("row-index/")) == 3+1 })
}

func TestAnIndexThatABuildLeftBehindIsNotTrustedAfterARollback(t *testing.T) {
	t.Parallel()
	var held atomic.Bool
	bubble(t, nil, func(t *testing.T, f *fixture) {
		deploy := func(indexes ...*domain.Index[bill]) *rig.Node {
			f.Live()[0].Leave()
			defer pass(time.Second)
			return f.start(projecting(heldBills(&held).WithIndexes(indexes...)))
		}
		deploy(lateBills).Must(changeBills("gate", map[string]*bill{"a": lateBill("ann", 2), "b": lateBill("secret", 3)}))
		held.Store(true)
		deploy().Must(changeBills("c", map[string]*bill{"b": nil, "c": lateBill("cy", 1)}))
		pass(time.Second)
		assert.NotContains(t, strings.Join(f.rowCells("row"), ""), "secret")

		n := deploy(lateBills)
		requireStale(t, n, lateBills.All(), "is being built")
		_, found, err := troupe.View(n.Node, bills).Get(t.Context(), "c")
		require.True(t, found, err)

		held.Store(false)
		changed := domain.NewIndex("late", billPayer)
		f.awaitFound(deploy(changed), changed.All(), "a", "c")
		f.awaitFound(deploy(lateBills), lateBills.All(), "c", "a")
		deploy()
		assert.Empty(t, f.rowCells("row-index/"))
		assert.Len(t, f.rowCells("row/"), 2)
	})
}

func TestAnEntryGoesWithItsRowThoughTheFunctionThatMadeItHasChanged(t *testing.T) {
	t.Parallel()
	bubble(t, projecting(bills.WithIndexes(domain.NewIndex("x", billPayer))), func(t *testing.T, f *fixture) {
		f.Nodes[0].Must(changeBills("c", map[string]*bill{"a": lateBill("ann", 1)}))
		f.Nodes[0].Leave()
		upper := domain.NewField("payer", func(b bill) string { return strings.ToUpper(b.Payer) })
		f.start(projecting(bills.WithIndexes(domain.NewIndex("x", upper)))).Must(changeBills("c", map[string]*bill{"a": nil}))
		assert.Empty(t, f.rowCells("row"))
	})
}
