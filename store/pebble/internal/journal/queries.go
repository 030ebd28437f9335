package journal

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
)

// Load is [store.Store.Load].
func (j *Journal) Load(db *pebble.DB, queries []store.Query) ([]store.History, error) {
	views, histories := make([]*logView, len(queries)), make([]store.History, len(queries))
	for i := range queries {
		views[i] = j.view(queries[i].Partition)
		histories[i].Head = views[i].head
	}
	return histories, j.read(db, func(r *reader) error {
		for i, v := range views {
			if r.isNew(v, r.aggregate(queries[i].Ref)) {
				continue
			}
			if err := cmp.Or(r.loadRecords(v, &queries[i], &histories[i]), r.loadDecided(v, &queries[i], &histories[i])); err != nil {
				return fmt.Errorf("load %s: %w", queries[i].Ref, err)
			}
		}
		return nil
	})
}

func (r *reader) loadRecords(v *logView, query *store.Query, history *store.History) error {
	if query.Limit <= 0 || query.After >= v.head.Position {
		return nil
	}
	aggregate, result := r.aggregate(query.Ref), store.Page{Limit: query.Limit}
	r.loadSnapshot(v, aggregate, query, history)
	for at := range r.history(v, aggregate, max(query.After, history.SnapshotAt), false) {
		if at.position > v.head.Position {
			break
		}
		if history.More = result.Full(); history.More {
			break
		}
		record, err := r.recordOf(v, query, at, true)
		if err != nil {
			return err
		}
		result.Add(&record)
	}
	history.Records = result.Records
	return nil
}

// loadSnapshot adds the aggregate's snapshot to the history, if the query can use it.
func (r *reader) loadSnapshot(v *logView, aggregate hash, query *store.Query, history *store.History) {
	if query.Shape == 0 {
		return
	}
	r.key = snapshotKey(r.key, v.partition, aggregate)
	if value, found := r.get(r.key); found && value.Fixed64() == query.Shape {
		if position := value.Uvarint(); position > query.After && position <= v.head.Position {
			history.Snapshot, history.SnapshotAt = bytes.Clone(value.Data), position
		}
	}
}

// loadDecided finds the records that decided the query's request ids. The candidates
// are those with a request key, and those among the rest whose tag matches.
func (r *reader) loadDecided(v *logView, query *store.Query, history *store.History) error {
	if len(query.RequestIDs) == 0 {
		return nil
	}
	aggregate := r.aggregate(query.Ref)
	wanted, tags := map[string]bool{}, map[uint32]bool{}
	var candidates []location
	for _, id := range query.RequestIDs {
		request := r.request(id)
		wanted[id], tags[tag(request)] = true, true
		r.key = requestKey(r.key, v.partition, aggregate, request)
		if value, found := r.get(r.key); found {
			candidates = append(candidates, readLocation(&value, location{}))
		}
	}
	for at := range r.history(v, aggregate, 0, true) {
		if tags[at.requestTag] {
			candidates = append(candidates, at)
		}
	}
	for _, at := range candidates {
		if at.position > v.head.Position {
			continue
		}
		record, err := r.recordOf(v, query, at, false)
		if err != nil {
			return err
		}
		if wanted[record.RequestID] {
			delete(wanted, record.RequestID)
			history.Decided = append(history.Decided, record)
		}
	}
	return nil
}

// recordOf reads a record, and checks that it belongs to the query's aggregate.
func (r *reader) recordOf(v *logView, query *store.Query, at location, withEvents bool) (store.Record, error) {
	record, err := r.record(v, at, withEvents)
	if err == nil && record.Ref != query.Ref {
		err = fmt.Errorf("%w: position %d belongs to another aggregate", store.ErrDamaged, at.position)
	}
	return record, err
}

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

// FindMarks reports for each mark that the swaps rest on whether it is in the log.
func (j *Journal) FindMarks(db *pebble.DB, swaps []store.Swap) (map[store.Mark]bool, error) {
	inLog, views := map[store.Mark]bool{}, map[store.Mark]*logView{}
	for i := range swaps {
		for _, mark := range swaps[i].RestsOn {
			if views[mark] == nil {
				views[mark] = j.view(mark.Partition)
			}
		}
	}
	if len(views) == 0 {
		return inLog, nil
	}
	return inLog, j.read(db, func(r *reader) (err error) {
		for mark, v := range views {
			if inLog[mark], err = r.contains(v, mark.Head); err != nil {
				return err
			}
		}
		return nil
	})
}
