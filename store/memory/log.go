package memory

import (
	"slices"
	"sort"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// log is one partition.
type log struct {
	mu         sync.Mutex
	head       store.Head
	records    []*store.Record // the record at position p is records[p-1]
	aggregates map[domain.Ref]*aggregate
}

// aggregate indexes the records of one aggregate.
type aggregate struct {
	records []*store.Record
	// requests covers the first len(requests) records. It is brought up to date
	// when asked, since most aggregates never are.
	requests map[string]*store.Record

	snapshot   *store.Snapshot
	snapshotAt uint64
}

func (l *log) append(a *store.Append) store.Appended {
	l.mu.Lock()
	defer l.mu.Unlock()
	if a.Base != l.head && l.conflicts(a) {
		return store.Appended{Err: store.ErrConflict}
	}
	if l.aggregates == nil {
		l.aggregates = map[domain.Ref]*aggregate{}
	}
	records := detach(slices.Clone(a.Records))
	for i := range records {
		record := &records[i]
		l.head = store.Head{Position: l.head.Position + 1, Token: a.Token}
		record.Head = l.head
		l.records = append(l.records, record)
		index := l.aggregates[record.Ref]
		if index == nil {
			index = &aggregate{}
			l.aggregates[record.Ref] = index
		}
		index.records = append(index.records, record)
		if record.Snapshot != nil {
			index.snapshot, index.snapshotAt, record.Snapshot = new(*record.Snapshot), record.Head.Position, nil
		}
	}
	return store.Appended{Head: l.head}
}

func (l *log) conflicts(a *store.Append) bool {
	if base := a.Base.Position; base > l.head.Position || base == 0 && a.Base.Token != 0 || base > 0 && l.records[base-1].Head != a.Base {
		return true
	}
	for ref := range a.Touches {
		if index := l.aggregates[ref]; index != nil && index.records[len(index.records)-1].Head.Position > a.Base.Position {
			return true
		}
	}
	return false
}

func (l *log) load(query *store.Query) store.History {
	l.mu.Lock()
	defer l.mu.Unlock()
	history := store.History{Head: l.head}
	index := l.aggregates[query.Ref]
	if index == nil {
		return history
	}
	if snapshot := index.snapshot; snapshot != nil && snapshot.Shape == query.Shape && index.snapshotAt > query.After && query.Limit > 0 {
		history.Snapshot, history.SnapshotAt = snapshot.Data, index.snapshotAt
	}
	after := max(query.After, history.SnapshotAt)
	from := sort.Search(len(index.records), func(i int) bool { return index.records[i].Head.Position > after })
	history.Records = page(index.records[from:], query.Limit)
	history.More = query.Limit > 0 && from+len(history.Records) < len(index.records)
	for _, id := range slices.Compact(slices.Sorted(slices.Values(query.RequestIDs))) {
		if first := index.decided(id); first != nil {
			history.Decided = append(history.Decided, *first)
			history.Decided[len(history.Decided)-1].Events = nil
		}
	}
	return history
}

func (a *aggregate) decided(requestID string) *store.Record {
	if a.requests == nil {
		a.requests = map[string]*store.Record{}
	}
	for _, record := range a.records[len(a.requests):] {
		a.requests[record.RequestID] = record
	}
	return a.requests[requestID]
}

func (l *log) tail(from uint64, limit int) ([]store.Record, store.Head) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return page(l.records[min(max(from, 1)-1, l.head.Position):], limit), l.head
}

func page(records []*store.Record, limit int) []store.Record {
	page := store.Page{Limit: limit}
	for i := 0; i < len(records) && !page.Full(); i++ {
		page.Add(records[i])
	}
	return detach(page.Records)
}

// detach gives records lists of events that they share with nobody, in one allocation.
func detach(records []store.Record) []store.Record {
	count := 0
	for i := range records {
		count += len(records[i].Events)
	}
	events := make([]store.Event, count)
	for i := range records {
		n := copy(events, records[i].Events)
		if records[i].Events = nil; n > 0 {
			records[i].Events, events = events[:n:n], events[n:]
		}
	}
	return records
}
