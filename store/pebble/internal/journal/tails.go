package journal

import (
	"cmp"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
)

// Tails is [store.Store.Tails].
func (j *Journal) Tails(db *pebble.DB, spans []store.Span) ([]store.Tail, error) {
	tails := make([]store.Tail, len(spans))
	var reads []tailRead
	j.mu.Lock()
	for i, span := range spans {
		head := j.heads[span.Partition]
		if tails[i].Head = head; span.After == head.Position {
			tails[i].Start = head
		} else if span.After < head.Position {
			v := logView{span.Partition, head, j.indexes[span.Partition]}
			reads = append(reads, tailRead{v, span.After, store.Page{Limit: span.Limit, Bytes: span.Bytes}, &tails[i]})
		}
	}
	j.mu.Unlock()
	if len(reads) == 0 {
		return tails, nil
	}
	return tails, j.read(db, func(r *reader) error { return r.tails(reads) })
}

// tailRead is the read of one span that starts before its log's head.
type tailRead struct {
	logView
	after  uint64
	result store.Page
	tail   *store.Tail
}

// tailRecord locates a record that a read may need.
type tailRecord struct {
	position, offset uint64
	read             *tailRead
}

// tails reads the records of all spans in journal order. Pages mix the partitions,
// so reading span by span would fetch each page many times.
func (r *reader) tails(reads []tailRead) (err error) {
	var all []tailRecord
	for i := range reads {
		if all, err = r.locate(all, &reads[i]); err != nil {
			return err
		}
	}
	slices.SortFunc(all, func(a, b tailRecord) int { return cmp.Compare(a.offset, b.offset) })
	for _, at := range all {
		read, isStart := at.read, at.position == at.read.after
		if !isStart && read.result.Full() {
			continue
		}
		record, err := r.record(&read.logView, location{position: at.position, offset: at.offset}, !isStart)
		switch {
		case err != nil:
			return err
		case isStart:
			read.tail.Start = record.Head
		default:
			read.result.Add(&record)
			read.tail.Records = read.result.Records
		}
	}
	return nil
}

// locate appends the record at the span's start, and as many after it as the result could take.
func (r *reader) locate(all []tailRecord, read *tailRead) ([]tailRecord, error) {
	next, last := max(read.after, 1), min(read.head.Position, read.after+uint64(read.result.Most()))
	read.result.Reserve(last - read.after)
	for at := range r.log(&read.logView, next) {
		if at.position != next || next > last {
			break
		}
		all, next = append(all, tailRecord{at.position, at.offset, read}), next+1
	}
	if next <= last {
		return nil, read.unreadable(next)
	}
	return all, nil
}
