package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
)

func cellsCompareAndSwap(f *fixture) {
	require.ErrorIs(f, f.swap(cell("key", "early", 1)), store.ErrConflict)
	require.NoError(f, f.swap(cell("key", "\x00\xff", 0)))
	require.ErrorIs(f, f.swap(cell("key", "again", 0)), store.ErrConflict)
	require.Equal(f, []store.Cell{cell("key", "\x00\xff", 1)}, f.cells("", "", all))

	require.NoError(f, f.swap(cell("key", "", 1)))
	require.Equal(f, []store.Cell{cell("key", "", 2)}, f.cells("", "", all), "an empty value is not a nil one")

	require.ErrorIs(f, f.swap(store.Cell{Key: "key", Revision: 1}), store.ErrConflict)
	require.NoError(f, f.swap(store.Cell{Key: "key", Revision: 2}, store.Cell{Key: "absent"}))
	require.Empty(f, f.cells("", "", all))

	require.NoError(f, f.swap(cell("key", "anew", 0)))
	require.NoError(f, f.swap())
	require.Equal(f, []store.Cell{cell("key", "anew", 1)}, f.cells("", "", all))

	late := store.Cell{Key: "key", Value: []byte("late"), Revision: 1, Was: []byte("\x00\xff")}
	require.ErrorIs(f, f.swap(late), store.ErrConflict, "it read the revision 1 of before the removal")
	late.Was = []byte("anew")
	require.NoError(f, f.swap(late))
	require.Equal(f, []store.Cell{cell("key", "late", 2)}, f.cells("", "", all))
}

func swapReplacesAnyRevision(f *fixture) {
	require.NoError(f, f.swap(cell("kept", "old", 0), cell("removed", "old", 0)))
	require.NoError(f, f.swap(cell("kept", "new", store.AnyRevision), cell("made", "new", store.AnyRevision),
		store.Cell{Key: "removed", Revision: store.AnyRevision}, store.Cell{Key: "absent", Revision: store.AnyRevision}))
	require.Equal(f, []store.Cell{cell("kept", "new", 2), cell("made", "new", 1)}, f.cells("", "", all))
}

func cellsAreReadByKey(f *fixture) {
	require.NoError(f, f.swap(cell("a", "", 0), cell("ab", "value", 0), cell("z", "last", 0)))
	cells, err := f.Store.Get(f.Context(), []string{"z", "aa", "a", "ab", "z"})
	require.NoError(f, err)
	require.Equal(f, []store.Cell{cell("z", "last", 1), {Key: "aa"}, cell("a", "", 1), cell("ab", "value", 1), cell("z", "last", 1)}, cells)
}

func swapIsAllOrNone(f *fixture) {
	require.NoError(f, f.swap(cell("a", "old", 0), cell("b", "old", 0), cell("z", "old", 0)))
	before := f.cells("", "", all)

	err := f.swap(cell("a", "new", 1), store.Cell{Key: "b", Revision: 1}, cell("c", "new", 0), cell("z", "new", 2))

	require.ErrorIs(f, err, store.ErrConflict)
	require.Equal(f, before, f.cells("", "", all))
}

func cellsAreListedInOrder(f *fixture) {
	var cells []store.Cell
	for _, key := range []string{"A", "a", "a%", "a/", "a/10", "a/2", "a/B", "a/b", "a/é", "a/\U0010ffff", "a0", "a_", "b"} {
		require.NoError(f, f.swap(cell(key, key, 0)))
		cells = append(cells, cell(key, key, 1))
	}
	require.Equal(f, cells, f.cells("", "", all))
	require.Equal(f, cells[3:10], f.cells("a/", "", all))
	require.Equal(f, cells[3:5], f.cells("a/", "A", 2))
	require.Equal(f, cells[5:7], f.cells("a/", "a/10", 2))
	require.Equal(f, cells[2:3], f.cells("a%", "", all))
	require.Equal(f, cells[11:12], f.cells("a_", "", all))
	require.Empty(f, f.cells("a/", "a0", all))
	require.Empty(f, f.cells("", "", 0))

	for _, key := range []string{"c/1", "c/2", "c/3", "c/4"} {
		require.NoError(f, f.swap(cell(key, strings.Repeat("x", store.PageBytes/2), 0)))
	}
	require.Len(f, f.cells("c/", "", all), 3, "a page ends with the cell that takes it past its bytes")
}

func rangesHaveTheirOwnBounds(f *fixture) {
	large := strings.Repeat("x", store.PageBytes+1)
	require.NoError(f, f.swap(cell("a/1", large, 0), cell("a/2", "", 0), cell("b/1", "", 0), cell("b/2", "", 0)))
	ranges := []store.Range{
		{Prefix: "b/", Limit: 1}, {Prefix: "a/", Limit: all}, {Prefix: "none", Limit: all}, {After: "a/1", Limit: all}, {Prefix: "b/"},
	}

	lists, err := f.Store.Cells(f.Context(), ranges)

	require.NoError(f, err)
	require.Len(f, lists, len(ranges))
	for i, want := range []string{"b/1 ", "a/1 ", "", "a/2 b/1 b/2 ", ""} {
		var keys strings.Builder
		for _, cell := range lists[i] {
			keys.WriteString(cell.Key + " ")
		}
		require.Equal(f, want, keys.String(), "range %d", i)
	}
}

func swapsLoseNoUpdate(f *fixture) {
	require.NoError(f, f.swap(cell("left", "", 0), cell("right", "", 0)))
	f.concurrently(func(int, int) error {
		for {
			lists, err := f.Store.Cells(f.Context(), []store.Range{{Prefix: "left", Limit: all}, {Prefix: "right", Limit: all}})
			if err != nil {
				return err
			}
			cells := slices.Concat(lists...)
			if len(cells) != 2 || cells[0].Revision != cells[1].Revision {
				return fmt.Errorf("read half of a swap: %v", cells)
			}
			if err := f.swap(cells...); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	})
	const revision = 1 + writers*rounds
	require.Equal(f, []store.Cell{cell("left", "", revision), cell("right", "", revision)}, f.cells("", "", all))
}
