package pebble

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/fileutil"
)

// answers are all that a ledger's store answers.
type answers struct {
	logs      [ledgerPartitions][]store.Record
	histories []store.History
	cells     [][]store.Cell
}

func readAll(tb testing.TB, s *Store) (h answers, err error) {
	tb.Helper()
	var queries []store.Query
	for partition := range h.logs {
		tail, err := store.ReadTail(tb.Context(), s, store.Span{Partition: partition, Limit: 1000})
		if err != nil {
			return h, err
		}
		h.logs[partition] = tail.Records
		query := store.Query{Partition: partition, Ref: ledgerRef, Limit: 1000}
		for _, record := range h.logs[partition] {
			query.RequestIDs = append(query.RequestIDs, record.RequestID)
		}
		queries = append(queries, query, store.Query{Partition: partition, Ref: ledgerRef, Limit: 1000, Shape: 1})
	}
	if h.histories, err = s.Load(tb.Context(), queries); err != nil {
		return h, err
	}
	h.cells, err = s.Cells(tb.Context(), []store.Range{{Limit: 1000}})
	return h, err
}

// populated returns a store with several tables, blob files and edits in its manifest, and the last writes in its log.
func populated(tb testing.TB, d *disk) *Store {
	tb.Helper()
	s := d.open(tb, ledgerPartitions, tinyLimits)
	var l ledger
	for round := range 3 {
		if round > 0 {
			require.NoError(tb, s.db.Flush())
		}
		for i := range 2 {
			require.NoError(tb, l.write(tb, s, 200))
			require.NoError(tb, store.SwapOne(tb.Context(), s, store.Swap{Cells: []store.Cell{{Key: fmt.Sprint(round, i), Value: []byte("value")}}}))
		}
	}
	return s
}

func (d *disk) files(t *testing.T) map[string][]byte {
	t.Helper()
	names, err := d.List("/data/store/pebble")
	require.NoError(t, err)
	found := map[string][]byte{}
	for _, name := range append(names, "../"+labelFile) {
		name = path.Join("/data/store/pebble", name)
		found[name], _ = fileutil.Read(d, name) // the label may be missing
	}
	delete(found, "/data/store/pebble/LOCK")
	return found
}

// corrupt gives a file other content, or removes it if that is nil.
func (d *disk) corrupt(t *testing.T, name string, content []byte) {
	t.Helper()
	if content == nil {
		require.NoError(t, d.Remove(name))
	} else {
		require.NoError(t, fileutil.Replace(d, name, slices.Clone(content)))
	}
}

// corruptions returns what a failing disk can make of a file's content. Nil is a missing file.
func corruptions(content []byte) map[string][]byte {
	found := map[string][]byte{"missing": nil}
	size := len(strings.TrimRight(string(content), "\x00")) // a log is padded
	if size == 0 {
		return found
	}
	found["empty"], found["halved"], found["a byte short"] = []byte{}, content[:size/2], content[:size-1]
	for _, at := range []int{size / 8, size / 2, size * 7 / 8, size - 3} {
		flipped := slices.Clone(content)
		flipped[at] ^= 1
		found[fmt.Sprint("a bit flipped at ", at)] = flipped
	}
	return found
}

func TestDamageToAnyFileIsReportedOrHarmless(t *testing.T) {
	d := newDisk()
	s := populated(t, d)
	want, err := readAll(t, s)
	require.NoError(t, err)
	s.guard.SaveReceipts() // as a second after the last write
	crashed := d.crash()
	require.NoError(t, s.Close())

	for end, start := range map[string]*disk{"a crash": crashed, "a stop": d.crash()} {
		for name, content := range start.files(t) {
			if end == "a stop" && !isWAL(name) && !strings.Contains(name, "/MANIFEST-") {
				continue // the others are as after a crash
			}
			for how, corrupted := range corruptions(content) {
				what, d := fmt.Sprintf("after %s, %s: %s", end, name, how), start.crash()
				d.corrupt(t, name, corrupted)
				before := d.files(t)
				s, err := d.tryOpen(0, tinyLimits)
				if err != nil {
					require.NotContains(t, err.Error(), "panicked", what)
					require.Equal(t, before, d.files(t), what)
					continue
				}
				if found, err := readAll(t, s); err == nil {
					require.Equal(t, want, found, what)
				} else {
					require.ErrorIs(t, err, store.ErrDamaged, what)
				}
				require.NoError(t, s.Close(), what)
			}
		}
	}
}

func TestStoreWithAMissingWALOpensOnlyWithoutItsReceipts(t *testing.T) {
	d := newDisk()
	s := d.open(t, ledgerPartitions, tinyLimits)
	defer s.Close()
	require.NoError(t, new(ledger).write(t, s, 10))
	s.guard.SaveReceipts()
	crashed := d.crash()

	for name := range crashed.files(t) {
		if isWAL(name) {
			crashed.corrupt(t, name, nil)
		}
	}
	_, err := crashed.tryOpen(0, tinyLimits)
	require.ErrorContains(t, err, ".log is missing")

	// An operator who has no backup accepts the loss.
	crashed.corrupt(t, "/data/store/pebble/receipts.json", nil)
	new(ledger).verify(t, crashed, 0)
}

func TestBlobFileThatVanishesUnderAnOpenStoreFailsOnlyItsReads(t *testing.T) {
	d := newDisk()
	require.NoError(t, populated(t, d).Close())
	s := d.open(t, 0, tinyLimits)
	for name := range d.files(t) {
		if strings.HasSuffix(name, ".blob") {
			d.corrupt(t, name, nil)
		}
	}

	_, err := store.ReadTail(t.Context(), s, store.Span{Limit: 1})

	require.ErrorIs(t, err, store.ErrDamaged)
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "still", Value: []byte("usable")}}}))
	require.NoError(t, s.Close())
}

func TestCompactionThatKeepsFailingFailsTheStoreInsteadOfStallingIt(t *testing.T) {
	d := newDisk()
	s := d.open(t, ledgerPartitions, tinyLimits)
	d.intercept(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileReadAt && strings.HasSuffix(op.Path, ".sst") {
			return errorfs.ErrInjected
		}
		return nil
	})
	var l ledger
	var err error
	for err == nil {
		err = cmp.Or(l.write(t, s, 1), flushIfOpen(s))
	}

	require.ErrorContains(t, s.Close(), "background work keeps failing")
	d.hook.Store(nil)
	l.verify(t, d, len(l.acknowledged))
}
