package pebble

import (
	"flag"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/fileutil"
	"github.com/troupe/troupe/store/pebble/internal/journal"
)

func TestCrashAtAnySyncLosesNothingAcknowledged(t *testing.T) {
	type crash struct {
		disk         *disk
		acknowledged int
	}
	var (
		mu           sync.Mutex
		crashes      []crash
		acknowledged atomic.Int64
		l            ledger
	)
	d, random := newDisk(), rand.New(rand.NewPCG(1, 2))
	d.intercept(func(op errorfs.Op) error {
		if isSync(op) && !strings.HasSuffix(op.Path, fileutil.TempSuffix) {
			mu.Lock()
			defer mu.Unlock()
			count := int(acknowledged.Load())
			torn := &disk{MemFS: d.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 70, RNG: random})}
			crashes = append(crashes, crash{d.crash(), count}, crash{torn, count})
		}
		return nil
	})
	// The first run makes the store, and the second recovers it.
	for run := range 2 {
		s := d.open(t, ledgerPartitions, tinyLimits)
		for i := range 3 {
			require.NoError(t, l.write(t, s, 1000))
			acknowledged.Store(int64(len(l.acknowledged)))
			if run == 0 && i == 0 { // so that the flush of Close uses the first log again
				require.NoError(t, s.db.Flush())
			}
		}
		require.NoError(t, s.Close())
	}

	require.Greater(t, len(crashes), 2*8)
	for _, w := range crashes {
		l.verify(t, w.disk, w.acknowledged)
	}
}

func TestFailingDiskAcknowledgesNothingAndEndsNoProcess(t *testing.T) {
	is := func(kind errorfs.OpKind) func(errorfs.Op) bool {
		return func(op errorfs.Op) bool { return op.Kind == kind }
	}
	for name, fault := range map[string]struct {
		file  string
		fails func(errorfs.Op) bool
	}{
		"syncing the log":      {".log", isSync},
		"writing the log":      {".log", is(errorfs.OpFileWrite)},
		"starting a new log":   {".log", is(errorfs.OpCreate)},
		"writing a table":      {".sst", is(errorfs.OpFileWrite)},
		"syncing the manifest": {"MANIFEST", isSync},
	} {
		t.Run(name, func(t *testing.T) {
			var l ledger
			d := newDisk()
			s := d.open(t, ledgerPartitions, tinyLimits)
			require.NoError(t, l.write(t, s, 1))
			d.intercept(func(op errorfs.Op) error {
				if strings.Contains(op.Path, fault.file) && fault.fails(op) {
					return syscall.ENOSPC
				}
				return nil
			})

			err := l.write(t, s, 30<<10)
			for writes := 1; err == nil && writes < 8; writes++ {
				err = l.write(t, s, 30<<10)
			}
			if err == nil {
				_ = flushIfOpen(s) // waits for the tables, which are written in the background
				err = l.write(t, s, 1)
			}

			require.ErrorIs(t, err, syscall.ENOSPC)
			_, err = s.Heads(t.Context())
			require.ErrorIs(t, err, store.ErrUnavailable)
			require.ErrorIs(t, s.Close(), syscall.ENOSPC)
			d.hook.Store(nil)
			l.verify(t, d.crash(), len(l.acknowledged))
			l.verify(t, d, len(l.acknowledged))
		})
	}
}

// Two runs cover all that a store does: it is made, appends, swaps, starts new logs,
// flushes, closes and opens again. Each operation that they need fails in its turn.
func TestAnyOneFailedOperationLosesNothingAcknowledged(t *testing.T) {
	run := func(d *disk, l *ledger) {
		s, err := d.tryOpen(ledgerPartitions, tinyLimits)
		if err != nil {
			require.NotContains(t, err.Error(), "panicked")
			return
		}
		if heads, err := s.Heads(t.Context()); err == nil && heads[0].Position == uint64(len(l.acknowledged)) && l.write(t, s, 400) == nil {
			_ = store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "key", Value: []byte("value"), Revision: store.AnyRevision}}})
		}
		_ = s.Close()
		require.False(t, s.panicked.Load())
	}
	stride := 1
	if !*everyFault {
		stride = 11
	}
	for target := int64(1 + rand.IntN(stride)); ; target += int64(stride) {
		var count atomic.Int64
		var l ledger
		d := newDisk()
		d.intercept(func(op errorfs.Op) error {
			if count.Add(1) == target {
				t.Logf("operation %d fails: kind %d, on %s", target, op.Kind, op.Path)
				return syscall.ENOSPC
			}
			return nil
		})
		run(d, &l)
		run(d, &l)
		d.hook.Store(nil)
		if count.Load() < target {
			require.Len(t, l.acknowledged, 2*recordsPerAppend)
			return
		}
		l.verify(t, d.crash(), len(l.acknowledged))
		l.verify(t, d, len(l.acknowledged))
	}
}

var everyFault = flag.Bool("every-fault", false, "fail every operation in turn, and not a sample")

func TestFailedSyncOfASwapIsInDoubtAndNeverRead(t *testing.T) {
	d := newDisk()
	s := d.open(t, 1, journal.DefaultLimits)
	d.intercept(func(op errorfs.Op) error {
		if isSync(op) {
			return syscall.EIO
		}
		return nil
	})

	err := store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "key", Value: []byte("value")}}})

	require.ErrorIs(t, err, syscall.EIO)
	require.NotErrorIs(t, err, store.ErrUnavailable)
	_, err = s.Cells(t.Context(), []store.Range{{Limit: 1}})
	require.ErrorIs(t, err, store.ErrUnavailable)
	require.ErrorIs(t, s.Close(), syscall.EIO)
}

func TestDiskThatFailsDuringOpenIsReportedAndLosesNothing(t *testing.T) {
	var l ledger
	written := newDisk()
	s := written.open(t, ledgerPartitions, tinyLimits)
	require.NoError(t, l.write(t, s, 1))
	require.NoError(t, s.Close())

	for acknowledged, start := range map[int]*disk{0: newDisk(), len(l.acknowledged): written} {
		for good := int64(0); ; good++ {
			var syncs atomic.Int64
			d := start.crash()
			d.intercept(func(op errorfs.Op) error {
				if isSync(op) && syncs.Add(1) > good {
					return syscall.EIO
				}
				return nil
			})
			s, err := d.tryOpen(ledgerPartitions, tinyLimits)
			d.hook.Store(nil)
			if err == nil {
				require.NotZero(t, good)
				_ = s.Close() // a sync in the background may have failed
				break
			}
			require.ErrorIs(t, err, syscall.EIO)
			l.verify(t, d, acknowledged)
		}
	}
}
