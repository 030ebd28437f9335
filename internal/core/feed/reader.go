package feed

import (
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/merge"
	"github.com/troupe/troupe/store"
)

// Sizes bound what a reader fetches of each log at a time. A page starts at First records, and doubles
// whenever it is used up. So a consumer that is slow, or wants only a few events, fetches little.
type Sizes struct{ First, Most, Bytes int }

// Reader is one consumer's place in the logs, with what it has fetched beyond that.
//
// Its cursor is all that counts: the buffers may be dropped at any time. The cursor passes a record only once
// the consumer has been given all that it wants of it, or else says where in the commit to resume. Nothing
// is given before a read has shown that the logs have the cursor's heads, and each later read shows
// that they still have the ends of the buffers. If they do not, the reader drops the buffers and checks its
// cursor again, so the consumer hears of a lost tail only if it has passed into it.
type Reader struct {
	selection *Selection
	sizes     Sizes
	at        cursor
	fromNow   bool // and so at is not known yet

	// buffers is nil until a read has checked the cursor.
	buffers buffers
	order   merge.Order
	// current is the commit that at.resume is about, and may be nil if that is 0.
	current *store.Record
	// asked says that the reader waits for a read.
	asked bool
}

// buffer is what has been fetched of one log, and is for the consumer.
type buffer struct {
	// head is the cursor's. The entries lie between that and end.
	head, end store.Head
	entries   []entry
	partial   bool
	page      int
}

type entry struct {
	commit *store.Record
	// previous is the head just before the commit.
	previous store.Head
}

type buffers []buffer

// Front implements [merge.Buffers].
func (all buffers) Front(partition int) (commit *store.Record, partial bool) {
	b := &all[partition]
	if len(b.entries) > 0 {
		commit = b.entries[0].commit
	}
	return commit, b.partial
}

// NewReader returns a reader of a store with that many partitions. It fails if after is no cursor for one.
func NewReader(selection *Selection, after domain.FeedCursor, partitions int, sizes Sizes) (r *Reader, refusal *domain.Error) {
	r = &Reader{selection: selection, sizes: sizes, at: cursor{positions: make([]uint64, partitions)}, fromNow: after == domain.FeedNow}
	if after != domain.FeedStart && !r.fromNow {
		r.at, refusal = parseCursor(after, partitions)
	}
	return r, refusal
}

// Cursor resumes after all that [Reader.Next] has returned.
func (r *Reader) Cursor() domain.FeedCursor {
	if r.fromNow {
		return domain.FeedNow
	}
	return r.at.text()
}

// CaughtUp reports whether the consumer has all that the logs had at the last read. If so, it
// returns the [Digest] of their heads then: until that changes, there is no need to read.
func (r *Reader) CaughtUp() (digest uint64, ok bool) {
	_, more := r.order.Next()
	return r.at.digest, r.buffers != nil && r.current == nil && !more && !r.order.Starved()
}

// Next returns the next event. It reports false if only a read can tell which that is. After
// a failure the cursor is still before the event at fault. It runs users' code.
func (r *Reader) Next() (event domain.FeedEvent, ok bool, failure *domain.Error) {
	for r.buffers != nil {
		partition, commit, from := r.at.partition, r.current, r.at.resume
		if commit == nil {
			if partition, ok = r.order.Next(); !ok {
				break
			}
			commit = r.buffers[partition].entries[0].commit
		}
		index := r.wanted(commit, from)
		if index >= 0 {
			if event, failure = r.selection.show(partition, commit, index); failure != nil {
				return domain.FeedEvent{}, false, failure
			}
		}
		if r.pass(partition, commit, index); index >= 0 {
			event.Cursor = r.at.text()
			return event, true, nil
		}
	}
	return event, false, nil
}

// wanted returns the index of the commit's next event for the consumer, or -1.
func (r *Reader) wanted(commit *store.Record, from int) int {
	kind := commit.Ref.Kind
	for i := from; i < len(commit.Events); i++ {
		if r.selection.wants(r.selection.kinds[kind], kind, commit.Events[i].Name) {
			return i
		}
	}
	return -1
}

// pass moves the cursor past an event of a commit, or past all of it if the index is -1.
func (r *Reader) pass(partition int, commit *store.Record, index int) {
	b := &r.buffers[partition]
	if r.current == nil {
		b.entries = b.entries[1:]
		r.order.Taken()
		r.moveTo(partition, commit.Head)
	}
	if index >= 0 && r.wanted(commit, index+1) >= 0 {
		r.current, r.at.partition, r.at.resume = commit, partition, index+1
		return
	}
	r.current, r.at.partition, r.at.resume = nil, 0, 0
	r.passUnwanted(partition)
}

// passUnwanted moves the cursor up to the partition's next entry, unless that would leave the current commit.
func (r *Reader) passUnwanted(partition int) {
	switch b := &r.buffers[partition]; {
	case r.current != nil && partition == r.at.partition:
	case len(b.entries) > 0:
		r.moveTo(partition, b.entries[0].previous)
	default:
		b.entries = nil // which frees their page
		r.moveTo(partition, b.end)
	}
}

func (r *Reader) moveTo(partition int, head store.Head) {
	if b := &r.buffers[partition]; b.head != head {
		r.at.digest ^= hashHead(partition, b.head) ^ hashHead(partition, head)
		b.head, r.at.positions[partition] = head, head.Position
	}
}

// Drop forgets all that was fetched and not given, and the read under way. A reader that has caught up holds nothing, and stays as it is.
func (r *Reader) Drop() {
	if _, ok := r.CaughtUp(); !ok {
		r.reset()
	}
}

func (r *Reader) reset() { r.buffers, r.order, r.current, r.asked = nil, merge.Order{}, nil, false }

// Read returns the read that lets the reader go on, once [Reader.Next] has reported false.
func (r *Reader) Read() *Read {
	read := &Read{Spans: make([]store.Span, len(r.at.positions)), asker: r.selection}
	if r.selection.isConfined() {
		read.confined = []*Selection{r.selection}
	}
	_, caughtUp := r.CaughtUp()
	for partition := range read.Spans {
		span := store.Span{Partition: partition, After: r.at.positions[partition], Limit: r.sizes.First, Bytes: r.sizes.Bytes}
		switch {
		case r.fromNow:
			span.Limit = 0
		case caughtUp:
			span.Limit = r.sizes.Most // the same for all, so that they can share the read
		case r.buffers != nil:
			span.After, span.Limit = r.buffers[partition].end.Position, r.buffers[partition].nextPage(r.sizes)
		case r.at.resume > 0 && partition == r.at.partition:
			span.After-- // for the rest of that commit
		}
		read.Spans[partition] = span
	}
	r.asked = true
	return read
}

// nextPage returns how many records to fetch: none while half a page is left.
func (b *buffer) nextPage(sizes Sizes) int {
	bytes := 0
	for i := 0; i < len(b.entries) && bytes <= sizes.Bytes/2; i++ {
		bytes += b.entries[i].commit.Size()
	}
	if len(b.entries) > b.page/2 || bytes > sizes.Bytes/2 {
		return 0
	}
	b.page = min(2*b.page, sizes.Most)
	return b.page
}

// Received takes the read that was last asked for, or one that it has joined, once that is
// performed. It runs users' code. After a failure the reader is as it was before its first read.
func (r *Reader) Received(read *Read) (failure *domain.Error) {
	if !r.asked {
		return nil
	}
	tails := read.Tails
	switch r.asked = false; {
	case r.fromNow:
		r.startAtEnds(tails)
		return nil
	case r.buffers == nil:
		failure = r.checkCursor(tails)
	case !slices.EqualFunc(r.buffers, tails, func(b buffer, tail store.Tail) bool { return b.end == tail.Start }):
		r.reset()
		return nil
	}
	for partition := 0; failure == nil && partition < len(tails); partition++ {
		failure = r.accept(partition, &tails[partition], read.Owners)
	}
	if failure != nil {
		r.reset()
		return failure
	}
	if r.current == nil {
		r.at.resume, r.at.partition = 0, 0 // its commit is not for this consumer
	}
	for partition := range r.buffers {
		r.passUnwanted(partition)
	}
	r.order = merge.NewOrder(r.buffers, len(r.buffers))
	return nil
}

func (r *Reader) startAtEnds(tails []store.Tail) {
	r.fromNow, r.buffers = false, make(buffers, len(tails))
	for partition, tail := range tails {
		r.buffers[partition] = buffer{end: tail.Head, page: r.sizes.First}
		r.moveTo(partition, tail.Head)
	}
}

// checkCursor makes the buffers, if the logs have the heads that the cursor was made of.
func (r *Reader) checkCursor(tails []store.Tail) *domain.Error {
	var digest uint64
	r.buffers = make(buffers, len(tails))
	for partition, tail := range tails {
		head := tail.Start
		if r.at.resume > 0 && partition == r.at.partition && len(tail.Records) > 0 {
			head = tail.Records[0].Head
		}
		if head.Position != r.at.positions[partition] {
			return errCursorLost()
		}
		digest ^= hashHead(partition, head)
		r.buffers[partition] = buffer{head: head, end: tail.Start, page: r.sizes.First}
	}
	if digest != r.at.digest {
		return errCursorLost()
	}
	return nil
}

// accept adds to a buffer those commits of a page that are for the consumer.
func (r *Reader) accept(partition int, tail *store.Tail, owners map[domain.Ref]string) *domain.Error {
	b := &r.buffers[partition]
	for i := range tail.Records {
		record, previous := &tail.Records[i], b.end
		if b.end = record.Head; !r.selection.matches(record) {
			continue
		}
		switch admitted, failure := r.selection.admits(record, owners); {
		case failure != nil:
			return failure
		case !admitted:
		case record.Head == b.head: // it was read again, for the events that are left of it
			r.current = record
		default:
			b.entries = append(slices.Grow(b.entries, len(tail.Records)-i), entry{record, previous})
		}
	}
	b.partial = b.end != tail.Head
	return nil
}
