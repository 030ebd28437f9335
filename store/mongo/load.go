package mongo

import (
	"cmp"
	"context"
	"slices"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Load implements [store.Store]. It asks only the shards of the queries' partitions.
func (s *Store) Load(ctx context.Context, queries []store.Query) ([]store.History, error) {
	if err := bounds.Queries(s.info, queries); err != nil {
		return nil, err
	}
	histories, loads := make([]store.History, len(queries)), make([]*load, len(queries))
	for i := range queries {
		loads[i] = &load{Query: &queries[i], history: &histories[i], key: s.aggregateKey(queries[i].Partition, queries[i].Ref)}
	}
	err := s.whileOpen(func() error {
		return inParallel(byShard(s, loads, (*load).partition), func(group []*load) error {
			partitions := partitionsOf(group, (*load).partition)
			return s.on(ctx, partitions, func(ctx context.Context) error { return s.load(ctx, partitions, group) })
		})
	})
	if err != nil {
		return nil, err
	}
	return histories, nil
}

// load is a query and its answer.
type load struct {
	*store.Query
	history *store.History
	key     int64
	// snapshot is the one that the query may use. It counts only once its record has been found.
	snapshot *snapshot
}

func (l *load) partition() int { return l.Partition }

func (s *Store) load(ctx context.Context, partitions []int, loads []*load) error {
	v, err := s.now(ctx, partitions)
	if err != nil {
		return err
	}
	return inParallel([]func() error{
		func() error {
			heads, err := v.heads(ctx, partitions, anyNumber)
			for _, l := range loads {
				l.history.Head = heads[l.Partition].Head
			}
			return err
		},
		func() error { return v.readRecords(ctx, loads) },
	}, func(read func() error) error { return read() })
}

func (v *view) readRecords(ctx context.Context, loads []*load) error {
	if err := v.readSnapshots(ctx, loads); err != nil {
		return err
	}
	var scans, again []*scan
	for _, l := range loads {
		if l.Limit > 0 {
			scans = append(scans, l.recordScan())
		}
		if len(l.RequestIDs) > 0 {
			scans = append(scans, l.requestScan())
		}
	}
	err := v.scan(ctx, scans)
	for _, l := range loads {
		if l.snapshot != nil && l.history.Snapshot == nil { // it is of a record that the log lacks
			l.snapshot = nil
			again = append(again, l.recordScan())
		}
	}
	return cmp.Or(err, v.scan(ctx, again))
}

func (l *load) recordScan() *scan {
	page, keys := store.Page{Limit: l.Limit}, []int64{l.key}
	c := &scan{partition: l.Partition, from: min(l.After, maxPosition) + 1, through: maxPosition, keys: keys, aggregates: keys, most: page.Most() + 2}
	if l.snapshot != nil {
		c.from = l.snapshot.head().Position
	}
	c.take = func(record *store.Record) bool {
		switch {
		case record.Ref != l.Ref:
		case l.snapshot != nil && l.history.Snapshot == nil:
			if record.Head != l.snapshot.head() {
				return false
			}
			l.history.Snapshot, l.history.SnapshotAt = l.snapshot.Data, record.Head.Position
		case page.Full():
			l.history.More = true
		default:
			page.Add(record)
			l.history.Records = page.Records
		}
		return !l.history.More
	}
	return c
}

func (l *load) requestScan() *scan {
	asked, keys := make(map[string]bool, len(l.RequestIDs)), make([]int64, len(l.RequestIDs))
	for i, id := range l.RequestIDs {
		asked[id], keys[i] = true, requestKey(l.Partition, l.key, id)
	}
	slices.Sort(keys)
	return &scan{
		partition: l.Partition, from: 1, through: maxPosition, keys: slices.Compact(keys), aggregates: []int64{l.key}, most: len(asked),
		take: func(record *store.Record) bool {
			if record.Ref == l.Ref && asked[record.RequestID] {
				delete(asked, record.RequestID)
				record.Events = nil
				l.history.Decided = append(l.history.Decided, *record)
			}
			return len(asked) > 0
		},
	}
}
