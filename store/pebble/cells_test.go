package pebble

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/journal"
)

func TestReadThatAwaitsASyncHoldsUpNoSwap(t *testing.T) {
	d := newDisk()
	s := d.open(t, 1, journal.DefaultLimits)
	defer s.Close()
	var calls errgroup.Group
	held, release := d.holdSync()
	// Each swap is visible to Pebble before the next begins, though no sync ends.
	for _, key := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
		calls.Go(func() error {
			return store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: key, Value: []byte{}}}})
		})
		<-held
		for ; ; runtime.Gosched() {
			if _, value, err := s.db.Get(cellKey(key)); err == nil {
				require.NoError(t, value.Close())
				break
			}
		}
		calls.Go(func() error { _, err := s.Get(t.Context(), []string{key}); return err })
	}

	release()
	require.NoError(t, calls.Wait())
}
