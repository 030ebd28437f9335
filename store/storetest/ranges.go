package storetest

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
)

// rangesGoBothWays compares every combination of some bounds with a plain filter.
func rangesGoBothWays(f *fixture) {
	keys := []string{
		"\x01", "A", "a", "a/", "a/1", "a/10", "a/2", "a/\x7f", "a/\x7fx", "a/é", "a/\ud7ff", "a/\ud7ffx", "a/\ue000",
		"a/\U0010ffff", "a/\U0010ffffx", "a0", "b", "\U0010ffff", "\U0010ffffx",
	}
	var cells []store.Cell
	for _, key := range keys {
		cells = append(cells, cell(key, key, 0))
	}
	require.NoError(f, f.swap(cells...))
	var ranges []store.Range
	for _, prefix := range []string{"", "a/", "a/1", "a/\x7f", "a/\ud7ff", "a/\U0010ffff", "none", "\U0010ffff"} {
		for _, after := range []string{"", "A", "a/", "a/10", "b"} {
			for _, before := range []string{"", "A", "a/", "a/10", "a/3", "z"} {
				for _, limit := range []int{0, 2, all} {
					r := store.Range{Prefix: prefix, After: after, Before: before, Limit: limit}
					ranges = append(ranges, r)
					r.Descending = true
					ranges = append(ranges, r)
				}
			}
		}
	}

	lists, err := f.Store.Cells(f.Context(), ranges)

	require.NoError(f, err)
	for i, r := range ranges {
		var want []store.Cell
		for _, key := range keys {
			if strings.HasPrefix(key, r.Prefix) && key > r.After && (r.Before == "" || key < r.Before) {
				want = append(want, cell(key, key, 1))
			}
		}
		if r.Descending {
			slices.Reverse(want)
		}
		same(f, want[:min(len(want), r.Limit)], lists[i], "%+v", r)
	}
}

func descendingRangesPage(f *fixture) {
	for _, key := range []string{"b", "c/1", "c/2", "c/3", "c/4", "d"} {
		require.NoError(f, f.swap(cell(key, strings.Repeat("x", store.PageBytes/2), 0)))
	}
	var keys strings.Builder
	for page, err := range store.CellPages(f.Context(), f.Store, store.Range{Prefix: "c/", Descending: true, Limit: all}) {
		require.NoError(f, err)
		for _, cell := range page {
			keys.WriteString(cell.Key + " ")
		}
		keys.WriteString("| ")
	}
	require.Equal(f, "c/4 c/3 c/2 | c/1 | ", keys.String())
}
