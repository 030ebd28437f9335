package pebble

import (
	"crypto/rand"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/journal"
)

var (
	quiet = slog.New(slog.DiscardHandler)
	// tinyLimits take a few records through segments, keyed request ids and a moving replay offset.
	tinyLimits = journal.Limits{SegmentRecords: 4, SegmentAge: 2 << 10, ShortHistory: 2}
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// disk is a file system in memory that can crash, and that shows each operation to a hook first.
type disk struct {
	*vfs.MemFS
	hook atomic.Pointer[func(errorfs.Op) error]
}

func newDisk() *disk { return &disk{MemFS: vfs.NewCrashableMem()} }

func (d *disk) intercept(hook func(errorfs.Op) error) { d.hook.Store(&hook) }

// crash returns what a power failure would leave: all that was synced, and nothing else.
func (d *disk) crash() *disk { return &disk{MemFS: d.CrashClone(vfs.CrashCloneCfg{})} }

func (d *disk) tryOpen(partitions int, l journal.Limits) (*Store, error) {
	files := errorfs.Wrap(d.MemFS, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if hook := d.hook.Load(); hook != nil {
			return (*hook)(op)
		}
		return nil
	}))
	s, err := Open("/data/store", Options{Partitions: partitions, Logger: quiet, FS: files})
	if err == nil {
		s.journal.Limits = l
	}
	return s, err
}

func (d *disk) open(tb testing.TB, partitions int, l journal.Limits) *Store {
	tb.Helper()
	s, err := d.tryOpen(partitions, l)
	require.NoError(tb, err)
	return s
}

func (d *disk) holdSync() (held <-chan struct{}, release func()) {
	reached, released := make(chan struct{}), make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	d.intercept(func(op errorfs.Op) error {
		if isSync(op) && isWAL(op.Path) {
			reach()
			<-released
		}
		return nil
	})
	return reached, func() { close(released) }
}

// flushIfOpen is for a store that may have failed, and so closed its database.
func flushIfOpen(s *Store) error {
	_, err := whileOpen(s, func() (any, error) { return nil, s.db.Flush() })
	return err
}

func isWAL(path string) bool { return strings.HasSuffix(path, ".log") }

func isSync(op errorfs.Op) bool {
	return op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData
}

// ledger appends to one aggregate in each partition, and remembers what was acknowledged.
type ledger struct{ acknowledged []store.Record }

const ledgerPartitions, recordsPerAppend = 2, 3

var ledgerRef = domain.Kind{Context: "bank", Name: "account"}.Ref("a")

// write makes one call, whose records each have an event of the given size.
func (l *ledger) write(tb testing.TB, s *Store, size int) error {
	tb.Helper()
	var base store.Head
	if count := len(l.acknowledged); count > 0 {
		base = l.acknowledged[count-1].Head
	}
	records := make([]store.Record, recordsPerAppend)
	for i := range records {
		head := store.Head{Position: base.Position + uint64(i) + 1, Token: base.Token + 1}
		records[i] = store.Record{
			Head: head, Ref: ledgerRef, Version: int64(head.Position), RequestID: rand.Text(),
			Events: []store.Event{{Name: "noted", Data: []byte(strings.Repeat("1", size))}},
		}
	}
	records[0].Snapshot = &store.Snapshot{Shape: 1, Data: []byte("state")}
	appends := make([]store.Append, ledgerPartitions)
	for partition := range appends {
		appends[partition] = store.Append{Partition: partition, Base: base, Token: base.Token + 1, Records: records}
	}
	results, err := s.Append(tb.Context(), appends)
	for _, result := range results {
		require.NoError(tb, result.Err)
		for i := range records {
			records[i].Number = result.Number
		}
	}
	if records[0].Snapshot = nil; err == nil {
		l.acknowledged = append(l.acknowledged, records...)
	}
	return err
}

// verify opens a disk, and requires whole appends without a gap, at least the
// given number of them acknowledged ones, and a store that takes further writes.
func (l *ledger) verify(t *testing.T, d *disk, acknowledged int) {
	t.Helper()
	s := d.open(t, ledgerPartitions, tinyLimits)
	defer func() { require.NoError(t, s.Close()) }()
	var found ledger
	for partition := range ledgerPartitions {
		tail, err := store.ReadTail(t.Context(), s, store.Span{Partition: partition, Limit: 1 << 20})
		require.NoError(t, err)
		log := tail.Records
		require.EqualValues(t, tail.Head.Position, len(log))
		require.Zero(t, len(log)%recordsPerAppend, "an append was torn")
		require.GreaterOrEqual(t, len(log), acknowledged, "an acknowledged record was lost")
		query := store.Query{Partition: partition, Ref: ledgerRef, Limit: len(log)}
		for i, record := range l.acknowledged[:acknowledged] {
			require.Equal(t, record, log[i])
			query.RequestIDs = append(query.RequestIDs, record.RequestID)
		}
		histories, err := s.Load(t.Context(), []store.Query{query})
		require.NoError(t, err)
		require.Equal(t, log, histories[0].Records)
		require.Len(t, histories[0].Decided, acknowledged)
		found.acknowledged = log
	}
	require.NoError(t, found.write(t, s, 1))
}
