package journal

import (
	"bytes"
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
)

// saveSnapshots runs after the heads have advanced, so that a usable snapshot is never
// replaced by one of unsynced records. Snapshots are a cache, and need no sync of their own.
func (j *Journal) saveSnapshots(db *pebble.DB, appends []store.Append, results []store.Appended) {
	var batch *pebble.Batch
	for i, result := range results {
		a := &appends[i]
		for k := range a.Records {
			snapshot := a.Records[k].Snapshot
			if snapshot == nil || result.Err != nil {
				continue
			}
			if batch == nil {
				batch = db.NewBatch()
			}
			position := result.Head.Position - uint64(len(a.Records)-1-k)
			value := append(binary.AppendUvarint(binary.LittleEndian.AppendUint64(nil, snapshot.Shape), position), snapshot.Data...)
			_ = batch.Set(snapshotKey(nil, a.Partition, j.hasher.aggregate(a.Records[k].Ref)), value, nil) // only an indexed batch can fail
		}
	}
	if batch == nil {
		return
	}
	defer batch.Close()
	if err := batch.Commit(pebble.NoSync); err != nil {
		_ = j.failure.Fail(err) // the append itself has succeeded
	}
}

// loadSnapshot adds the aggregate's snapshot to the history, if the query can use it.
func (r *reader) loadSnapshot(v *logView, aggregate hash, query *store.Query, history *store.History) {
	if query.Shape == 0 {
		return
	}
	r.key = snapshotKey(r.key, v.partition, aggregate)
	if value, found := r.get(r.key); found && value.Fixed64() == query.Shape {
		if position := value.Uvarint(); position > query.After && position <= v.head.Position {
			history.Snapshot, history.SnapshotAt = bytes.Clone(value.Data), position
		}
	}
}
