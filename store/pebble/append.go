package pebble

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

// pageBytes is the size at which a page is full. It bounds what must be read to
// reach one record.
const pageBytes = 4 << 10

// Append implements [store.Store].
func (s *Store) Append(_ context.Context, appends []store.Append) ([]store.Appended, error) {
	if err := bounds.Appends(s.info, appends); err != nil {
		return nil, err
	}
	results := make([]store.Appended, len(appends))
	err := s.use(func() error {
		defer s.lockPartitions(appends)()
		if cause := s.fault(); cause != nil {
			return cause // an append that held a lock has failed, so its head is in doubt
		}
		if !s.check(appends, results) {
			return nil
		}
		batch := s.db.NewBatch()
		defer batch.Close()
		if err := s.awaitSync(batch, s.write(batch, appends, results)); err != nil {
			return err
		}
		s.mu.Lock()
		for i, result := range results {
			if result.Err == nil {
				s.heads[appends[i].Partition] = result.Head
			}
		}
		s.mu.Unlock()
		s.saveSnapshots(appends, results)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// lockPartitions locks in the order of the partitions, since nodes share the store.
func (s *Store) lockPartitions(appends []store.Append) (unlock func()) {
	partitions := make([]int, len(appends))
	for i := range appends {
		partitions[i] = appends[i].Partition
	}
	slices.Sort(partitions)
	for _, partition := range partitions {
		s.appending[partition].Lock()
	}
	return func() {
		for _, partition := range partitions {
			s.appending[partition].Unlock()
		}
	}
}

// check gives each append its error, or the head that it goes after. It reports
// whether there is anything to write.
func (s *Store) check(appends []store.Append, results []store.Appended) (write bool) {
	s.mu.Lock()
	for i := range appends {
		results[i].Head = s.heads[appends[i].Partition]
	}
	s.mu.Unlock()
	for i := range appends {
		a := &appends[i]
		if a.Base != results[i].Head {
			view := s.view(a.Partition)
			if err := s.read(func(r *reader) error { return r.check(view, a) }); err != nil {
				results[i] = store.Appended{Err: err}
			}
		}
		write = write || results[i].Err == nil && len(a.Records) > 0
	}
	return write
}

// write adds the appends that passed their check to the journal, moves the
// heads in results past them, and applies the batch. Batches are applied in the
// order of their offsets, so a crash leaves the journal without a gap.
func (s *Store) write(batch *pebble.Batch, appends []store.Append, results []store.Appended) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	w := &s.writer
	w.batch, w.value = batch, w.value[:0]
	drawn := w.number + 1
	for i := range appends {
		if results[i].Err == nil {
			w.journal(s.hasher, &appends[i], drawn, &results[i])
		}
	}
	w.endPage()
	w.sealDue(s.limits)
	if err := s.apply(batch); err != nil {
		return err
	}
	// Only now, or a reader could find a sealed record neither here nor there.
	s.mu.Lock()
	defer s.mu.Unlock()
	copy(s.recents, w.recents)
	return nil
}

// writer is what the one append that is being written works with.
type writer struct {
	end        uint64   // of the journal
	number     uint64   // the highest of any record
	recents    []recent // by partition
	batch      *pebble.Batch
	key, value []byte
}

func (w *writer) journal(h hasher, a *store.Append, drawn uint64, result *store.Appended) {
	if len(a.Records) > 0 && !a.Copy {
		result.Number = drawn
	}
	for i := range a.Records {
		token, number := a.Stamp(i, drawn)
		result.Head, w.number = store.Head{Position: result.Head.Position + 1, Token: token}, max(w.number, number)
		w.recents[a.Partition].add(h, &a.Records[i], w.end+uint64(len(w.value)))
		if w.value = recordcodec.Append(w.value, a.Partition, result.Head, number, &a.Records[i]); len(w.value) >= pageBytes {
			w.endPage()
		}
	}
}

func (w *writer) endPage() {
	if len(w.value) > 0 {
		w.end += uint64(len(w.value))
		w.key = journalKey(w.key, w.end)
		w.set()
		w.value = w.value[:0]
	}
}

// sealDue seals the partitions that are due, and notes the new floor.
func (w *writer) sealDue(l limits) {
	sealed := false
	for partition := range w.recents {
		if r := &w.recents[partition]; r.due(l, w.end) {
			*r, sealed = r.seal(w, partition, l), true
		}
	}
	if !sealed {
		return
	}
	floor := w.end
	for i := range w.recents {
		if entries := w.recents[i].entries; len(entries) > 0 {
			floor = min(floor, entries[0].offset)
		}
	}
	w.key, w.value = append(w.key[:0], floorSpace), binary.AppendUvarint(w.value[:0], floor)
	w.set()
}

func (w *writer) set() {
	_ = w.batch.Set(w.key, w.value, nil) // only an indexed batch can fail
}
