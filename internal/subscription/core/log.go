package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe/troupe/store"
)

// pageBytes bounds one read of one log.
const pageBytes = 256 << 10

// errLost is the error of a reader that finds the log changed behind it.
var errLost = fmt.Errorf("%w that was read, as after a restore or a failover", store.ErrLost)

// logCache holds the latest segments of a partition, in order and perhaps with gaps. It
// lets readers that are a little behind go on from memory, and share what one has read.
type logCache struct {
	segments     []*Segment
	bytes, limit int
}

func (c *logCache) add(s *Segment) {
	if s.Start == s.End {
		return
	}
	// Drop the segments that it overlaps. They hold the same records or, after a failover, lost ones.
	for last := len(c.segments) - 1; last >= 0 && c.segments[last].End.Position > s.Start.Position; last-- {
		c.bytes -= c.segments[last].bytes
		c.segments[last], c.segments = nil, c.segments[:last]
	}
	c.segments, c.bytes = append(c.segments, s), c.bytes+s.bytes
	for c.bytes > c.limit && len(c.segments) > 1 {
		c.bytes -= pop(&c.segments).bytes
	}
}

// share adds a page that was read from the store, unless later segments are cached.
func (c *logCache) share(page logPage) {
	if last := len(c.segments) - 1; page.End == page.head && (last < 0 || c.segments[last].End.Position <= page.Start.Position) {
		c.add(page.Segment)
	}
}

// after returns the segment that starts at a head, or nil.
func (c *logCache) after(head store.Head) *Segment {
	i, found := slices.BinarySearchFunc(c.segments, head.Position, func(s *Segment, position uint64) int {
		return cmp.Compare(s.Start.Position, position)
	})
	if !found || c.segments[i].Start != head {
		return nil
	}
	return c.segments[i]
}

func (c *logCache) dropThrough(position uint64) {
	for len(c.segments) > 0 && c.segments[0].End.Position <= position {
		c.bytes -= pop(&c.segments).bytes
	}
}

// buffer is what a reader has fetched of one log and not taken yet.
type buffer struct {
	// head is how far the reader has taken the log. The entries lie between that and end.
	head, end store.Head
	entries   []entry
}

func bufferAt(head store.Head) buffer { return buffer{head: head, end: head} }

// push needs a segment that starts at the buffer's end.
func (b *buffer) push(s *Segment) {
	if b.end = s.End; len(b.entries) == 0 {
		b.entries = slices.Clip(s.entries)
	} else {
		b.entries = append(b.entries, s.entries...)
	}
	b.passUnwanted()
}

// fill takes all that the cache has from the buffer's end on.
func (b *buffer) fill(from *logCache) {
	for s := from.after(b.end); s != nil; s = from.after(b.end) {
		b.push(s)
	}
}

// accept takes a page that was read from the buffer's end.
func (b *buffer) accept(page logPage) error {
	if page.Start != b.end {
		return errLost
	}
	b.push(page.Segment)
	return nil
}

// take removes the first entry.
func (b *buffer) take() entry {
	first := b.entries[0]
	b.entries = b.entries[1:] // not cleared, since a cached segment may share them
	b.passUnwanted()
	return first
}

func (b *buffer) passUnwanted() {
	if len(b.entries) == 0 {
		b.head, b.entries = b.end, nil
	} else {
		b.head = b.entries[0].previous
	}
}
