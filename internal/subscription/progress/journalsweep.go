package progress

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/troupe/troupe/store"
)

// skipReadSpace has a link in place of each swept read of another aggregate, if its commit was skipped. The skip's reason
// may quote the state, so an erasure of that aggregate must still find it. The link's value is the [Journal].
const skipReadSpace = "skip-read/"

// SweepJournals removes the entries of commits that their sagas have finished, and reports whether any others are left.
func SweepJournals(ctx context.Context, in store.Store) (left bool, _ error) {
	for cells, err := range store.CellPages(ctx, in, store.Range{Prefix: journalSpace, Limit: page}) {
		if err != nil {
			return true, err
		}
		removed, err := sweepEntries(ctx, in, cells)
		if err != nil {
			return true, err
		}
		left = left || removed < len(cells)
	}
	return left, nil
}

func sweepEntries(ctx context.Context, in store.Store, entries []store.Cell) (removed int, _ error) {
	journals, progress := map[string]Journal{}, map[string]store.Cell{}
	for _, entry := range entries {
		if j, err := decode[Journal](entry); err == nil { // an unreadable one stays, and holds up no other
			journals[entry.Key] = j
			for _, key := range j.progressKeys(in) {
				progress[key] = store.Cell{}
			}
		}
	}
	if len(journals) == 0 {
		return 0, nil
	}
	keys := slices.Sorted(maps.Keys(progress))
	read, err := in.Get(ctx, keys)
	if err != nil {
		return 0, err
	}
	for i, key := range keys {
		progress[key] = read[i]
	}

	links, err := linksToSkips(ctx, in, journals) // after the progress, with which a skip is stored
	if err != nil {
		return 0, err
	}
	swaps := removals(in, journals, progress, links)
	if len(swaps) == 0 {
		return 0, nil
	}
	refusals, err := in.Swap(ctx, swaps)
	for i := range refusals {
		for _, cell := range swaps[i].Cells {
			if refusals[i] == nil && cell.Value == nil {
				removed++
			}
		}
	}
	return removed, err
}

// linksToSkips returns, by the keys of entries, the cells of [skipReadSpace] that must take their places.
func linksToSkips(ctx context.Context, in store.Store, journals map[string]Journal) (map[string]store.Cell, error) {
	var keys []string
	var ranges []store.Range
	for _, key := range slices.Sorted(maps.Keys(journals)) {
		if j := journals[key]; !strings.HasPrefix(key, Subject(j.Ref).within(journalSpace)) {
			keys, ranges = append(keys, key), append(ranges, store.Range{Prefix: skipsAt(j.Ref, j.Version), Limit: 1})
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	skips, err := in.Cells(ctx, ranges)
	links := map[string]store.Cell{}
	for i := range skips {
		if j := journals[keys[i]]; len(skips[i]) > 0 {
			links[keys[i]] = Overwrite(skipReadSpace+strings.TrimPrefix(keys[i], journalSpace), encode(&j))
		}
	}
	return links, err
}

// removals returns a swap for each partition that has finished entries. It rests on the
// progress that was read, which a failover may have lost since.
func removals(in store.Store, journals map[string]Journal, progress, links map[string]store.Cell) []store.Swap {
	swaps, checked := map[int]store.Swap{}, map[int]map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(journals)) {
		j := journals[key]
		var cells []store.Cell
		for _, key := range j.progressKeys(in) {
			cells = append(cells, progress[key])
		}
		if finished, _ := j.isFinished(in, cells); !finished {
			continue
		}
		partition := store.PartitionOf(j.Ref, in.Info().Partitions)
		swap := swaps[partition]
		if checked[partition] == nil {
			checked[partition] = map[string]bool{}
		}
		for _, cell := range cells {
			if cell.Value != nil && !checked[partition][cell.Key] {
				checked[partition][cell.Key], swap.Unchanged = true, append(swap.Unchanged, Unchanged(cell))
			}
		}
		swap.Cells = append(swap.Cells, Overwrite(key, nil))
		if link, found := links[key]; found {
			swap.Cells = append(swap.Cells, link)
		}
		swaps[partition] = swap
	}
	return slices.Collect(maps.Values(swaps))
}
