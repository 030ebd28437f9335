package pebble

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/internal/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Tails implements [store.Store].
func (s *Store) Tails(_ context.Context, spans []store.Span) ([]store.Tail, error) {
	if err := bounds.Spans(s.info, spans); err != nil {
		return nil, err
	}
	tails, views := make([]store.Tail, len(spans)), make([]view, len(spans))
	s.mu.Lock()
	for i, span := range spans {
		views[i] = view{span.Partition, s.heads[span.Partition], s.recents[span.Partition]}
	}
	s.mu.Unlock()
	err := s.use(func() error {
		return s.read(func(r *reader) error {
			for i, span := range spans {
				if err := r.tail(&views[i], span, &tails[i]); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return tails, nil
}

func (r *reader) tail(v *view, span store.Span, tail *store.Tail) error {
	if tail.Head = v.head; span.After >= v.head.Position {
		if span.After == v.head.Position {
			tail.Start = v.head
		}
		return nil
	}
	page, next := store.Page{Limit: span.Limit, Bytes: span.Bytes}, max(span.After, 1)
	for at := range r.log(v, next) {
		if at.position > v.head.Position || at.position > span.After && page.Full() {
			break
		}
		if at.position != next {
			return fmt.Errorf("partition %d has a gap before position %d: %w", v.partition, at.position, codec.ErrDamaged)
		}
		record, err := r.record(v, at, at.position > span.After)
		if err != nil {
			return err
		}
		if next++; at.position == span.After {
			tail.Start = record.Head
		} else {
			page.Add(&record)
		}
	}
	tail.Records = page.Records
	return nil
}
