package store

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
)

// Head names the end of a log: the position of its last record, counted from 1,
// and the token of the append that wrote it. The zero Head is the empty log,
// and counts as being in every log.
type Head struct {
	Position uint64
	Token    uint64
}

// Mark names a record by the head that its partition had just after it. It is in
// the log if the record at that position has that token.
type Mark struct {
	Partition int
	Head      Head
}

// Record is the outcome of one command: a commit if it has events, and
// otherwise a rejection or a no-op that is kept for its request id.
//
// A store keeps it for ever, and returns each field as an append or an [Erasure] gave it,
// with nil for what is empty. It checks neither versions nor ids. All its text is UTF-8 without NUL.
type Record struct {
	// Head is the log's head just after this record, and Number is that of its
	// append: see [Appended]. The store fills them in on reads, and ignores them in
	// an append that is no copy.
	Head   Head
	Number uint64
	Ref    domain.Ref
	// Version is the aggregate's version after this record. Only a commit raises it. A record that is not a commit
	// may have 0 instead, if its sender may not see the aggregate.
	Version int64
	// Time is when the command was decided, in Unix milliseconds. See also [Record.LogTime].
	Time      int64
	Command   string
	CommandID string
	// RequestID is unique among the aggregate's records. The writer ensures that, not the store.
	RequestID string
	// Digest is a hash of the command's value.
	Digest uint64
	// Origin is a [domain.Origin] as JSON, or empty.
	Origin []byte
	Events []Event
	// Rejection is a [domain.Error] as JSON, or empty.
	Rejection []byte
	// Reply is the JSON that a commit or a no-op gave its sender, or empty.
	Reply []byte
	// Legacy marks a record that was decided in format 1, also in a copy.
	Legacy bool
	// Erased marks a record that an [Erasure] has taken values from, also in a copy.
	// A repeat of its request is compared with it by the command alone.
	Erased bool
	// Snapshot, if set in an append, replaces the aggregate's snapshot with one as of this record. Reads leave this
	// field nil.
	Snapshot *Snapshot
}

// Snapshot is a cache of an aggregate's state. A store may lose it at any time.
type Snapshot struct {
	// Shape is a hash of everything that Data depends on. It is never 0.
	Shape uint64
	Data  []byte
}

// Event is a stored event. Name is not empty, and has no control character. Data
// is JSON, and comes back byte for byte.
type Event struct {
	Name string
	Data []byte
}

// leastSize is what [Record.Size] counts for the parts that are always small.
const leastSize = 128

// Size estimates the bytes that the record takes.
func (r *Record) Size() int {
	size := leastSize + len(r.Ref.ID) + len(r.RequestID) + len(r.Origin) + len(r.Rejection) + len(r.Reply)
	if r.Snapshot != nil {
		size += len(r.Snapshot.Data)
	}
	for _, event := range r.Events {
		size += len(event.Name) + len(event.Data)
	}
	return size
}

// Append adds records to the end of one partition's log, on condition that the state they were decided on has not
// changed.
//
// It fails with [ErrConflict] if Base is not in the log, which means that the record at its position is missing or
// has another token. It also fails if a record after Base belongs to the aggregate of one of Records, or to one of
// Reads. Later records of other aggregates do not conflict, so that a busy writer cannot starve another. An append
// with no records only checks the condition, and writes nothing.
type Append struct {
	Partition int
	// Base is the head that the records were decided on.
	Base Head
	// Token is a random number that tells this append from any other.
	Token   uint64
	Records []Record
	// Reads lists the aggregates whose state was used for an outcome that has no record.
	Reads []domain.Ref
	// Absent lists aggregates that the writer has taken for new, without reading them.
	// A record of one of them, anywhere in the log, is a conflict.
	Absent []domain.Ref
	// AtEnd makes any record after Base a conflict. It is for an append that is sent before the last
	// one is answered, and names the head which that one makes if it goes where it is meant to.
	AtEnd bool
	// Copy says that the records come from another store and keep their tokens and
	// numbers, so Token is unused. The appender sees to it that numbers do not fall
	// within the log. Later appends get higher numbers than these have.
	Copy bool
	// Atomic, on any append of a call, makes all of them one step: they get one number, and
	// reads see all or none. If one fails, nothing is stored, and the others fail with [ErrConflict].
	Atomic bool
}

// Touches yields the aggregates for which a record after Base is a conflict.
func (a *Append) Touches(yield func(domain.Ref) bool) {
	for i := range a.Records {
		if !yield(a.Records[i].Ref) {
			return
		}
	}
	for _, ref := range a.Reads {
		if !yield(ref) {
			return
		}
	}
}

// Stamp returns the token and number that the i-th record is stored with, given
// the number that the store has drawn for the call.
func (a *Append) Stamp(i int, drawn uint64) (token, number uint64) {
	if a.Copy {
		return a.Records[i].Head.Token, a.Records[i].Number
	}
	return a.Token, drawn
}

// Appended is the result of an [Append].
type Appended struct {
	// Head is the log's head after the append, so the new records end at it. They follow all records that the log
	// had, which may go beyond the append's Base.
	Head Head
	// Number orders records across partitions. It is higher than the number of every
	// record before these in their log, and of every append to any partition that
	// returned before this one began. Appends that overlap in time may become visible
	// out of the order of their numbers, and those of one call may share a number.
	// It is 0 for a copy, and if there are no records.
	Number uint64
	// Err, if set, is why this append failed, and the rest then means nothing.
	Err error
}

// Span asks for a partition's records beyond a position.
type Span struct {
	Partition int
	After     uint64
	// Limit and Bytes bound the records as they do a [Page]. A store may end a page a
	// little short of Bytes, so only the tail's Head tells whether more follow.
	Limit, Bytes int
}

// Tail answers a [Span].
type Tail struct {
	// Start is the head that the log had at the span's After, or zero if the log is
	// shorter. By comparing it, a reader sees whether what it read before is still there.
	Start   Head
	Records []Record
	// Head is the end of the log, which may lie beyond the records.
	Head Head
}

// Query asks about one aggregate.
type Query struct {
	Partition int
	Ref       domain.Ref
	// After and Limit ask for up to Limit of the aggregate's records after position After. [PageBytes] limits their
	// size, as in a [Page]. A Limit of 0 asks for no records and no snapshot.
	After uint64
	Limit int
	// Shape, if not 0, allows the store to return a snapshot of that shape instead of the records that it covers.
	Shape uint64
	// RequestIDs asks for the records with these request ids, regardless of After and Limit.
	RequestIDs []string
}

// History answers a [Query], as of Head.
type History struct {
	// Head is the head of the query's partition.
	Head Head
	// Snapshot, if not nil, is the data of the aggregate's snapshot as of position SnapshotAt, which is greater
	// than the query's After. Records then start after SnapshotAt.
	Snapshot   []byte
	SnapshotAt uint64
	// Records are in log order. More says that the aggregate has further ones;
	// it is false if the query's Limit is 0.
	Records []Record
	More    bool
	// Decided holds the records found for the request ids, each once, in any
	// order and without their events.
	Decided []Record
}

// Page collects the records of one read. It takes at most Limit, and none after the
// one that takes their total [Record.Size] past Bytes, which is [PageBytes] if 0.
type Page struct {
	Limit, Bytes int
	Records      []Record
	size         int
}

// Full reports whether the page takes no further record.
func (p *Page) Full() bool { return len(p.Records) >= p.Limit || p.size > cmp.Or(p.Bytes, PageBytes) }

// Most returns how many records the page could take, if all were of the least size.
func (p *Page) Most() int { return max(min(p.Limit, cmp.Or(p.Bytes, PageBytes)/leastSize+1), 0) }

// Reserve makes room in an empty page for as many of the available records as it could take.
func (p *Page) Reserve(available uint64) {
	p.Records = slices.Grow(p.Records, int(min(available, uint64(p.Most()))))
}

// Add puts a record on the page.
func (p *Page) Add(record *Record) {
	p.Records = append(p.Records, *record)
	p.size += record.Size()
}

// PartitionOf returns the partition of an aggregate. It is part of the stored format.
func PartitionOf(ref domain.Ref, partitions int) int {
	var buffer [192]byte
	return int(xxh3.Hash(ref.AppendKey(buffer[:0])) % uint64(partitions))
}
