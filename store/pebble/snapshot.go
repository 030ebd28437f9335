package pebble

import (
	"bytes"
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
)

// saveSnapshots comes after the records' sync, so that a reader never finds the
// only snapshot beyond the head. Being a cache, they need no sync of their own.
func (s *Store) saveSnapshots(appends []store.Append, results []store.Appended) {
	var batch *pebble.Batch
	for i, result := range results {
		a := &appends[i]
		for j := 0; result.Err == nil && j < len(a.Records); j++ {
			snapshot := a.Records[j].Snapshot
			if snapshot == nil {
				continue
			}
			if batch == nil {
				batch = s.db.NewBatch()
			}
			position := result.Head.Position - uint64(len(a.Records)-1-j)
			value := append(binary.AppendUvarint(binary.LittleEndian.AppendUint64(nil, snapshot.Shape), position), snapshot.Data...)
			_ = batch.Set(snapshotKey(nil, a.Partition, s.hasher.aggregate(a.Records[j].Ref)), value, nil) // only an indexed batch can fail
		}
	}
	if batch == nil {
		return
	}
	defer batch.Close()
	if err := batch.Commit(pebble.NoSync); err != nil {
		_ = s.breakDown(err) // the records are stored all the same
	}
}

// snapshot gives a history the aggregate's snapshot, if the query can use it.
func (r *reader) snapshot(v *view, aggregate hash, query *store.Query, history *store.History) {
	if query.Shape == 0 {
		return
	}
	r.key = snapshotKey(r.key, v.partition, aggregate)
	value, found := r.get(r.key)
	if !found || value.Fixed64() != query.Shape {
		return
	}
	if position := value.Uvarint(); position > query.After && position <= v.head.Position {
		history.Snapshot, history.SnapshotAt = bytes.Clone(value.Data), position
	}
}
