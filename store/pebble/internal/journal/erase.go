package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

// Erase is [store.Store.Erase]. It rewrites pages below the heads, which no append touches
// again, so it shares no lock with appends. The same batch notes the keys that it has written,
// since their former values stay in Pebble's files until a purge.
func (j *Journal) Erase(db *pebble.DB, erasures []store.Erasure) ([]error, error) {
	j.erasing.Lock()
	defer j.erasing.Unlock()
	if err := j.failure.Err(); err != nil {
		return nil, err // the erasure that we waited for may have failed
	}
	views := make([]*logView, len(erasures))
	for i := range erasures {
		views[i] = j.view(erasures[i].Partition)
	}
	e := eraser{batch: db.NewBatch(), records: map[uint64][]byte{}}
	defer e.batch.Close()
	refusals := make([]error, len(erasures))
	err := j.read(db, func(r *reader) (err error) {
		e.reader = r
		for i := range erasures {
			if refusals[i], err = e.stage(views[i], &erasures[i]); err != nil {
				return fmt.Errorf("erase %s: %w", erasures[i].Ref, err)
			}
		}
		return e.addPages()
	})
	if err != nil || e.batch.Empty() {
		return refusals, err
	}
	_ = e.batch.Set(append([]byte{notePrefix}, rand.Text()...), e.note, nil) // only an indexed batch can fail

	synced := make(chan struct{})
	defer close(synced)
	j.lastErasure.Store(&synced) // before a reader can see the batch
	return refusals, j.failure.AwaitSync(e.batch, db.ApplyNoSyncWait(e.batch, pebble.Sync))
}

// eraser fills the batch of one call.
type eraser struct {
	*reader
	batch   *pebble.Batch
	records map[uint64][]byte // the new ones, by offset
	note    []byte            // the keys in the batch
}

// stage takes on an erasure, unless it is refused.
func (e *eraser) stage(v *logView, erasure *store.Erasure) (refusal, err error) {
	stored, offsets := make([]store.Record, len(erasure.Records)), e.offsets(v, erasure)
	for i := range stored {
		position := erasure.Records[i].Was.Head.Position
		if position > v.head.Position {
			continue
		}
		offset, found := offsets[position]
		switch staged := e.records[offset]; {
		case !found:
			err = v.unreadable(position)
		case staged != nil:
			_, stored[i], err = recordcodec.Decode(&codec.Decoder{Data: staged}, true)
		default:
			stored[i], err = e.record(v, location{position: position, offset: offset}, true)
		}
		if err != nil {
			return nil, err
		}
	}
	records, refusal := erasure.Apply(stored)
	if refusal != nil {
		return refusal, nil
	}
	for i := range records {
		r := &records[i]
		e.records[offsets[r.Head.Position]] = recordcodec.Append(nil, v.partition, r.Head, r.Number, r)
	}
	key := snapshotKey(nil, v.partition, e.aggregate(erasure.Ref))
	if _, found := e.get(key); found {
		_ = e.batch.Delete(key, nil) // only an indexed batch can fail
		e.note = codec.AppendField(e.note, key)
	}
	return nil, nil
}

// offsets finds the erasure's records by their positions. It walks each segment once.
func (e *eraser) offsets(v *logView, erasure *store.Erasure) map[uint64]uint64 {
	var wanted []uint64
	for i := range erasure.Records {
		wanted = append(wanted, erasure.Records[i].Was.Head.Position)
	}
	slices.Sort(wanted)
	offsets := make(map[uint64]uint64, len(wanted))
	for len(wanted) > 0 {
		left := len(wanted)
		for at := range e.log(v, wanted[0]) {
			if at.position == wanted[0] {
				offsets[at.position], wanted = at.offset, wanted[1:]
			}
			if len(wanted) == 0 || wanted[0]-at.position > uint64(DefaultLimits.SegmentRecords) {
				break // a seek is faster
			}
		}
		if len(wanted) == left {
			break // the log ends before them
		}
	}
	return offsets
}

// addPages rewrites each page that has a new record.
func (e *eraser) addPages() error {
	var done uint64
	for _, offset := range slices.Sorted(maps.Keys(e.records)) {
		if offset < done {
			continue
		}
		if err := e.turnTo(offset); err != nil {
			return err
		}
		value, ok := e.page.rewrite(e.records)
		if !ok {
			return damagedAt(offset)
		}
		done, e.key = e.page.end, pageKey(e.key, e.page.end)
		_ = e.batch.Set(e.key, value, nil) // only an indexed batch can fail
		e.note = codec.AppendField(e.note, e.key)
	}
	return nil
}

// Unpurged returns the keys that erasures have written, in order, and a function
// that forgets them once their former values are gone.
func (j *Journal) Unpurged(db *pebble.DB) (keys [][]byte, forget func() error, err error) {
	var notes [][]byte
	err = j.read(db, func(r *reader) (err error) {
		for ok := r.index.SeekGE([]byte{notePrefix}); r.found(ok) && r.index.Key()[0] == notePrefix; ok = r.index.Next() {
			note := codec.Decoder{Data: bytes.Clone(r.index.Value())}
			for note.More() {
				keys = append(keys, note.Field())
			}
			notes, err = append(notes, bytes.Clone(r.index.Key())), cmp.Or(err, note.Err)
		}
		return err
	})
	slices.SortFunc(keys, bytes.Compare)
	return keys, func() error {
		batch := db.NewBatch()
		defer batch.Close()
		for _, note := range notes {
			_ = batch.Delete(note, nil) // only an indexed batch can fail
		}
		return batch.Commit(pebble.NoSync) // a note that comes back only costs some work
	}, err
}
