package pebble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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

// formatOne returns a disk with the sample of format 1.
func formatOne(t *testing.T) *disk {
	d := newDisk()
	_, err := vfs.Clone(vfs.Default, d.MemFS, "../../cmd/troupe/internal/format/testdata/1/pebble", "/data/store", vfs.CloneSync)
	require.NoError(t, err)
	for _, dir := range []string{"/", "/data", "/data/store", "/data/store/pebble"} {
		require.NoError(t, fileutil.SyncDir(d.MemFS, dir))
	}
	return d
}

func formatOn(t *testing.T, d *disk) int {
	_, format, err := readLabel(d.MemFS, "/data/store", 0)
	require.NoError(t, err)
	return format
}

// byNumber returns all records, and requires their numbers to rise within each log.
func byNumber(t *testing.T, s *Store) (all []store.Record) {
	compare := func(a, b store.Record) int { return cmp.Compare(a.Number, b.Number) }
	for partition := range s.info.Partitions {
		tail, err := store.ReadTail(t.Context(), s, store.Span{Partition: partition, Limit: 1 << 20})
		require.NoError(t, err)
		require.EqualValues(t, tail.Head.Position, len(tail.Records))
		require.True(t, slices.IsSortedFunc(tail.Records, compare))
		all = append(all, tail.Records...)
	}
	slices.SortStableFunc(all, compare)
	return all
}

func TestRecordsOfFormat1AreInTheirExactOrderAndBeforeAllLaterOnes(t *testing.T) {
	d := formatOne(t)
	s := d.open(t, 0, journal.DefaultLimits)
	old := byNumber(t, s)
	results, err := s.Append(t.Context(), []store.Append{{Token: 1, Records: []store.Record{{Ref: ledgerRef, RequestID: "new"}}}})
	require.NoError(t, cmp.Or(err, results[0].Err, s.Close()))

	s = d.open(t, 0, journal.DefaultLimits)
	defer s.Close()
	all := byNumber(t, s)
	require.True(t, slices.EqualFunc(old, all[:len(all)-1], func(a, b store.Record) bool { return a.Number == b.Number && a.Head == b.Head }))
	var decisions []string
	for i, record := range all {
		require.Equal(t, i < len(old), record.Legacy)
		require.True(t, i == 0 || record.Number > all[i-1].Number)
		if len(record.RequestID) == len("decision-0") && record.RequestID[:9] == "decision-" {
			decisions = append(decisions, record.RequestID)
		}
	}
	require.Len(t, decisions, 10)
	require.True(t, slices.IsSorted(decisions), "they were sent one by one, to several partitions, in one millisecond: %v", decisions)

	require.Equal(t, store.Format, formatOn(t, d))
	copyIsCurrent, err := s.checkLabel()
	require.NoError(t, err)
	require.True(t, copyIsCurrent)
}

func TestRecordsOfFormat1CanBeErased(t *testing.T) {
	ctx, d := t.Context(), formatOne(t)
	s := d.open(t, 0, journal.DefaultLimits)
	want := byNumber(t, s)
	var erasures []store.Erasure
	for i := range want {
		if was := want[i]; strings.Contains(fmt.Sprintf("%s", was.Events), "pence") {
			now := store.Record{Erased: true, Events: []store.Event{{Name: "erased", Data: []byte("{}")}}}
			replacement := store.Replacement{Was: was, Now: now}
			erasures = append(erasures, store.Erasure{Partition: store.PartitionOf(was.Ref, s.info.Partitions), Ref: was.Ref, Records: []store.Replacement{replacement}})
			want[i] = replacement.Result()
		}
	}
	sample := person{marker: string(erasures[0].Records[0].Was.Events[0].Data)}
	require.NotEmpty(t, sample.traces(t, d))
	for cells, err := range store.CellPages(ctx, s, store.Range{Limit: 1000}) {
		for i := range cells {
			cells[i].Value = nil
		}
		require.NoError(t, cmp.Or(err, store.SwapOne(ctx, s, store.Swap{Cells: cells})))
	}

	refusals, err := s.Erase(ctx, erasures)
	require.NoError(t, cmp.Or(err, cmp.Or(refusals...), s.Purge(ctx)))

	sample.requireGone(t, d, s)
	require.NoError(t, s.Close())
	s = d.open(t, 0, journal.DefaultLimits)
	defer s.Close()
	require.Equal(t, want, byNumber(t, s))
}

func TestMigrationThatIsCutShortIsWholeOrUndone(t *testing.T) {
	sample := formatOne(t)
	s := sample.crash().open(t, 0, journal.DefaultLimits)
	want, err := s.Heads(t.Context())
	require.NoError(t, cmp.Or(err, s.Close()))

	formats := map[int]bool{}
	for target := int64(1); ; target++ {
		d := sample.crash()
		var syncs atomic.Int64
		d.intercept(func(op errorfs.Op) error {
			if isSync(op) && syncs.Add(1) >= target {
				return syscall.EIO
			}
			return nil
		})
		s, failure := d.tryOpen(0, journal.DefaultLimits)
		crashed := d.crash()
		formats[formatOn(t, crashed)] = true
		if failure == nil {
			_ = s.Close() // its syncs may fail
			require.Equal(t, store.Format, formatOn(t, crashed), "an older build could open what this one goes on to write")
			break
		}
		s = crashed.open(t, 0, journal.DefaultLimits)
		heads, err := s.Heads(t.Context())
		require.NoError(t, cmp.Or(err, s.Close()))
		require.Equal(t, want, heads)
	}
	require.Len(t, formats, 2)
}
