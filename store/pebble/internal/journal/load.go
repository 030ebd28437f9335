package journal

import (
	"cmp"
	"fmt"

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
