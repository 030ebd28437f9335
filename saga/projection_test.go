package saga_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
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
	"github.com/troupe/troupe/store"
)

// totals adds up the steps of each counter, and of all together under "*".
func totals(name string) *saga.Projection[int64] { return totalsThen(name, nil) }

func totalsThen(name string, then func(rows *saga.Rows[int64], step rig.Step) error) *saga.Projection[int64] {
	return saga.NewProjection("bank", name, saga.Project(bank.Added, func(rows *saga.Rows[int64], step rig.Step) error {
		for _, key := range []string{rows.Source.ID, "*"} {
			rows.Update(key, func(total *int64) { *total += step.By })
		}
		if then == nil {
			return nil
		}
		return then(rows, step)
	}))
}

func projecting(projections ...saga.AnyProjection) func(*troupe.Config) {
	return func(c *troupe.Config) { c.Projections = projections }
}

func rowOf(t *testing.T, n *rig.Node, p *saga.Projection[int64], key string) int64 {
	t.Helper()
	row, _, err := troupe.View(n.Node, p).Get(t.Context(), key)
	require.NoError(t, err)
	return row
}

func statusOf(t *testing.T, n *rig.Node) domain.ProjectionStatus {
	t.Helper()
	all, err := n.Projections(t.Context())
	require.NoError(t, err)
	return all[0]
}

func TestNoUpdateOfASharedRowIsLostOrDoubled(t *testing.T) {
	t.Parallel()
	for name, topology := range map[string]func(*troupe.Config){"in a cluster": func(*troupe.Config) {}, "among rivals": rig.Alone} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := totals("totals")
			f := cluster(t, func(c *troupe.Config) { topology(c); projecting(p)(c) })
			const senders, each = 30, 30
			var sending sync.WaitGroup
			for sender := range senders {
				sending.Go(func() {
					for i := range each {
						_, err := f.Nodes[sender%3].Send(t.Context(), bank.Add.To(fmt.Sprint(sender, "-", i%5), rig.Step{By: 1}))
						assert.NoError(t, err)
					}
				})
			}
			sending.Wait()
			f.awaitProjected(1)
			assert.EqualValues(t, senders*each, rowOf(t, f.Nodes[0], p, "*"))
			assert.EqualValues(t, each/5, rowOf(t, f.Nodes[1], p, "7-3"))
		})
	}
}

// awaitProjected returns once the first projection is served at a revision, and has passed the whole log.
func (f *fixture) awaitProjected(revision int) {
	f.T.Helper()
	live := f.Live()
	f.Await("the projection to catch up", func() bool {
		status, err := live[len(live)-1].Projections(f.T.Context())
		require.NoError(f.T, err)
		return status[0].Served == revision && status[0].Done == status[0].Total
	})
}

func TestAClientReadsItsOwnWriteAfterWaitingForTheProjection(t *testing.T) {
	t.Parallel()
	p := totals("totals")
	f := cluster(t, func(c *troupe.Config) { projecting(p)(c); c.Subscriptions.SaveInterval = time.Hour })
	for i := range 30 {
		f.Nodes[i%3].Must(bank.Add.To(fmt.Sprint("c", i), rig.Step{By: 1}).WaitFor(domain.Handled("bank", "totals")))
		require.EqualValues(t, i+1, rowOf(t, f.Nodes[(i+1)%3], p, "*"))
	}
}

func TestRowsAreListedByPrefixInPagesWithinTheirTenant(t *testing.T) {
	t.Parallel()
	p := totalsThen("totals", func(rows *saga.Rows[int64], step rig.Step) error {
		if total, _ := rows.Get(rows.Source.ID); total == 0 {
			rows.Delete(rows.Source.ID)
		} else if step.Text != "" {
			rows.Put(step.Text, total)
		}
		return nil
	})
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		n := f.Nodes[0]
		f.commit("a1", "a2", "a3", "a4", "a4", "b")
		n.Must(bank.Add.To("a2", rig.Step{By: -1}))
		n.Must(bank.Add.To("b", rig.Step{By: 1, Text: "a/é"}))
		n.Must(bank.Add.To("a1", rig.Step{By: 7}).ForTenant("other"))
		pass(0)

		type page = domain.Page[int64]
		type rows = []domain.Row[int64]
		list := func(view troupe.RowReader[int64], r domain.Range) page {
			listed, err := view.List(t.Context(), r)
			require.NoError(t, err)
			return listed
		}
		view := troupe.View(n.Node, p)
		assert.Equal(t, page{Rows: rows{{Key: "a/é", Value: 2}, {Key: "a1", Value: 1}}, Next: "a1"}, list(view, domain.Range{Prefix: "a", Limit: 2}))
		assert.Equal(t, page{Rows: rows{{Key: "a3", Value: 1}, {Key: "a4", Value: 2}}}, list(view, domain.Range{Prefix: "a", After: "a1", Limit: 2}))
		assert.Equal(t, page{Rows: rows{{Key: "*", Value: 7}, {Key: "a1", Value: 7}}}, list(view.ForTenant("other"), domain.Range{}))
		_, found, err := view.Get(t.Context(), "a2")
		require.NoError(t, err)
		assert.False(t, found)

		_, _, badKey := view.Get(t.Context(), "")
		_, _, badTenant := view.ForTenant("other/a1").Get(t.Context(), "x")
		_, badLimit := view.List(t.Context(), domain.Range{Limit: 1001})
		_, unknown := troupe.View(n.Node, totals("unknown")).List(t.Context(), domain.Range{})
		for _, err := range []error{badKey, badTenant, badLimit, unknown} {
			require.ErrorIs(t, err, domain.ErrQueryInvalid)
		}
	})
}

func TestLargeRowsComeInShorterPages(t *testing.T) {
	p := saga.NewProjection("bank", "texts", saga.Project(bank.Added, func(rows *saga.Rows[string], _ rig.Step) error {
		rows.Put(rows.Source.ID, strings.Repeat("x", 1e6))
		return nil
	}))
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		f.commit("a", "b", "c", "d", "e", "f")
		pass(time.Second)
		view := troupe.View(f.Nodes[0].Node, p)
		first, err := view.List(t.Context(), domain.Range{})
		require.NoError(t, err)
		second, err := view.List(t.Context(), domain.Range{After: first.Next})
		require.NoError(t, err)
		assert.Equal(t, []any{4, "d", 2, ""}, []any{len(first.Rows), first.Next, len(second.Rows), second.Next})
	})
}

func TestAFailingCommitLeavesNoRowAndOnlyParkingLetsOthersPass(t *testing.T) {
	t.Parallel()
	for reason, fail := range map[string]func(*saga.Rows[int64]) error{
		"is broken":   func(*saga.Rows[int64]) error { return errBroken },
		"panic: oops": func(*saga.Rows[int64]) error { panic("oops") },
		"a row's key": func(rows *saga.Rows[int64]) error { rows.Put(strings.Repeat("k", 513), 1); return nil },
	} {
		var fixed atomic.Bool
		p := totalsThen("totals", func(rows *saga.Rows[int64], _ rig.Step) error {
			if rows.Source.ID == "c0" && rows.Version == 2 && !fixed.Load() {
				return fail(rows)
			}
			return nil
		})
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			bubble(t, nil, func(t *testing.T, f *fixture) {
				ids := f.IDs(3, func(id string) bool { return f.Partition(id) == f.Partition("c0") })
				f.commit(append(append(ids, ids...), ids...)...)
				f.Nodes[0].Leave()

				// All come in one batch. It crashes while the commit is still being retried.
				n := f.start(projecting(p))
				pass(150 * ms)
				if status := statusOf(t, n); len(f.parked()) == 0 {
					assert.EqualValues(t, 3, rowOf(t, n, p, "*"), "the projection waits as a whole")
					assert.Regexp(t, "^it retries version 2 of .*c0: .*"+reason, status.Stalled)
				}
				n.Crash()
				n = f.start(projecting(p))
				parked := f.awaitParked(2)
				pass(0)
				assert.Equal(t, domain.ProjectionStatus{Name: "bank/totals", Served: 1, Latest: 1, Done: 9, Total: 9}, statusOf(t, n))
				assert.Contains(t, parked.Reason, reason)
				assert.Equal(t, "bank/totals@1", parked.Subscription)
				assert.EqualValues(t, 7, rowOf(t, n, p, "*"))

				fixed.Store(true)
				require.NoError(t, n.Resume(t.Context(), parked.Subscription, parked.Ref))
				f.awaitNoneParked()
				assert.EqualValues(t, 9, rowOf(t, n, p, "*"))
				assert.EqualValues(t, 3, rowOf(t, n, p, "c0"))
				assert.True(t, statusOf(t, n).OutOfOrder)
				require.NoError(t, n.Rebuild(t.Context(), "bank/totals"))
				f.awaitRebuilt()
				assert.False(t, statusOf(t, n).OutOfOrder)
			})
		})
	}
}

func TestARowThatCannotBeStoredParksItsAggregate(t *testing.T) {
	t.Parallel()
	p := saga.NewProjection("bank", "ratios", saga.Project(bank.Added, func(rows *saga.Rows[float64], step rig.Step) error {
		rows.Put(rows.Source.ID, math.Log(float64(step.By-1)))
		return nil
	}))
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		f.commit("infinite")
		f.Nodes[0].Must(bank.Add.To("fine", rig.Step{By: 2}).WaitFor(domain.Handled("bank", "ratios")))
		assert.Contains(t, f.awaitParked(1).Reason, `the row "infinite" cannot be stored`)
	})
}

func TestASaveInDoubtDoublesNothing(t *testing.T) {
	t.Parallel()
	p := totals("totals")
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		var swaps atomic.Int64
		f.Nodes[0].Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method != "Swap" {
				return call()
			}
			switch swaps.Add(1) % 4 {
			case 0:
				return errors.Join(call(), errBroken)
			case 1:
				return errBroken
			}
			return call()
		})
		for i := range 100 {
			f.commit(fmt.Sprint("c", i%7))
			pass(300 * ms)
		}
		f.Nodes[0].Store.Intercept(nil)
		pass(time.Minute)
		assert.EqualValues(t, 100, rowOf(t, f.Nodes[0], p, "*"))
		assert.Empty(t, f.parked())
	})
}

func TestANewRevisionIsBuiltBesideTheOldRowsAndThenServed(t *testing.T) {
	t.Parallel()
	old := totals("totals")
	var fixed atomic.Bool
	doubled := totalsThen("totals", func(rows *saga.Rows[int64], step rig.Step) error {
		if rows.Update("*", func(total *int64) { *total += step.By }); rows.Source.ID == "c0" && !fixed.Load() {
			return saga.Unrecoverable(errBroken)
		}
		return nil
	}).WithRevision(2)
	f := cluster(t, projecting(old))
	f.commit(f.IDs(50, func(string) bool { return true })...)
	f.awaitProjected(1)

	for _, n := range f.Live() { // a rolling upgrade
		n.Leave()
		f.start(projecting(old, doubled))
		f.AwaitAgreement()
	}
	parked, n := f.awaitParked(1), f.Live()[0]
	n.Must(bank.Add.To("c1", rig.Step{By: 1}).WaitFor(domain.Handled("bank", "totals")))
	f.awaitProjected(1)
	assert.EqualValues(t, 51, rowOf(t, n, doubled, "*"), "the old rows are served, and current, while the new ones lack something")

	fixed.Store(true)
	require.NoError(t, n.Resume(t.Context(), parked.Subscription, parked.Ref))
	f.awaitProjected(2)
	for _, n := range f.Live() {
		assert.EqualValues(t, 102, rowOf(t, n, doubled, "*"))
	}
	f.Await("the old revision to be removed", func() bool {
		rows, err := f.Store.Cells(t.Context(), []store.Range{{Prefix: "row/bank/totals@000000001", Limit: 1}})
		return err == nil && len(rows[0]) == 0
	})

	// A node of the old build changes none of that.
	straggler := f.start(func(c *troupe.Config) { rig.Alone(c); projecting(old)(c) })
	n.Must(bank.Add.To("c1", rig.Step{By: 1}).WaitFor(domain.Handled("bank", "totals")))
	assert.EqualValues(t, 104, rowOf(t, straggler, old, "*"))
}

func TestRowsShareNoMemoryWithinABatch(t *testing.T) {
	t.Parallel()
	p := saga.NewProjection("bank", "copies", saga.Project(bank.Added, func(rows *saga.Rows[map[string]int64], _ rig.Step) error {
		if rows.Version == 1 {
			rows.Put("latest", map[string]int64{})
		}
		rows.Update("latest", func(row *map[string]int64) { (*row)["version"] = rows.Version })
		latest, _ := rows.Get("latest")
		rows.Put(fmt.Sprint(rows.Version), latest)
		return nil
	}))
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.commit("c", "c", "c")
		f.Nodes[0].Leave()
		n := f.start(projecting(p))
		f.awaitProjected(1)
		first, _, err := troupe.View(n.Node, p).Get(t.Context(), "1")
		require.NoError(t, err)
		assert.EqualValues(t, 1, first["version"])
	})
}

func TestOnlyTheFirstRevisionStartsFromTheEnd(t *testing.T) {
	t.Parallel()
	p := totals("totals").FromEnd()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.commit("c", "c")
		for revision, want := range []int64{1, 4} {
			f.Live()[0].Leave()
			n := f.start(projecting(p.WithRevision(revision + 1)))
			f.commit("c")
			f.awaitProjected(revision + 1)
			assert.Equal(t, want, rowOf(t, n, p, "c"))
		}
	})
}

func TestASlowProjectionGetsThroughALongLogBatchByBatch(t *testing.T) {
	t.Parallel()
	const commits, each = 4000, 40 * ms
	var calls atomic.Int64
	p := totalsThen("totals", func(*saga.Rows[int64], rig.Step) error {
		calls.Add(1)
		time.Sleep(each)
		return nil
	})
	bubble(t, func(c *troupe.Config) { c.Sagas = nil }, func(t *testing.T, f *fixture) {
		inParallel(commits, func(i int) { f.commit(fmt.Sprint("c", i%500)) })
		f.Nodes[0].Leave()

		n := f.start(projecting(p))
		pass(2 * time.Second)
		assert.Positive(t, statusOf(t, n).Done, "the first batch has fitted its time")
		pass(commits * each)
		assert.EqualValues(t, commits, rowOf(t, n, p, "*"))
		assert.EqualValues(t, commits, calls.Load(), "no batch was run in vain")
	})
}

func TestRowReadsShareRoundTripsAndNeverDelayTheProjection(t *testing.T) {
	t.Parallel()
	const readers, trip = 256, 10 * ms
	p := totals("totals")
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		n, handled := f.Nodes[0], domain.Handled("bank", "totals")
		connections := make(chan struct{}, 8)
		n.Store.Intercept(func(_ context.Context, _ string, call func() error) error {
			connections <- struct{}{}
			defer func() { <-connections }()
			time.Sleep(trip)
			return call()
		})
		write := func() time.Duration {
			began := time.Now()
			n.Must(bank.Add.To("c", rig.Step{By: 1}).WaitFor(handled))
			return time.Since(began)
		}
		write()
		alone := write()

		var reads atomic.Int64
		var reading sync.WaitGroup
		end, view := time.Now().Add(100*trip), troupe.View(n.Node, p)
		for range readers {
			reading.Go(func() {
				for ; time.Now().Before(end); reads.Add(1) {
					_, found, err := view.Get(t.Context(), "c")
					assert.True(t, found, err)
				}
			})
		}
		pass(10 * trip)
		assert.Equal(t, alone, write())
		reading.Wait()
		assert.Greater(t, reads.Load(), int64(readers*100/2), "a read takes less than two round trips")
	})
}
