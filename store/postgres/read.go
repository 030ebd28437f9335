package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// logRead is a read of some logs, which finds their heads as of the same moment.
type logRead struct {
	*Store
	partitions []int
	heads      []store.Head // of those partitions
	before     []uint64     // what [Store.confirmed] held for them
}

func (s *Store) newLogRead(partitions []int) *logRead {
	l := &logRead{s, partitions, make([]store.Head, len(partitions)), make([]uint64, len(partitions))}
	for i, partition := range partitions {
		l.before[i] = s.confirmed[partition].Load()
	}
	return l
}

// arguments are those of the function "heads".
func (l *logRead) arguments() [][]byte {
	var partitions smallints
	var confirmed bigints
	for i, partition := range l.partitions {
		partitions.add(partition)
		confirmed.add(l.before[i])
	}
	return [][]byte{l.label, partitions.take(), confirmed.take()}
}

func (l *logRead) readHeads() statement {
	return l.call("*", "heads", func(r row) error {
		l.heads[r.number(columnN)-1] = r.head()
		return nil
	}, l.arguments()...)
}

// run is given statements that fill in the heads. It returns only once the synchronous
// standbys have those: see [Store.confirmed].
func (l *logRead) run(ctx context.Context, within share, statements ...statement) error {
	if err := l.transact(ctx, within, beginRead, statements...); err != nil {
		return err
	}
	for i, partition := range l.partitions {
		// The position may fall, as after a restore, but not if an append has advanced it during this read.
		l.confirmed[partition].CompareAndSwap(l.before[i], l.heads[i].Position)
	}
	return nil
}

// Heads implements [store.Store].
func (s *Store) Heads(ctx context.Context) ([]store.Head, error) {
	all := make([]int, s.info.Partitions)
	for partition := range all {
		all[partition] = partition
	}
	l := s.newLogRead(all)
	if err := l.run(ctx, nil, l.readHeads()); err != nil {
		return nil, err
	}
	return l.heads, nil
}

// Tails implements [store.Store].
func (s *Store) Tails(ctx context.Context, spans []store.Span) ([]store.Tail, error) {
	if err := bounds.Spans(s.info, spans); err != nil {
		return nil, err
	}
	var afters, limits, sizes bigints
	partitions, pages, tails := make([]int, len(spans)), make([]store.Page, len(spans)), make([]store.Tail, len(spans))
	for i, span := range spans {
		partitions[i], pages[i] = span.Partition, store.Page{Limit: span.Limit, Bytes: span.Bytes}
		afters.add(inRange(span.After))
		limits.add(uint64(pages[i].Most()))
		sizes.add(uint64(cmp.Or(span.Bytes, store.PageBytes)))
	}
	l := s.newLogRead(partitions)
	var record store.Record
	err := l.run(ctx, s.shares.tails, s.call("*", "tails", func(r row) (err error) {
		switch n := r.number(columnN); {
		case n < 0:
			l.heads[-n-1] = r.head()
			pages[-n-1].Reserve(r.head().Position - min(spans[-n-1].After, r.head().Position))
		case r[columnFields] == nil:
			tails[n-1].Start = r.head()
		case !pages[n-1].Full():
			err = decodeRecord(r, &record)
			pages[n-1].Add(&record)
		}
		return err
	}, append(l.arguments(), afters.take(), limits.take(), sizes.take())...))
	for i := 0; i < len(spans) && err == nil; i++ {
		tail := &tails[i]
		if tail.Records, tail.Head = pages[i].Records, l.heads[i]; spans[i].After == tail.Head.Position {
			tail.Start = tail.Head
		}
		err = checkGapless(spans[i], tail)
	}
	if err != nil {
		return nil, err
	}
	return tails, nil
}

// checkGapless finds rows that were deleted.
func checkGapless(span store.Span, tail *store.Tail) error {
	next := span.After + 1
	for i := 0; i < len(tail.Records) && tail.Records[i].Head.Position == next; i++ {
		next++
	}
	switch {
	case span.After >= tail.Head.Position:
		return nil
	case tail.Start.Position != span.After:
		next = span.After
	case span.Limit <= 0 || next > span.After+uint64(max(len(tail.Records), 1)):
		return nil
	}
	return fmt.Errorf("%w: partition %d lacks position %d", store.ErrDamaged, span.Partition, next)
}

// inRange keeps a position from turning negative as a bigint, also with a count added.
func inRange(position uint64) uint64 { return min(position, 1<<62) }
