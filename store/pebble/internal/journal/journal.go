// Package journal keeps a store's logs, their indexes and its snapshots in Pebble.
//
// The simple design gives each record three keys: by position, by aggregate and by
// request id. Inserting those, in random order, took half of a command's time. Instead:
//
//   - The journal is one sequence of the records of all partitions, in the order of
//     their appends. It is stored in pages under ascending keys, which Pebble inserts
//     cheaply and never has to merge with older ones.
//   - Each partition indexes its latest records in memory. When that index is large or
//     old enough, an append writes it out in bulk as a segment. [Recover] rebuilds the
//     in-memory indexes from the end of the journal.
//
// An append has four steps:
//
//  1. It locks its partitions, and checks its conditions against their heads.
//  2. Under the writer's lock it adds its pages, and any segments that are due, to one
//     batch, and applies it. So batches reach Pebble in the order of their offsets, and
//     a crash leaves no gap.
//  3. It waits for the sync without that lock, so appends to other partitions can share it.
//  4. It advances the heads, and unlocks its partitions.
//
// Pebble shows a batch to readers before it is synced, so the indexes can be ahead of
// the heads. Every read stops at the head, and therefore returns only durable records.
// A read that meets a page which an erasure has rewritten waits for the latest erasure's sync.
package journal

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
	"github.com/troupe/troupe/store/pebble/internal/failure"
)

// Journal is safe for concurrent use. Its caller checks partition numbers, and passes
// each call the database, which it keeps open until the call returns.
type Journal struct {
	Limits  Limits // may be changed before the first append
	hasher  hasher
	failure *failure.Latch

	appending []sync.Mutex // by partition; held through all steps of an append

	erasing     sync.Mutex                    // held through all of an erasure
	lastErasure atomic.Pointer[chan struct{}] // closed when the latest one is synced

	writing sync.Mutex // guards writer
	writer  writer

	mu      sync.Mutex   // guards what readers see, by partition
	heads   []store.Head // only a partition's appender changes its head, so it may read that without mu
	indexes []memIndex
}

// Recover returns the journal that db holds, which is empty in a new store. It only reads.
func Recover(db *pebble.DB, info store.Info, latch *failure.Latch) (*Journal, error) {
	j := &Journal{
		Limits: DefaultLimits, hasher: hasher{xxh3.HashString(info.ID)}, failure: latch,
		appending: make([]sync.Mutex, info.Partitions), heads: make([]store.Head, info.Partitions),
		writer: writer{indexes: make([]memIndex, info.Partitions)},
	}
	return j, j.read(db, func(r *reader) error {
		if err := j.writer.replay(r); err != nil {
			return err
		}
		j.indexes = slices.Clone(j.writer.indexes)
		for partition := range j.heads {
			if v := j.view(partition); v.last() > 0 {
				last, err := r.recordAt(v, v.last())
				if err != nil {
					return err
				}
				// Numbers never fall within a log, so the highest is at a head.
				j.heads[partition], j.writer.number = last.Head, max(j.writer.number, last.Number)
			}
		}
		return nil
	})
}

// replay finds the end of the journal, and indexes the records that are in no segment.
func (w *writer) replay(r *reader) error {
	for partition := range w.indexes {
		w.indexes[partition].segmentsEnd = r.lastNumber(positionKey(nil, partition, math.MaxUint64))
	}
	w.end = r.lastNumber(pageKey(nil, math.MaxUint64))
	start, _ := r.get([]byte{replayPrefix})
	for offset := start.Uvarint(); offset < w.end; { // from 0 if the key is absent
		if err := r.turnTo(offset); err != nil {
			return err
		}
		for s := range r.page.slots() {
			if s.offset != offset {
				continue
			}
			partition, record, err := recordcodec.Decode(&codec.Decoder{Data: s.record}, false)
			if err != nil || uint(partition) >= uint(len(w.indexes)) || record.Head.Position > w.indexes[partition].last()+1 {
				break
			}
			if index := &w.indexes[partition]; record.Head.Position > index.segmentsEnd {
				index.add(r.hasher, &record, offset)
			}
			offset += s.size
		}
		if offset != r.page.end {
			return damagedAt(offset)
		}
	}
	return nil
}

// Heads is [store.Store.Heads].
func (j *Journal) Heads() []store.Head {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.heads)
}

// Pause keeps appends and erasures from applying a batch until resume is called.
func (j *Journal) Pause() (resume func()) {
	j.erasing.Lock()
	j.writing.Lock()
	return func() {
		j.writing.Unlock()
		j.erasing.Unlock()
	}
}
