package saga_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

func (f *fixture) awaitRebuilt() {
	f.T.Helper()
	for _, n := range f.Live() {
		f.Await("the rebuild to end", func() bool {
			status, err := n.Projections(f.T.Context())
			require.NoError(f.T, err)
			return !status[0].Rebuilding
		})
	}
}

func TestOperatorRebuildsRowsWhileTheOldOnesAreServed(t *testing.T) {
	t.Parallel()
	var broken atomic.Bool
	p := totalsThen("totals", func(rows *saga.Rows[int64], _ rig.Step) error {
		if rows.Source.ID == "c0" && broken.Load() {
			return saga.Unrecoverable(errBroken)
		}
		return nil
	})
	broken.Store(true)
	f := cluster(t, projecting(p))
	n, handled := f.Nodes[0], domain.Handled("bank", "totals")
	f.commit(f.IDs(50, func(string) bool { return true })...)
	lost := f.awaitParked(1)
	require.NoError(t, n.Skip(t.Context(), lost.Subscription, lost.Ref))

	require.NoError(t, n.Rebuild(t.Context(), "bank/totals"))
	again := f.awaitParked(1)
	require.Equal(t, "bank/totals@1.1", again.Subscription)
	require.ErrorIs(t, f.Nodes[1].Rebuild(t.Context(), "bank/totals"), domain.ErrRefused)
	f.Nodes[2].Crash()
	f.start(func(c *troupe.Config) { rig.Alone(c) })
	request := bank.Add.To("c1", rig.Step{By: 1}).WithRequestID("after-the-crash").WaitFor(handled)
	if _, err := n.Send(t.Context(), request); err != nil {
		require.ErrorIs(t, err, domain.ErrUnknown, "it went to the crashed node")
		n.Must(request)
	}
	f.Await("the old rows to be current", func() bool { return rowOf(t, n, p, "*") == 50 })

	broken.Store(false)
	require.NoError(t, n.Resume(t.Context(), again.Subscription, again.Ref))
	f.awaitRebuilt()
	for round := range int64(3) {
		f.awaitProjected(1)
		for _, n := range f.Live() {
			require.Equal(t, 51+round, rowOf(t, n, p, "*"), "the skipped commit is in the new rows, and nothing is twice")
		}
		require.NoError(t, f.Nodes[1].Rebuild(t.Context(), "bank/totals"))
		n.Must(bank.Add.To(fmt.Sprint("new", round), rig.Step{By: 1}))
		f.awaitRebuilt()
	}
	f.Await("the old editions to be removed", func() bool {
		cells, err := f.Store.Cells(t.Context(), []store.Range{{Limit: 1000}})
		require.NoError(t, err)
		for _, cell := range cells[0] {
			if strings.Contains(cell.Key, "/totals@") && !strings.Contains(cell.Key, ".000004") && !strings.HasPrefix(cell.Key, "skip/") {
				return false
			}
		}
		return true
	})
	require.ErrorIs(t, n.Rebuild(t.Context(), "bank/other"), domain.ErrNotFound)
}
