package operations

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

const (
	// skew is how far the times in the logs may be out of order, since they come
	// from the clocks of several nodes.
	skew       = 2 * time.Second
	searchPage = 256
	// bisectors is how many logs are bisected at once, which hides a database's round trips.
	bisectors = 8
)

// bounds are the limits at which a search stops early.
type bounds struct {
	read, found, foundBytes int
	time                    time.Duration
}

var defaultBounds = bounds{read: 1_000_000, found: 1000, foundBytes: 16 << 20, time: 5 * time.Second}

// search finds the records of one chain of commands. There is no index for that, because it would slow down every
// command. But no effect is older than its cause, so the search bisects each log for the time of the cause, and
// then always reads from the log that is furthest behind. If it has to stop early, it has still seen everything up
// to some time. If the time of the cause is unknown, it reads backward from the ends of the logs.
type search struct {
	store       store.Store
	bounds      bounds // counted down
	correlation string
	from        time.Time
	within      time.Duration // 0 for no end
	after       string        // the next of the search that this one goes on from

	found    []*store.Record
	until    time.Time
	cutShort string
	next     string
	// began is the time before which the chain has nothing of interest, if that is known.
	began time.Time
}

// cursor is the part of one log that is still to be read.
type cursor struct {
	partition  int
	next, last uint64
	time       int64 // of the record before next
}

func (s *search) run(ctx context.Context) error {
	s.began, s.until = s.from, time.Now()
	cursors, err := s.start(ctx)
	if err != nil {
		return err
	}
	needle, err := strictjson.Marshal(s.correlation)
	if err != nil {
		return err
	}
	open := slices.Clone(cursors)
	for deadline := time.Now().Add(s.bounds.time); ctx.Err() == nil; {
		if open = slices.DeleteFunc(open, func(c *cursor) bool { return c.next > c.last }); len(open) == 0 {
			return nil
		}
		c := slices.MinFunc(open, func(a, b *cursor) int { return cmp.Compare(a.time, b.time) })
		reached := time.UnixMilli(c.time).Add(-skew)
		if why := s.whyStop(reached.Sub(s.from), deadline); why != "" {
			s.stop(reached, why)
			s.next = positions(convert(cursors, func(c *cursor) uint64 { return c.next - 1 })).encode()
			return nil
		}
		if err := s.read(ctx, c, needle); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// runBackward reads from the newest record back, until it has passed the chain's first command.
// If that was decided in another service, only the bounds or the logs' beginning end it.
func (s *search) runBackward(ctx context.Context) error {
	s.until = time.Now()
	s.from = s.until
	logs, err := newRewind(ctx, s.store, s.after)
	if err != nil {
		return err
	}
	needle, err := strictjson.Marshal(s.correlation)
	for deadline := time.Now().Add(s.bounds.time); err == nil; {
		var record *store.Record
		if record, err = logs.next(ctx); record == nil {
			break
		}
		s.from = time.UnixMilli(record.LogTime())
		if s.take(record, needle) && record.CommandID == s.correlation {
			s.began = s.from
		}
		reached := s.from.Add(skew)
		if !s.began.IsZero() && reached.Before(s.began) {
			s.from = s.began
			break
		}
		if why := s.whyStop(s.until.Sub(reached), deadline); why != "" && logs.cursor() != "" {
			s.from, s.cutShort, s.next = s.until.Add(min(reached.Sub(s.until), 0)), why, logs.cursor()
			break
		}
	}
	return err
}

// whyStop returns "" if a search that has covered some of the logs' time is to go on.
func (s *search) whyStop(covered time.Duration, deadline time.Time) string {
	switch {
	case s.within > 0 && covered > s.within:
		return fmt.Sprintf("the search was asked to end after %s", s.within)
	case s.full():
		return "the chain is too large to show at once"
	case s.bounds.read <= 0 || time.Now().After(deadline):
		return "the logs have too many records to read at once"
	}
	return ""
}

func (s *search) full() bool { return s.bounds.found <= 0 || s.bounds.foundBytes <= 0 }

func (s *search) stop(reached time.Time, why string) {
	s.until, s.cutShort = s.from.Add(max(reached.Sub(s.from), 0)), why
	if s.within > 0 {
		s.until = s.from.Add(min(s.until.Sub(s.from), s.within))
	}
}

// start places a cursor in each log, at most a page before the time of the cause, or where the search before ended.
func (s *search) start(ctx context.Context) ([]*cursor, error) {
	heads, err := s.store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	cursors := make([]*cursor, len(heads))
	if s.after != "" {
		read, err := decodePositions(s.after, heads)
		for partition, position := range read {
			cursors[partition] = &cursor{partition: partition, next: position + 1, last: heads[partition].Position}
		}
		return cursors, err
	}
	bisecting, ctx := errgroup.WithContext(ctx)
	bisecting.SetLimit(bisectors)
	for partition, head := range heads {
		cursors[partition] = &cursor{partition: partition, next: 1, last: head.Position}
		bisecting.Go(func() error { return s.bisect(ctx, cursors[partition]) })
	}
	return cursors, bisecting.Wait()
}

func (s *search) bisect(ctx context.Context, c *cursor) error {
	for end := c.last + 1; end-c.next > searchPage; {
		middle := c.next + (end-c.next)/2
		tail, err := store.ReadTail(ctx, s.store, store.Span{Partition: c.partition, After: middle - 1, Limit: 1})
		if err != nil {
			return err
		}
		if records := tail.Records; len(records) > 0 && records[0].LogTime() < s.from.Add(-skew).UnixMilli() {
			c.next, c.time = middle+1, records[0].LogTime()
		} else {
			end = middle
		}
	}
	return nil
}

// read moves a cursor on by a page.
func (s *search) read(ctx context.Context, c *cursor, needle []byte) error {
	tail, err := store.ReadTail(ctx, s.store, store.Span{Partition: c.partition, After: c.next - 1, Limit: searchPage})
	records := tail.Records
	if len(records) == 0 {
		c.last = 0 // the store has lost the rest, or failed
	}
	for i := 0; i < len(records) && !s.full(); i++ {
		record := &records[i]
		c.next, c.time = record.Head.Position+1, record.LogTime()
		s.take(record, needle)
	}
	return err
}

// take keeps a record if it is in the chain. Only an origin that holds the needle is worth decoding.
func (s *search) take(record *store.Record, needle []byte) bool {
	s.bounds.read--
	if record.CommandID != s.correlation && !bytes.Contains(record.Origin, needle) {
		return false
	}
	origin, _ := message.DecodeOrigin(record.Origin) // an unreadable one is in no chain
	if cmp.Or(origin.CorrelationID, record.CommandID) != s.correlation {
		return false
	}
	s.found = append(s.found, new(*record))
	s.bounds.found, s.bounds.foundBytes = s.bounds.found-1, s.bounds.foundBytes-record.Size()
	return true
}
