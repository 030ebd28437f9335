package pebble

import (
	"cmp"
	"context"
	"fmt"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Load implements [store.Store].
func (s *Store) Load(_ context.Context, queries []store.Query) ([]store.History, error) {
	if err := bounds.Queries(s.info, queries); err != nil {
		return nil, err
	}
	views, histories := make([]*view, len(queries)), make([]store.History, len(queries))
	for i := range queries {
		views[i] = s.view(queries[i].Partition)
		histories[i].Head = views[i].head
	}
	err := s.use(func() error {
		return s.read(func(r *reader) error {
			for i := range queries {
				if err := cmp.Or(r.load(views[i], &queries[i], &histories[i]), r.lookUp(views[i], &queries[i], &histories[i])); err != nil {
					return fmt.Errorf("load %s: %w", queries[i].Ref, err)
				}
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return histories, nil
}

// check returns [store.ErrConflict] if an append may not go after the view's head.
func (r *reader) check(v *view, a *store.Append) error {
	if held, err := r.holds(v, a.Base); !held {
		return cmp.Or(err, store.ErrConflict)
	}
	for ref := range a.Touches {
		for range r.history(v, r.aggregate(ref), a.Base.Position, false) {
			return store.ErrConflict
		}
	}
	return nil
}

func (r *reader) load(v *view, query *store.Query, history *store.History) error {
	if query.Limit <= 0 || query.After >= v.head.Position {
		return nil
	}
	aggregate, page := r.aggregate(query.Ref), store.Page{Limit: query.Limit}
	r.snapshot(v, aggregate, query, history)
	for at := range r.history(v, aggregate, max(query.After, history.SnapshotAt), false) {
		if at.position > v.head.Position {
			break
		}
		if history.More = page.Full(); history.More {
			break
		}
		record, err := r.recordOf(v, query, at, true)
		if err != nil {
			return err
		}
		page.Add(&record)
	}
	history.Records = page.Records
	return nil
}

// lookUp finds the records that decided the query's request ids. Each is either
// among those that are scanned, or has a key.
func (r *reader) lookUp(v *view, query *store.Query, history *store.History) error {
	if len(query.RequestIDs) == 0 {
		return nil
	}
	aggregate := r.aggregate(query.Ref)
	wanted, tags := map[string]bool{}, map[uint32]bool{}
	var candidates []place
	for _, id := range query.RequestIDs {
		request := r.request(id)
		wanted[id], tags[uint32(request.Lo)] = true, true
		r.key = requestKey(r.key, v.partition, aggregate, request)
		if value, found := r.get(r.key); found {
			candidates = append(candidates, readPlace(&value, place{}))
		}
	}
	for at := range r.history(v, aggregate, 0, true) {
		if tags[at.request] {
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

// recordOf reads a record that the index names for the query's aggregate.
func (r *reader) recordOf(v *view, query *store.Query, at place, withEvents bool) (store.Record, error) {
	record, err := r.record(v, at, withEvents)
	if err == nil && record.Ref != query.Ref {
		err = fmt.Errorf("position %d belongs to another aggregate: %w", at.position, store.ErrDamaged)
	}
	return record, err
}
