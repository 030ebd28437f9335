package pebble

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Tails implements [store.Store].
func (s *Store) Tails(_ context.Context, spans []store.Span) ([]store.Tail, error) {
	if err := bounds.Spans(s.info, spans); err != nil {
		return nil, err
	}
	tails := make([]store.Tail, len(spans))
	var reads []tailRead
	s.mu.Lock()
	for i, span := range spans {
		head := s.heads[span.Partition]
		if tails[i].Head = head; span.After == head.Position {
			tails[i].Start = head
		} else if span.After < head.Position {
			v := view{span.Partition, head, s.recents[span.Partition]}
			reads = append(reads, tailRead{v, span.After, store.Page{Limit: span.Limit, Bytes: span.Bytes}, &tails[i]})
		}
	}
	s.mu.Unlock()
	err := s.use(func() error {
		if len(reads) == 0 {
			return nil
		}
		return s.read(func(r *reader) error { return r.tails(reads) })
	})
	if err != nil {
		return nil, err
	}
	return tails, nil
}

// tailRead is a span that starts before its log's head.
type tailRead struct {
	view
	after uint64
	page  store.Page
	tail  *store.Tail
}

// wanted is a record that a span may need.
type wanted struct {
	position, offset uint64
	by               *tailRead
}

// tails reads the records of all spans in the order of the journal. Its pages
// mix the partitions, so each span on its own would read them all again.
func (r *reader) tails(reads []tailRead) (err error) {
	var all []wanted
	for i := range reads {
		if all, err = r.locate(all, &reads[i]); err != nil {
			return err
		}
	}
	slices.SortFunc(all, func(a, b wanted) int { return cmp.Compare(a.offset, b.offset) })
	for _, w := range all {
		isStart := w.position == w.by.after
		if !isStart && w.by.page.Full() {
			continue
		}
		record, err := r.record(&w.by.view, place{position: w.position, offset: w.offset}, !isStart)
		switch {
		case err != nil:
			return err
		case isStart:
			w.by.tail.Start = record.Head
		default:
			w.by.page.Add(&record)
			w.by.tail.Records = w.by.page.Records
		}
	}
	return nil
}

// locate adds the record at the span's start, and as many after it as its page could take.
func (r *reader) locate(all []wanted, read *tailRead) ([]wanted, error) {
	next, last := max(read.after, 1), min(read.head.Position, read.after+uint64(read.page.Most()))
	read.page.Reserve(last - read.after)
	for at := range r.log(&read.view, next) {
		if at.position != next || next > last {
			break
		}
		all, next = append(all, wanted{at.position, at.offset, read}), next+1
	}
	if next <= last {
		return nil, fmt.Errorf("partition %d lacks position %d: %w", read.partition, next, store.ErrDamaged)
	}
	return all, nil
}
