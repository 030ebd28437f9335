package memory

import (
	"slices"
	"sort"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

// slabBytes is the size at which a slab, a buffer of encoded records, is full.
const slabBytes = 64 << 10

// log is one partition. Its records are kept encoded, because the garbage
// collector would otherwise follow a dozen pointers in each record on every cycle.
type log struct {
	mu         sync.Mutex
	head       store.Head
	number     uint64 // of the record at the head
	slabs      [][]byte
	locations  []location            // position p is at locations[p-1]
	aggregates map[string]*aggregate // by the key of their ref
}

type location struct{ slab, offset, size uint32 }

// aggregate indexes the records of one aggregate.
type aggregate struct {
	positions []uint64
	// requests maps the request ids of the first len(requests) records to positions.
	// It is filled in on a lookup, since most aggregates never have one.
	requests map[string]uint64

	snapshot   *store.Snapshot
	snapshotAt uint64
}

func (l *log) aggregate(ref domain.Ref) *aggregate {
	var buffer [192]byte
	return l.aggregates[string(ref.AppendKey(buffer[:0]))]
}

// append gives the records the order number next, unless they are copies.
func (l *log) append(a *store.Append, next uint64) store.Appended {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conflicts(a) {
		return store.Appended{Err: store.ErrConflict}
	}
	if l.aggregates == nil {
		l.aggregates = map[string]*aggregate{}
	}
	for i := range a.Records {
		record := &a.Records[i]
		token, number := a.Stamp(i, next)
		l.head, l.number = store.Head{Position: l.head.Position + 1, Token: token}, number
		l.locations = append(l.locations, l.encode(l.head, number, record))
		index := l.aggregate(record.Ref)
		if index == nil {
			index = &aggregate{}
			l.aggregates[string(record.Ref.AppendKey(nil))] = index
		}
		index.positions = append(index.positions, l.head.Position)
		if record.Snapshot != nil {
			index.snapshot, index.snapshotAt = new(*record.Snapshot), l.head.Position
		}
	}
	if a.Copy || len(a.Records) == 0 {
		return store.Appended{Head: l.head}
	}
	return store.Appended{Head: l.head, Number: next}
}

// encode adds a record to the slabs. The first slab grows as needed, so that a small store stays small.
func (l *log) encode(head store.Head, number uint64, record *store.Record) location {
	if len(l.slabs) == 0 {
		l.slabs = append(l.slabs, nil)
	} else if len(l.slabs[len(l.slabs)-1]) >= slabBytes {
		l.slabs = append(l.slabs, make([]byte, 0, slabBytes+slabBytes/8))
	}
	last := len(l.slabs) - 1
	start := len(l.slabs[last])
	l.slabs[last] = recordcodec.Append(l.slabs[last], 0, head, number, record)
	return location{uint32(last), uint32(start), uint32(len(l.slabs[last]) - start)}
}

func (l *log) record(position uint64, withEvents bool) *store.Record {
	at := l.locations[position-1]
	_, record, _ := recordcodec.Decode(&codec.Decoder{Data: l.slabs[at.slab][at.offset:]}, withEvents) // a record in memory always decodes
	return &record
}

// headAt returns the head that the log had at a position, or zero if it is shorter.
func (l *log) headAt(position uint64) store.Head {
	switch {
	case position == l.head.Position:
		return l.head
	case position == 0 || position > l.head.Position:
		return store.Head{}
	}
	return l.record(position, false).Head
}

func (l *log) contains(head store.Head) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.headAt(head.Position) == head
}

func (l *log) conflicts(a *store.Append) bool {
	if slices.ContainsFunc(a.Absent, func(ref domain.Ref) bool { return l.aggregate(ref) != nil }) {
		return true
	}
	if a.Base == l.head {
		return false
	}
	if a.AtEnd || l.headAt(a.Base.Position) != a.Base {
		return true
	}
	for ref := range a.Touches {
		if index := l.aggregate(ref); index != nil && index.positions[len(index.positions)-1] > a.Base.Position {
			return true
		}
	}
	return false
}

func (l *log) load(query *store.Query) store.History {
	l.mu.Lock()
	defer l.mu.Unlock()
	history := store.History{Head: l.head}
	index := l.aggregate(query.Ref)
	if index == nil {
		return history
	}
	if snapshot := index.snapshot; snapshot != nil && snapshot.Shape == query.Shape && index.snapshotAt > query.After && query.Limit > 0 {
		history.Snapshot, history.SnapshotAt = snapshot.Data, index.snapshotAt
	}
	after, page := max(query.After, history.SnapshotAt), store.Page{Limit: query.Limit}
	next := sort.Search(len(index.positions), func(i int) bool { return index.positions[i] > after })
	for ; next < len(index.positions) && !page.Full(); next++ {
		page.Add(l.record(index.positions[next], true))
	}
	history.Records, history.More = page.Records, query.Limit > 0 && next < len(index.positions)
	for _, id := range slices.Compact(slices.Sorted(slices.Values(query.RequestIDs))) {
		if position := l.decided(index, id); position > 0 {
			history.Decided = append(history.Decided, *l.record(position, false))
		}
	}
	return history
}

// decided returns the position of the record with a request id, or 0.
func (l *log) decided(a *aggregate, requestID string) uint64 {
	if a.requests == nil {
		a.requests = map[string]uint64{}
	}
	for _, position := range a.positions[len(a.requests):] {
		a.requests[l.record(position, false).RequestID] = position
	}
	return a.requests[requestID]
}

// tail reads a span as of a head that the log has had.
func (l *log) tail(span store.Span, head store.Head) store.Tail {
	if span.After > head.Position {
		return store.Tail{Head: head}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	page := store.Page{Limit: span.Limit, Bytes: span.Bytes}
	page.Reserve(head.Position - span.After)
	for position := span.After + 1; position <= head.Position && !page.Full(); position++ {
		page.Add(l.record(position, true))
	}
	return store.Tail{Start: l.headAt(span.After), Records: page.Records, Head: head}
}
