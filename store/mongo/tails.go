package mongo

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Heads implements [store.Store].
func (s *Store) Heads(ctx context.Context) ([]store.Head, error) {
	spans := make([]store.Span, s.info.Partitions)
	for partition := range spans {
		spans[partition].Partition = partition
	}
	tails, err := s.Tails(ctx, spans)
	if err != nil {
		return nil, err
	}
	heads := make([]store.Head, len(tails))
	for partition := range tails {
		heads[partition] = tails[partition].Head
	}
	return heads, nil
}

// Tails implements [store.Store].
func (s *Store) Tails(ctx context.Context, spans []store.Span) ([]store.Tail, error) {
	if err := bounds.Spans(s.info, spans); err != nil {
		return nil, err
	}
	tails, all := make([]store.Tail, len(spans)), upTo(len(spans))
	partitionOf := func(i int) int { return spans[i].Partition }
	err := s.atOneMoment(ctx, partitionsOf(all, partitionOf), func(ctx context.Context, v *view, highest uint64) error {
		return inParallel(byShard(s, all, partitionOf), func(group []int) error {
			heads, err := v.heads(ctx, partitionsOf(group, partitionOf), highest)
			if err != nil {
				return err
			}
			readers, scans := make([]tailReader, len(group)), make([]*scan, len(group))
			for n, i := range group {
				tails[i].Head, readers[n].tail = heads[spans[i].Partition].Head, &tails[i]
				scans[n] = readers[n].begin(spans[i])
			}
			err = v.scan(ctx, scans)
			for n := 0; n < len(readers) && err == nil; n++ {
				err = readers[n].finish()
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return tails, nil
}

// atOneMoment reads some logs as they were at one moment of real time, if read leaves out the blocks
// above the highest number. The counter must be read before the view is taken: see the design note.
func (s *Store) atOneMoment(ctx context.Context, partitions []int, read func(_ context.Context, _ *view, highest uint64) error) error {
	return s.whileOpen(func() error {
		return s.on(ctx, partitions, func(ctx context.Context) (err error) {
			highest := uint64(anyNumber)
			switch {
			case len(partitions) == 0:
				return nil
			case len(partitions) > 1 && s.sharded: // within one replica set, cluster time does follow real time
				if highest, err = s.highestNumber(ctx); err != nil {
					return err
				}
			}
			v, err := s.now(ctx, partitions)
			if err != nil {
				return err
			}
			return read(ctx, v, highest)
		})
	})
}

// tailReader fills in a tail that has its head.
type tailReader struct {
	tail *store.Tail
	span store.Span
	page store.Page
	// The positions from next to through are still to come, unless the page fills up.
	next, through uint64
}

// begin returns a scan that starts with the record at the span's After, for its token.
func (r *tailReader) begin(span store.Span) *scan {
	r.span, r.page, r.next = span, store.Page{Limit: span.Limit, Bytes: span.Bytes}, max(span.After, 1)
	switch head := r.tail.Head; {
	case span.After == head.Position:
		r.tail.Start = head
	case span.After < head.Position:
		r.through = span.After + min(head.Position-span.After, uint64(r.page.Most()))
		r.page.Reserve(r.through - span.After)
	}
	return positions(span.Partition, r.next, r.through, r.take)
}

func (r *tailReader) take(record *store.Record) bool {
	if record.Head.Position != r.next {
		return false
	}
	if r.next++; record.Head.Position == r.span.After {
		r.tail.Start = record.Head
	} else {
		r.page.Add(record)
	}
	if r.page.Full() {
		r.through = 0
	}
	return r.next <= r.through
}

func (r *tailReader) finish() error {
	if r.tail.Records = r.page.Records; r.next <= r.through {
		return fmt.Errorf("%w: partition %d lacks position %d", store.ErrDamaged, r.span.Partition, r.next)
	}
	return nil
}
