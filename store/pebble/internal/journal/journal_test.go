package journal

import (
	"cmp"
	"fmt"
	"math"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/failure"
)

var (
	info    = store.Info{ID: "test", Partitions: 2}
	account = domain.Kind{Context: "bank", Name: "account"}.Ref("a")
)

// filled returns a journal with 10 commits in partition 0, of which 8 are in two
// segments, and then one commit in partition 1. Each commit has a page of its own.
func filled(t *testing.T) (*Journal, *pebble.DB) {
	t.Helper()
	db, err := pebble.Open("", &pebble.Options{FS: vfs.NewMem()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	j, err := Recover(db, info, new(failure.Latch))
	require.NoError(t, err)
	j.Limits = Limits{SegmentRecords: 4, SegmentAge: math.MaxUint64, ShortHistory: 4}
	for range 10 {
		commit(t, j, db, 0)
	}
	commit(t, j, db, 1)
	return j, db
}

// commit appends the account's next version, whose request id is that version.
func commit(t *testing.T, j *Journal, db *pebble.DB, partition int) {
	t.Helper()
	base := j.Heads()[partition]
	version := int64(base.Position + 1)
	record := store.Record{Ref: account, Version: version, RequestID: fmt.Sprint(version), Events: []store.Event{{Name: "noted"}}}
	results, err := j.Append(db, []store.Append{{Partition: partition, Base: base, Token: 1, Records: []store.Record{record}}})
	require.NoError(t, err)
	require.NoError(t, results[0].Err)
}

func deletePageOf(t *testing.T, j *Journal, db *pebble.DB, position uint64) {
	t.Helper()
	v := j.view(0)
	require.NoError(t, j.read(db, func(r *reader) error {
		_, err := r.recordAt(v, position)
		return cmp.Or(err, db.Delete(r.pages.Key(), pebble.Sync))
	}))
}

func TestRecoverRebuildsTheIndexesAndHeads(t *testing.T) {
	j, db := filled(t)

	recovered, err := Recover(db, info, new(failure.Latch))

	require.NoError(t, err)
	require.EqualValues(t, 8, recovered.indexes[0].segmentsEnd)
	for partition, index := range j.indexes {
		for i := range index.entries {
			index.entries[i].version = 0 // see [entry]
		}
		require.Equal(t, index, recovered.indexes[partition])
	}
	require.Equal(t, j.Heads(), recovered.Heads())
	require.Equal(t, j.writer.end, recovered.writer.end)
	require.Equal(t, j.writer.number, recovered.writer.number)
}

func TestJournalWithAHoleIsRefused(t *testing.T) {
	j, db := filled(t)
	deletePageOf(t, j, db, 9)

	_, err := Recover(db, info, new(failure.Latch))

	require.ErrorIs(t, err, store.ErrDamaged)
}

func TestHoleInASegmentFailsOnlyTheReadsThatMeetIt(t *testing.T) {
	j, db := filled(t)
	deletePageOf(t, j, db, 2)

	j, err := Recover(db, info, new(failure.Latch))

	require.NoError(t, err)
	_, err = j.Tails(db, []store.Span{{Limit: 10}})
	require.ErrorIs(t, err, store.ErrDamaged)
	_, err = j.Tails(db, []store.Span{{After: 3, Limit: 10}})
	require.NoError(t, err)
}

func TestTruncatedSegmentIsDamage(t *testing.T) {
	j, db := filled(t)
	require.NoError(t, db.Set(aggregateKey(nil, 0, j.hasher.aggregate(account), 4), []byte{scannedRequests, 1}, pebble.Sync))

	_, err := j.Load(db, []store.Query{{Ref: account, RequestIDs: []string{"2"}}})

	require.ErrorIs(t, err, store.ErrDamaged)
}

func TestRequestIDsAreFoundByScanByKeyAndInMemory(t *testing.T) {
	j, db := filled(t)

	for id, keyed := range map[string]bool{"2": false, "6": true, "10": false} {
		histories, err := j.Load(db, []store.Query{{Ref: account, RequestIDs: []string{id, "unknown"}}})
		require.NoError(t, err)
		require.Len(t, histories[0].Decided, 1)
		require.Equal(t, id, histories[0].Decided[0].RequestID)
		require.NoError(t, j.read(db, func(r *reader) error {
			_, found := r.get(requestKey(nil, 0, r.aggregate(account), r.request(id)))
			require.Equal(t, keyed, found, id)
			return nil
		}))
	}
}

func TestOldIndexOfAQuietPartitionBecomesASegment(t *testing.T) {
	j, db := filled(t)
	j.Limits.SegmentAge = 1

	commit(t, j, db, 0)

	require.EqualValues(t, 1, j.indexes[1].segmentsEnd)
	require.Empty(t, j.indexes[1].entries)
}
