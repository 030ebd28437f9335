package memory

import (
	"context"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Erase implements [store.Store].
func (s *Store) Erase(_ context.Context, erasures []store.Erasure) (refusals []error, err error) {
	if err := bounds.Erasures(s.info, erasures); err != nil {
		return nil, err
	}
	err = s.whileOpen(func() {
		refusals = make([]error, len(erasures))
		for i := range erasures {
			refusals[i] = s.logs[erasures[i].Partition].erase(&erasures[i])
		}
	})
	return refusals, err
}

// Purge implements [store.Store]. There are no files, so it has nothing to do.
func (s *Store) Purge(context.Context) error { return s.whileOpen(func() {}) }

func (l *log) erase(e *store.Erasure) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	stored := make([]store.Record, len(e.Records))
	for i := range stored {
		if position := e.Records[i].Was.Head.Position; position <= l.head.Position {
			stored[i] = *l.record(position, true)
		}
	}
	records, err := e.Apply(stored)
	if err != nil {
		return err
	}
	for i := range records {
		record := &records[i]
		at := &l.locations[record.Head.Position-1]
		clear(l.slabs[at.slab][at.offset:][:at.size]) // readers have copies
		*at = l.encode(record.Head, record.Number, record)
	}
	if index := l.aggregate(e.Ref); index != nil {
		index.snapshot, index.snapshotAt = nil, 0
	}
	return nil
}
