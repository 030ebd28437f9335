package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Heads implements [store.Store].
func (s *Store) Heads(ctx context.Context) ([]store.Head, error) {
	all := make([]int, s.info.Partitions)
	for partition := range all {
		all[partition] = partition
	}
	found, err := s.readLogs(ctx, nil, all)
	if err != nil {
		return nil, err
	}
	heads := make([]store.Head, len(all))
	for partition, head := range found {
		heads[partition] = head
	}
	return heads, nil
}

// readLogs runs statements that read some partitions, and returns their heads as of the
// same moment. It returns only once the synchronous standbys have those: see [Store.confirmed].
func (s *Store) readLogs(ctx context.Context, within share, partitions []int, statements ...statement) (map[int]store.Head, error) {
	var wanted smallints
	var confirmed bigints
	before := make([]uint64, len(partitions))
	for i, partition := range partitions {
		before[i] = s.confirmed[partition].Load()
		wanted.add(partition)
		confirmed.add(before[i])
	}
	heads := make(map[int]store.Head, len(partitions))
	var partition int
	var position, token int64
	readHeads := s.call("*", "heads", text(s.info.ID), wanted.take(), confirmed.take()).scan(func() error {
		heads[partition] = store.Head{Position: uint64(position), Token: uint64(token)}
		return nil
	}, &partition, &position, &token)
	if err := s.transact(ctx, within, beginRead, append([]statement{readHeads}, statements...)...); err != nil {
		return nil, err
	}
	for i, partition := range partitions {
		// It falls after a restore, and not for a read that an append has overtaken.
		s.confirmed[partition].CompareAndSwap(before[i], heads[partition].Position)
	}
	return heads, nil
}

// Tails implements [store.Store].
func (s *Store) Tails(ctx context.Context, spans []store.Span) ([]store.Tail, error) {
	if err := bounds.Spans(s.info, spans); err != nil {
		return nil, err
	}
	var wanted smallints
	var afters, limits, sizes bigints
	partitions, pages, tails := make([]int, len(spans)), make([]store.Page, len(spans)), make([]store.Tail, len(spans))
	for i, span := range spans {
		partitions[i], pages[i] = span.Partition, store.Page{Limit: span.Limit, Bytes: span.Bytes}
		wanted.add(span.Partition)
		afters.add(inRange(span.After))
		limits.add(inRange(uint64(max(span.Limit, 0))))
		sizes.add(uint64(cmp.Or(span.Bytes, store.PageBytes)))
	}
	arguments := [][]byte{wanted.take(), afters.take(), limits.take(), sizes.take()}
	heads, err := s.readLogs(ctx, s.tails, partitions, s.records(true, "tails", arguments, func(i int, r *store.Record) {
		if r.Head.Position == spans[i].After {
			tails[i].Start = r.Head
		} else if !pages[i].Full() {
			pages[i].Add(r)
		}
	}))
	if err != nil {
		return nil, err
	}
	for i, span := range spans {
		tails[i].Records, tails[i].Head = pages[i].Records, heads[span.Partition]
		for j := range tails[i].Records {
			if position := span.After + 1 + uint64(j); tails[i].Records[j].Head.Position != position {
				return nil, fmt.Errorf("%w: the log lacks position %d", store.ErrDamaged, position)
			}
		}
	}
	return tails, nil
}

// inRange keeps a position or a count from turning negative as a bigint.
func inRange(n uint64) uint64 { return min(n, 1<<62) }

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, queries []store.Query) ([]store.History, error) {
	if err := bounds.Queries(s.info, queries); err != nil {
		return nil, err
	}
	l := load{Store: s, queries: queries, histories: make([]store.History, len(queries))}
	partitions := make([]int, len(queries))
	for i := range queries {
		partitions[i] = queries[i].Partition
	}
	slices.Sort(partitions)
	heads, err := s.readLogs(ctx, nil, slices.Compact(partitions), slices.Concat(l.pages(), l.decided())...)
	if err != nil {
		return nil, err
	}
	for i, query := range queries {
		l.histories[i].Head = heads[query.Partition]
	}
	return l.histories, nil
}

// load makes the statements that fill in the answers to some queries.
type load struct {
	*Store
	queries   []store.Query
	histories []store.History
}

// pages reads the snapshots and records.
func (l *load) pages() []statement {
	var partitions smallints
	var names byteas
	var shapes, afters, keys, limits bigints
	var contexts, aggregates, tenants, ids texts
	var asking []int
	var pages []store.Page
	for i, q := range l.queries {
		if q.Limit <= 0 {
			continue
		}
		asking, pages = append(asking, i), append(pages, store.Page{Limit: q.Limit})
		partitions.add(q.Partition)
		names.add(q.Ref.AppendKey(nil))
		shapes.add(q.Shape)
		afters.add(inRange(q.After))
		keys.add(l.aggregateKey(q.Partition, q.Ref))
		contexts.add(q.Ref.Kind.Context)
		aggregates.add(q.Ref.Kind.Name)
		tenants.add(q.Ref.Tenant)
		ids.add(q.Ref.ID)
		limits.add(inRange(uint64(q.Limit) + 1)) // one more, to see whether there are more
	}
	if asking == nil {
		return nil
	}
	starts := [][]byte{partitions.take(), names.take(), shapes.take(), afters.take()}
	rest := [][]byte{keys.take(), contexts.take(), aggregates.take(), tenants.take(), ids.take(), limits.take(), integer(store.PageBytes)}
	var n int
	var position uint64
	var snapshot []byte
	return []statement{
		l.call("*", "snapshots", starts...).scan(func() error {
			history := &l.histories[asking[n-1]]
			history.Snapshot, history.SnapshotAt = snapshot, position
			return nil
		}, &n, &position, &snapshot),
		l.records(true, "histories", slices.Concat(starts, rest), func(n int, r *store.Record) {
			history, page := &l.histories[asking[n]], &pages[n]
			if history.More = page.Full(); !history.More {
				page.Add(r)
				history.Records = page.Records
			}
		}),
	}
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
			requestIDs.add(id)
			requestKeys.add(requestKey(q.Partition, key, id))
		}
		keys.add(key)
		ends.add(requestIDs.count)
	}
	if requestIDs.count == 0 {
		return nil
	}
	arguments := [][]byte{keys.take(), ends.take(), requestIDs.take(), requestKeys.take()}
	return []statement{l.records(false, "decided", arguments, func(i int, r *store.Record) {
		if _, wanted := slices.BinarySearch(sorted[i], r.RequestID); wanted && r.Ref == l.queries[i].Ref {
			l.histories[i].Decided = append(l.histories[i].Decided, *r)
		}
	})}
}
