package pebble

import (
	"context"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Append implements [store.Store].
func (s *Store) Append(_ context.Context, appends []store.Append) ([]store.Appended, error) {
	results := make([]store.Appended, len(appends))
	if err := s.use(func() error { return s.append(appends, results) }); err != nil {
		return nil, err
	}
	return results, nil
}

func (s *Store) append(appends []store.Append, results []store.Appended) error {
	w := writers.Get().(*writer)
	defer writers.Put(w)
	w.partitions = w.partitions[:0]
	for i := range appends {
		w.partitions = append(w.partitions, appends[i].Partition)
	}
	// Nodes that share the store lock in the same order.
	slices.Sort(w.partitions)
	for _, partition := range w.partitions {
		s.appending[partition].Lock()
	}
	defer func() {
		for _, partition := range w.partitions {
			s.appending[partition].Unlock()
		}
	}()
	if cause := s.broken.Load(); cause != nil {
		return *cause // the append that held a lock failed, so its head is in doubt
	}

	batch := s.db.NewBatch()
	defer batch.Close()
	for i := range appends {
		a := &appends[i]
		head := s.head(a.Partition)
		if a.Base != head {
			if results[i].Err = s.read(func(r *reader) error { return r.check(a, head) }); results[i].Err != nil {
				continue
			}
		}
		results[i].Head = w.write(batch, a, head)
	}
	if batch.Empty() {
		return nil
	}
	if err := s.commit(batch, func() {}); err != nil {
		return err
	}
	s.headsMu.Lock()
	defer s.headsMu.Unlock()
	for i, result := range results {
		if result.Err == nil {
			s.heads[appends[i].Partition] = result.Head
		}
	}
	return nil
}

// writer is the scratch space of one call to Append.
type writer struct {
	partitions []int
	key, value []byte
	// latest and earlier chain the records of each aggregate in one append.
	latest  map[domain.Ref]int
	earlier []int
}

var writers = sync.Pool{New: func() any { return &writer{latest: map[domain.Ref]int{}} }}

// write puts an append's records after head, and returns the new head.
func (w *writer) write(batch *pebble.Batch, a *store.Append, head store.Head) store.Head {
	if len(a.Records) == 0 {
		return head
	}
	first := head.Position + 1
	w.writeLog(batch, a, first)
	w.writeIndexes(batch, a, first)
	return store.Head{Position: head.Position + uint64(len(a.Records)), Token: a.Token}
}

func (w *writer) writeLog(batch *pebble.Batch, a *store.Append, first uint64) {
	w.value = startChunk(w.value, a.Token, first)
	for i := range a.Records {
		w.value = appendRecord(w.value, &a.Records[i])
		if position := first + uint64(i); len(w.value) >= chunkBytes || i == len(a.Records)-1 {
			w.key = logKey(w.key, a.Partition, position)
			w.set(batch)
			w.value = startChunk(w.value, a.Token, position+1)
		}
	}
}

func (w *writer) writeIndexes(batch *pebble.Batch, a *store.Append, first uint64) {
	w.earlier = w.earlier[:0]
	for i := range a.Records {
		record := &a.Records[i]
		w.key = requestKey(w.key, a.Partition, record.Ref, record.RequestID)
		w.value = binary.AppendUvarint(w.value[:0], first+uint64(i))
		w.set(batch)

		earlier, ok := w.latest[record.Ref]
		if !ok {
			earlier = -1
		}
		w.earlier, w.latest[record.Ref] = append(w.earlier, earlier), i
	}
	// An index entry lists how far before its key's position each earlier record is.
	for i := range a.Records {
		ref := a.Records[i].Ref
		if w.latest[ref] != i {
			continue
		}
		delete(w.latest, ref)
		w.key, w.value = aggregateKey(w.key, a.Partition, ref, first+uint64(i)), w.value[:0]
		for earlier := w.earlier[i]; earlier >= 0; earlier = w.earlier[earlier] {
			w.value = binary.AppendUvarint(w.value, uint64(i-earlier))
		}
		w.set(batch)
	}
}

func (w *writer) set(batch *pebble.Batch) {
	_ = batch.Set(w.key, w.value, nil) // only an indexed batch can fail
}
