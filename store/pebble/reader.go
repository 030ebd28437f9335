package pebble

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

// view is one partition at one moment. Its index may go beyond its head, to
// records that are not yet synced. It must be taken before the reader that uses
// it, so that the reader sees all the segments that it counts on.
type view struct {
	partition int
	head      store.Head
	recent
}

func (s *Store) view(partition int) *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &view{partition, s.heads[partition], s.recents[partition]}
}

// reader finds records through the index. A seek that fails or a damaged entry
// looks like the end of the data, and sets err.
type reader struct {
	hasher
	index, journal *pebble.Iterator
	key            []byte
	err            error

	// The page that journal is on, so that neighbouring records cost no seek.
	page    []byte
	pageEnd uint64
}

func (s *Store) read(use func(*reader) error) error {
	index, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	journal, err := index.Clone(pebble.CloneOptions{})
	if err != nil {
		return errors.Join(err, index.Close())
	}
	r := &reader{hasher: s.hasher, index: index, journal: journal}
	err = use(r)
	// The reader's own error comes first: what followed from it means nothing.
	return s.explainRead(cmp.Or(r.err, err, index.Close(), journal.Close()))
}

// found notes the error, if any, behind a seek's result.
func (r *reader) found(ok bool) bool {
	r.err = cmp.Or(r.err, r.index.Error())
	return ok && r.err == nil
}

func (r *reader) get(key []byte) (value codec.Decoder, found bool) {
	if !r.found(r.index.SeekPrefixGE(key)) {
		return value, false
	}
	return codec.Decoder{Data: r.index.Value()}, true
}

// lastNumber returns the number in the last key that is like the given one and before it, or 0.
func (r *reader) lastNumber(before []byte) (number uint64) {
	if r.found(r.index.SeekLT(before)) {
		number, _ = numberIn(r.index.Key(), before)
	}
	return number
}

// segments yields the value of each key from first on that is like it and
// belongs to one of the view's segments.
func (r *reader) segments(v *view, first []byte) func(yield func(*codec.Decoder) bool) {
	return func(yield func(*codec.Decoder) bool) {
		if from, _ := numberIn(first, first); from > v.sealed {
			return
		}
		for ok := r.index.SeekGE(first); r.found(ok); ok = r.index.Next() {
			if last, alike := numberIn(r.index.Key(), first); !alike || last > v.sealed {
				return
			}
			value := codec.Decoder{Data: r.index.Value()}
			more := yield(&value)
			if r.err = cmp.Or(r.err, value.Err); !more {
				return
			}
		}
	}
}

// log yields the places of a partition's records from a position on.
func (r *reader) log(v *view, from uint64) func(yield func(place) bool) {
	return func(yield func(place) bool) {
		for segment := range r.segments(v, positionKey(nil, v.partition, from)) {
			for p := (place{position: segment.Uvarint()}); segment.More(); p.position++ {
				if p.offset += segment.Uvarint(); p.position >= from && !yield(p) {
					return
				}
			}
		}
		for position := max(from, v.sealed+1); position <= v.last(); position++ {
			if !yield(v.place(int(position - v.sealed - 1))) {
				return
			}
		}
	}
}

// history yields the places of an aggregate's records beyond a position. If
// scannedOnly is set, it skips the segments whose request ids have keys.
func (r *reader) history(v *view, aggregate hash, after uint64, scannedOnly bool) func(yield func(place) bool) {
	return func(yield func(place) bool) {
		for segment := range r.segments(v, aggregateKey(nil, v.partition, aggregate, after+1)) {
			if segment.Uvarint() == keyedRequests && scannedOnly {
				break
			}
			for p := (place{}); segment.More(); {
				if p = readPlace(segment, p); p.position > after && !yield(p) {
					return
				}
			}
		}
		v.of(aggregate, after)(yield)
	}
}

// record reads the record at a place.
func (r *reader) record(v *view, at place, withEvents bool) (store.Record, error) {
	page, err := r.journalAt(at.offset)
	if err != nil {
		return store.Record{}, err
	}
	partition, record, err := recordcodec.Decode(&page, withEvents)
	if err != nil || partition != v.partition || record.Head.Position != at.position {
		return store.Record{}, fmt.Errorf("partition %d, position %d: %w", v.partition, at.position, store.ErrDamaged)
	}
	if record.Legacy && record.Number == 0 { // format 1 stored none, but the journal is in the order of the appends
		record.Number = at.offset + 1
	}
	return record, nil
}

// recordAt reads the record at one of a partition's positions, without its events.
func (r *reader) recordAt(v *view, position uint64) (store.Record, error) {
	for at := range r.log(v, position) {
		return r.record(v, at, false)
	}
	return store.Record{}, fmt.Errorf("partition %d lacks position %d: %w", v.partition, position, store.ErrDamaged)
}

// holds reports whether a head is in the log.
func (r *reader) holds(v *view, head store.Head) (bool, error) {
	if head.Position == 0 || head.Position >= v.head.Position {
		return head == v.head || head == store.Head{}, nil
	}
	record, err := r.recordAt(v, head.Position)
	return record.Head == head, err
}

// journalAt returns the rest of the page that holds an offset.
func (r *reader) journalAt(offset uint64) (codec.Decoder, error) {
	holds := func() bool { return offset < r.pageEnd && r.pageEnd-offset <= uint64(len(r.page)) }
	if !holds() {
		r.key, r.page = journalKey(r.key, offset+1), nil
		if r.journal.SeekGE(r.key) {
			r.pageEnd, _ = numberIn(r.journal.Key(), r.key)
			r.page = r.journal.Value()
		}
		if !holds() {
			return codec.Decoder{}, fmt.Errorf("offset %d of the journal: %w", offset, cmp.Or(r.journal.Error(), store.ErrDamaged))
		}
	}
	return codec.Decoder{Data: r.page[uint64(len(r.page))-(r.pageEnd-offset):]}, nil
}
