package pebble

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

// rebuild makes all that the store keeps in memory.
func (s *Store) rebuild(r *reader) error {
	s.hasher = hasher{xxh3.HashString(s.info.ID)}
	s.appending = make([]sync.Mutex, s.info.Partitions)
	s.heads = make([]store.Head, s.info.Partitions)
	s.writer.recents = make([]recent, s.info.Partitions)
	for partition := range s.writer.recents {
		s.writer.recents[partition].sealed = r.lastNumber(positionKey(nil, partition, math.MaxUint64))
	}
	s.writer.end = r.lastNumber(journalKey(nil, math.MaxUint64))

	err := s.indexRecent(r)
	s.recents = slices.Clone(s.writer.recents)
	for partition := range s.heads {
		if view := s.view(partition); err == nil && view.last() > 0 {
			var last store.Record
			last, err = r.recordAt(view, view.last())
			// Numbers never fall within a log, so the highest is at a head.
			s.heads[partition], s.writer.number = last.Head, max(s.writer.number, last.Number)
		}
	}
	return err
}

// indexRecent reads the journal from the floor on.
func (s *Store) indexRecent(r *reader) error {
	var offset uint64
	if floor, found := r.get([]byte{floorSpace}); found {
		offset = floor.Uvarint()
	}
	for offset < s.writer.end {
		page, err := r.journalAt(offset)
		if err != nil {
			return err
		}
		size := len(page.Data)
		partition, record, err := recordcodec.Decode(&page, false)
		if err != nil || uint(partition) >= uint(len(s.heads)) || record.Head.Position > s.writer.recents[partition].last()+1 {
			return fmt.Errorf("offset %d of the journal: %w", offset, store.ErrDamaged)
		}
		if index := &s.writer.recents[partition]; record.Head.Position > index.sealed {
			index.add(s.hasher, &record, offset)
		}
		offset += uint64(size - len(page.Data))
	}
	return nil
}
