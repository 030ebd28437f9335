package journal

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

// pageBytes is the size at which a page is full. It bounds what must be read to reach one record.
const pageBytes = 4 << 10

// Append is [store.Store.Append].
func (j *Journal) Append(db *pebble.DB, appends []store.Append) ([]store.Appended, error) {
	defer j.lockPartitions(appends)()
	if err := j.failure.Err(); err != nil {
		return nil, err // the append that we waited for may have failed, leaving its head in doubt
	}
	results := make([]store.Appended, len(appends))
	if write := j.check(db, appends, results); store.FailTogether(appends, results) || !write {
		return results, nil
	}
	batch := db.NewBatch()
	defer batch.Close()
	if err := j.failure.AwaitSync(batch, j.write(db, batch, appends, results)); err != nil {
		return nil, err
	}
	j.mu.Lock()
	for i := range appends {
		if results[i].Err == nil {
			j.heads[appends[i].Partition] = results[i].Head
		}
	}
	j.mu.Unlock()
	j.saveSnapshots(db, appends, results)
	return results, nil
}

// lockPartitions locks in ascending order, so that concurrent appends cannot deadlock.
func (j *Journal) lockPartitions(appends []store.Append) (unlock func()) {
	partitions := make([]int, len(appends))
	for i := range appends {
		partitions[i] = appends[i].Partition
	}
	slices.Sort(partitions)
	for _, partition := range partitions {
		j.appending[partition].Lock()
	}
	return func() {
		for _, partition := range partitions {
			j.appending[partition].Unlock()
		}
	}
}

// check sets each result to an error or the current head, and reports whether there is anything to write.
func (j *Journal) check(db *pebble.DB, appends []store.Append, results []store.Appended) (write bool) {
	for i := range appends {
		a := &appends[i]
		if results[i].Head = j.heads[a.Partition]; a.Base != results[i].Head || len(a.Absent) > 0 {
			v := j.view(a.Partition)
			if err := j.read(db, func(r *reader) error { return r.conflict(v, a) }); err != nil {
				results[i] = store.Appended{Err: err}
			}
		}
		write = write || results[i].Err == nil && len(a.Records) > 0
	}
	return write
}

// conflict returns [store.ErrConflict] unless the condition of [store.Append] holds.
func (r *reader) conflict(v *logView, a *store.Append) error {
	for _, ref := range a.Absent {
		for range r.history(v, r.aggregate(ref), 0, false) {
			return store.ErrConflict
		}
	}
	if a.Base == v.head {
		return nil
	} else if a.AtEnd {
		return store.ErrConflict
	}
	if found, err := r.contains(v, a.Base); !found {
		return cmp.Or(err, store.ErrConflict)
	}
	for ref := range a.Touches {
		for range r.history(v, r.aggregate(ref), a.Base.Position, false) {
			return store.ErrConflict
		}
	}
	return nil
}

// write adds the appends that passed their check to the batch, completes their results, and applies it.
func (j *Journal) write(db *pebble.DB, batch *pebble.Batch, appends []store.Append, results []store.Appended) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	w := &j.writer
	w.batch, w.value = batch, w.value[:0]
	next := w.number + 1
	for i := range appends {
		if results[i].Err == nil {
			w.addRecords(j.hasher, &appends[i], next, &results[i])
		}
	}
	w.endPage()
	w.addDueSegments(j.Limits, j.filters)
	if err := db.ApplyNoSyncWait(batch, pebble.Sync); err != nil {
		return err
	}
	// Readers get the new indexes only now that Pebble has the segments that these refer to.
	j.mu.Lock()
	defer j.mu.Unlock()
	copy(j.indexes, w.indexes)
	return nil
}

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

// writer fills the batch of one append at a time.
type writer struct {
	end        uint64     // the journal's length in bytes
	number     uint64     // the highest order number of any record
	indexes    []memIndex // by partition
	batch      *pebble.Batch
	key, value []byte // reused buffers
}

// addRecords gives the records the order number next, unless they are copies.
func (w *writer) addRecords(h hasher, a *store.Append, next uint64, result *store.Appended) {
	if len(a.Records) > 0 && !a.Copy {
		result.Number = next
	}
	for i := range a.Records {
		token, number := a.Stamp(i, next)
		result.Head, w.number = store.Head{Position: result.Head.Position + 1, Token: token}, max(w.number, number)
		w.indexes[a.Partition].add(h, &a.Records[i], w.end+uint64(len(w.value)))
		if w.value = recordcodec.Append(w.value, a.Partition, result.Head, number, &a.Records[i]); len(w.value) >= pageBytes {
			w.endPage()
		}
	}
}

func (w *writer) endPage() {
	if len(w.value) > 0 {
		w.end += uint64(len(w.value))
		w.key = pageKey(w.key, w.end)
		w.set()
		w.value = w.value[:0]
	}
}

// addDueSegments writes out the indexes that have reached a limit, and the offset from which to replay the rest.
func (w *writer) addDueSegments(l Limits, filters []filter) {
	added, replayFrom := false, w.end
	for partition := range w.indexes {
		switch m := &w.indexes[partition]; {
		case len(m.entries) == 0:
		case len(m.entries) >= l.SegmentRecords || w.end-m.entries[0].offset >= l.SegmentAge:
			*m, added = w.addSegment(partition, m, l, &filters[partition]), true
		default:
			replayFrom = min(replayFrom, m.entries[0].offset)
		}
	}
	if added {
		w.key, w.value = append(w.key[:0], replayPrefix), binary.AppendUvarint(w.value[:0], replayFrom)
		w.set()
	}
}

func (w *writer) set() { _ = w.batch.Set(w.key, w.value, nil) } // only an indexed batch can fail
