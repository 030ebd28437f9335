package postgres

import (
	"bytes"
	"context"
	"slices"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, queries []store.Query) ([]store.History, error) {
	if err := bounds.Queries(s.info, queries); err != nil {
		return nil, err
	}
	partitions := make([]int, len(queries))
	for i := range queries {
		partitions[i] = queries[i].Partition
	}
	slices.Sort(partitions)
	l := load{s.newLogRead(slices.Compact(partitions)), queries, make([]store.History, len(queries))}
	if err := l.run(ctx, nil, slices.Concat([]statement{l.readHeads()}, l.pages(), l.decided())...); err != nil {
		return nil, err
	}
	for i, query := range queries {
		at, _ := slices.BinarySearch(l.partitions, query.Partition)
		l.histories[i].Head = l.heads[at]
	}
	return l.histories, nil
}

// load builds the statements that answer a list of queries.
type load struct {
	*logRead
	queries   []store.Query
	histories []store.History
}

// historyPage fills in a history's snapshot and records.
type historyPage struct {
	store.Page
	history *store.History
	// weight is the size of the records by the server's measure, by which it may end the page first.
	weight int
}

func (p *historyPage) add(r row) error {
	if r[columnFields] == nil {
		p.history.Snapshot, p.history.SnapshotAt = bytes.Clone(r[columnSnapshot]), r.head().Position
		return nil
	}
	if p.history.More = p.Full() || p.weight > store.PageBytes; p.history.More {
		return nil
	}
	var record store.Record
	err := decodeRecord(r, &record)
	p.Add(&record)
	p.history.Records, p.weight = p.Records, p.weight+len(r[columnFields])+len(r[columnEventData])
	return err
}

// pages reads the snapshots and records.
func (l *load) pages() []statement {
	var partitions smallints
	var names byteas
	var shapes, afters, keys, limits bigints
	var prefixes texts
	var pages []historyPage
	for i, q := range l.queries {
		if q.Limit <= 0 {
			continue
		}
		pages = append(pages, historyPage{Page: store.Page{Limit: q.Limit}, history: &l.histories[i]})
		partitions.add(q.Partition)
		names.add(q.Ref.AppendKey(nil))
		shapes.add(q.Shape)
		afters.add(inRange(q.After))
		keys.add(l.aggregateKey(q.Partition, q.Ref))
		prefixes.addBytes(appendPrefix(nil, q.Ref))
		limits.add(uint64(pages[len(pages)-1].Most()) + 1) // one more, to see whether there are more
	}
	if pages == nil {
		return nil
	}
	return []statement{l.call("*", "histories", func(r row) error { return pages[r.number(columnN)-1].add(r) },
		partitions.take(), names.take(), shapes.take(), afters.take(), keys.take(), prefixes.take(), limits.take(), integer(store.PageBytes))}
}

// decided looks up the request ids.
func (l *load) decided() []statement {
	var ends integers
	var keys, requestKeys bigints
	var requestIDs texts
	sorted := make([][]string, len(l.queries))
	for i, q := range l.queries {
		key := l.aggregateKey(q.Partition, q.Ref)
		sorted[i] = slices.Compact(slices.Sorted(slices.Values(q.RequestIDs)))
		for _, id := range sorted[i] {
			requestIDs.addBytes(appendEscaped(nil, id))
			requestKeys.add(requestKey(q.Partition, key, id))
		}
		keys.add(key)
		ends.add(requestIDs.count)
	}
	if requestIDs.count == 0 {
		return nil
	}
	return []statement{l.call("*", "decided", func(r row) error {
		var record store.Record
		i, err := r.number(columnN)-1, decodeRecord(r, &record)
		if _, wanted := slices.BinarySearch(sorted[i], record.RequestID); wanted && record.Ref == l.queries[i].Ref {
			l.histories[i].Decided = append(l.histories[i].Decided, record)
		}
		return err
	}, keys.take(), ends.take(), requestIDs.take(), requestKeys.take())}
}
