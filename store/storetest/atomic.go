package storetest

import (
	"cmp"
	"fmt"
	"runtime"
	"strconv"
	"sync/atomic"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/store"
)

// atomicCreations returns one atomic call that creates an aggregate in each partition.
func atomicCreations(id string) (appends []store.Append) {
	for partition := range partitions {
		appends = append(appends, creation(partition, id))
	}
	appends[0].Atomic = true
	return appends
}

func atomicAppendsAreAllOrNone(f *fixture) {
	f.put(creation(1, "taken"))
	before := f.heads()
	for _, result := range f.try(atomicCreations("taken")...) {
		require.ErrorIs(f, result.Err, store.ErrConflict)
	}
	require.Equal(f, before, f.heads())

	results := f.try(atomicCreations("free")...)
	for partition, result := range results {
		require.NoError(f, result.Err)
		require.Equal(f, results[0].Number, result.Number)
		require.Equal(f, result.Head, f.heads()[partition])
	}
}

func atomicAppendsAppearTogether(f *fixture) {
	var spans []store.Span
	for partition := range partitions {
		spans = append(spans, store.Span{Partition: partition})
	}
	var done atomic.Bool
	var group errgroup.Group
	group.Go(func() error {
		defer done.Store(true)
		for i := range 30 {
			results, err := f.Store.Append(f.Context(), atomicCreations(strconv.Itoa(i)))
			if err != nil || results[0].Err != nil {
				return cmp.Or(err, fmt.Errorf("an atomic call failed: %v", results))
			}
		}
		return nil
	})
	group.Go(func() error {
		for ; !done.Load(); runtime.Gosched() {
			tails, err := f.Store.Tails(f.Context(), spans)
			if err != nil {
				return err
			}
			for _, tail := range tails {
				if tail.Head.Position != tails[0].Head.Position {
					return fmt.Errorf("one read has logs of %d and %d records", tails[0].Head.Position, tail.Head.Position)
				}
			}
		}
		return nil
	})
	require.NoError(f, group.Wait())
}
