package journal

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/recordcodec"
)

// logView is a partition's head and in-memory index at one moment. Take it before
// making the reader that uses it, so that the reader sees every segment that it refers to.
type logView struct {
	partition int
	head      store.Head
	memIndex
}

func (j *Journal) view(partition int) *logView {
	j.mu.Lock()
	defer j.mu.Unlock()
	return &logView{partition, j.heads[partition], j.indexes[partition]}
}

// reader finds records through the indexes, in the database as it was at one moment.
// A failed seek or a damaged segment looks like the end of the data, and sets err.
type reader struct {
	hasher
	index, pages *pebble.Iterator
	key          []byte // a reused buffer
	err          error

	page      page // kept so that neighbouring records need no seek
	sawErased bool // one of the pages was rewritten
}

func (j *Journal) read(db *pebble.DB, use func(*reader) error) error {
	index, err := db.NewIter(nil)
	if err != nil {
		return err
	}
	pages, err := index.Clone(pebble.CloneOptions{})
	if err != nil {
		return errors.Join(err, index.Close())
	}
	r, lastErasure := &reader{hasher: j.hasher, index: index, pages: pages}, j.lastErasure.Load()
	if err = use(r); r.sawErased && lastErasure != nil {
		<-*lastErasure
		err = cmp.Or(j.failure.Err(), err)
	}
	// The reader's own error comes first, since it may have caused the others.
	return j.failure.ReadError(cmp.Or(r.err, err, index.Close(), pages.Close()))
}

// found takes the result of moving the index iterator, and records its error if it has one.
func (r *reader) found(ok bool) bool {
	r.err = cmp.Or(r.err, r.index.Error())
	return ok && r.err == nil
}

func (r *reader) get(key []byte) (value codec.Decoder, found bool) {
	if found = r.found(r.index.SeekPrefixGE(key)); found {
		value.Data = r.index.Value()
	}
	return value, found
}

// lastNumber returns the highest number among the keys that differ from limit only by a lower one, or 0.
func (r *reader) lastNumber(limit []byte) (number uint64) {
	if r.found(r.index.SeekLT(limit)) {
		number, _ = keyNumber(r.index.Key(), limit)
	}
	return number
}

// segments yields the values of the keys that differ from first only by a position,
// from that of first to the end of the view's segments.
func (r *reader) segments(v *logView, first []byte) iter.Seq[*codec.Decoder] {
	return func(yield func(*codec.Decoder) bool) {
		if from, _ := keyNumber(first, first); from > v.segmentsEnd {
			return
		}
		for ok := r.index.SeekGE(first); r.found(ok); ok = r.index.Next() {
			if last, alike := keyNumber(r.index.Key(), first); !alike || last > v.segmentsEnd {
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

// log yields the locations of a partition's records from a position on.
func (r *reader) log(v *logView, from uint64) iter.Seq[location] {
	return func(yield func(location) bool) {
		for segment := range r.segments(v, positionKey(nil, v.partition, from)) {
			for at := (location{position: segment.Uvarint()}); segment.More(); at.position++ {
				if at.offset += segment.Uvarint(); at.position >= from && !yield(at) {
					return
				}
			}
		}
		for position := max(from, v.segmentsEnd+1); position <= v.last(); position++ {
			if !yield(v.location(int(position - v.segmentsEnd - 1))) {
				return
			}
		}
	}
}

// history yields the locations of an aggregate's records after a position. With
// skipKeyed, it leaves out the segments whose request ids have keys of their own.
func (r *reader) history(v *logView, aggregate hash, after uint64, skipKeyed bool) iter.Seq[location] {
	return func(yield func(location) bool) {
		for segment := range r.segments(v, aggregateKey(nil, v.partition, aggregate, after+1)) {
			if segment.Uvarint() == keyedRequests && skipKeyed {
				break
			}
			for at := (location{}); segment.More(); {
				if at = readLocation(segment, at); at.position > after && !yield(at) {
					return
				}
			}
		}
		v.history(aggregate, after)(yield)
	}
}

// record reads the record at a location, and checks that it is the one that the index promised.
func (r *reader) record(v *logView, at location, withEvents bool) (store.Record, error) {
	if err := r.turnTo(at.offset); err != nil {
		return store.Record{}, err
	}
	partition, record, err := recordcodec.Decode(&codec.Decoder{Data: r.page.from(at.offset)}, withEvents)
	if err != nil || partition != v.partition || record.Head.Position != at.position {
		return store.Record{}, v.unreadable(at.position)
	}
	if record.Legacy && record.Number == 0 { // format 1 stored no numbers, but offsets are in the same order
		record.Number = at.offset + 1
	}
	return record, nil
}

// recordAt reads the record at a position, without its events.
func (r *reader) recordAt(v *logView, position uint64) (store.Record, error) {
	for at := range r.log(v, position) {
		return r.record(v, at, false)
	}
	return store.Record{}, v.unreadable(position)
}

func (v *logView) unreadable(position uint64) error {
	return fmt.Errorf("%w: partition %d has no readable record at position %d", store.ErrDamaged, v.partition, position)
}

// contains reports whether a head is in the log.
func (r *reader) contains(v *logView, head store.Head) (bool, error) {
	if head.Position == 0 || head.Position >= v.head.Position {
		return head == v.head || head == store.Head{}, nil
	}
	record, err := r.recordAt(v, head.Position)
	return record.Head == head, err
}

// turnTo makes the page that covers an offset the current one.
func (r *reader) turnTo(offset uint64) error {
	if r.page.covers(offset) {
		return nil
	}
	r.key, r.page = pageKey(r.key, offset+1), page{}
	if r.pages.SeekGE(r.key) {
		end, _ := keyNumber(r.pages.Key(), r.key)
		r.page = decodePage(end, r.pages.Value())
		r.sawErased = r.sawErased || r.page.rewritten
	}
	if !r.page.covers(offset) {
		return fmt.Errorf("offset %d of the journal: %w", offset, cmp.Or(r.pages.Error(), store.ErrDamaged))
	}
	return nil
}

func damagedAt(offset uint64) error {
	return fmt.Errorf("offset %d of the journal: %w", offset, store.ErrDamaged)
}
