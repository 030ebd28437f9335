package storetest

import (
	"errors"
	"fmt"
	"math"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/store"
)

func swapsRunInTurn(f *fixture) {
	writing := func(cells ...store.Cell) store.Swap { return store.Swap{Cells: cells} }
	want := []error{nil, store.ErrConflict, nil, store.ErrLost, nil, nil, store.ErrConflict, nil}

	refusals, err := f.Store.Swap(f.Context(), []store.Swap{
		writing(cell("a", "first", 0), cell("b", "first", 0)),
		writing(cell("refused", "", 0), cell("a", "stale", 0)),
		writing(store.Cell{Key: "a", Value: []byte("second"), Revision: 1, Was: []byte("first")}),
		{Cells: []store.Cell{cell("a", "lost", 2)}, RestsOn: []store.Mark{{Head: store.Head{Position: 1, Token: 1}}}},
		writing(store.Cell{Key: "b", Revision: 1}),
		writing(cell("b", "anew", 0), cell("a", "third", store.AnyRevision)),
		{Unchanged: []store.Cell{{Key: "a", Revision: 2}}},
		{Unchanged: []store.Cell{{Key: "a", Revision: 3}}},
	})

	require.NoError(f, err)
	require.Len(f, refusals, len(want))
	for i := range want {
		require.ErrorIs(f, refusals[i], want[i], "swap %d", i)
	}
	require.Equal(f, []store.Cell{cell("a", "third", 3), cell("b", "anew", 1)}, f.cells("", "", all))
	refusals, err = f.Store.Swap(f.Context(), nil)
	require.NoError(f, err)
	require.Empty(f, refusals)
}

func swapChecksUnchanged(f *fixture) {
	require.NoError(f, f.swap(cell("guard", "value", 0)))
	guarded := func(unchanged store.Cell) error {
		return f.swapOne(store.Swap{Cells: []store.Cell{cell("key", "", 0)}, Unchanged: []store.Cell{{Key: "absent"}, unchanged}})
	}

	require.ErrorIs(f, guarded(store.Cell{Key: "guard"}), store.ErrConflict)
	require.ErrorIs(f, guarded(store.Cell{Key: "other", Revision: 1}), store.ErrConflict)
	require.ErrorIs(f, guarded(store.Cell{Key: "guard", Revision: store.AnyRevision, Was: []byte("other")}), store.ErrConflict)
	require.NoError(f, guarded(store.Cell{Key: "guard", Value: []byte("ignored"), Revision: 1, Was: []byte("value")}))

	require.Equal(f, []store.Cell{cell("guard", "value", 1), cell("key", "", 1)}, f.cells("", "", all))
}

func crossedSwapsNeverBothWin(f *fixture) {
	for round := range 4 * rounds {
		keys := [...]string{fmt.Sprint(round, "/left"), fmt.Sprint(round, "/right")}
		var group errgroup.Group
		for i := range keys {
			group.Go(func() error {
				_, err := conflicts(f.swapOne(store.Swap{Cells: []store.Cell{cell(keys[i], "", 0)}, Unchanged: []store.Cell{{Key: keys[1-i]}}}))
				return err
			})
		}
		require.NoError(f, group.Wait())
		require.Len(f, f.cells(fmt.Sprint(round, "/"), "", all), 1)
	}
}

func swapRestsOnMarks(f *fixture) {
	log := append(f.add(commit("a", 1), commit("a", 2)), f.add(commit("a", 3))...)
	first, last := log[0].Head, log[2].Head
	sound := []store.Mark{{Head: first}, {Head: last}, {}, {Partition: 1}, {Partition: 2, Head: f.put(creation(2, "b"))[0].Head}}
	for _, lost := range []store.Mark{
		{Head: store.Head{Position: 1, Token: last.Token}}, // the log has grown again past what it lost
		{Head: store.Head{Position: 3, Token: first.Token}},
		{Head: store.Head{Position: 4, Token: last.Token}},
		{Head: store.Head{Position: math.MaxUint64, Token: last.Token}},
		{Head: store.Head{Token: first.Token}},
		{Partition: 1, Head: first},
	} {
		marks := append([]store.Mark{sound[0], lost}, sound...)
		refusals, err := f.Store.Swap(f.Context(), []store.Swap{
			{RestsOn: marks, Cells: []store.Cell{cell("key", "", 0)}},
			{RestsOn: marks, Cells: []store.Cell{cell("key", "stale", 9)}},
			{RestsOn: marks},
			{RestsOn: sound},
		})
		require.NoError(f, errors.Join(err, refusals[3]))
		for _, refusal := range refusals[:3] {
			require.ErrorIs(f, refusal, store.ErrLost, "%v", lost)
			require.NotErrorIs(f, refusal, store.ErrConflict)
		}
	}
	require.NoError(f, f.swapOne(store.Swap{RestsOn: sound, Cells: []store.Cell{cell("key", "", 0)}}))
}

func checkDoesNotSync(f *fixture) {
	if f.HoldSync == nil {
		f.Skip("the store cannot hold a sync open")
	}
	check := store.Swap{Unchanged: []store.Cell{{Key: "key", Revision: 1}}, RestsOn: []store.Mark{{Head: f.add(commit("a", 1))[0].Head}}}
	require.NoError(f, f.swap(cell("key", "", 0)))
	held, release := f.HoldSync()
	defer release()
	returned := make(chan error, 1)

	go func() { returned <- f.swapOne(check) }()

	select {
	case err := <-returned:
		require.NoError(f, err)
	case <-held:
		require.Fail(f, "the swap syncs")
	}
}
