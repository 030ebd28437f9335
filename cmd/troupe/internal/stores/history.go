package stores

import (
	"cmp"
	"context"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// walk is a pass through one aggregate's history.
type walk struct {
	ref domain.Ref
	// met is the position at which the aggregate was found in the log, and after is the last position checked.
	met, after uint64
	version    int64
	more       bool
	// requests holds the position of each request id that is still to be looked up.
	requests map[string]uint64
	erasures
}

// checkHistories checks the history of each aggregate whose first record is on a page of the log. The walks advance
// together, and share one page of records in each read.
func (v *verifier) checkHistories(ctx context.Context, page []store.Record) error {
	var walks []*walk
	met := map[domain.Ref]bool{}
	for i := range page {
		if ref := page[i].Ref; !met[ref] {
			met[ref], walks = true, append(walks, &walk{ref: ref, met: page[i].Head.Position, more: true})
		}
	}
	for limit := 1; len(walks) > 0; limit = recordPage / max(len(walks), 1) {
		queries := make([]store.Query, len(walks))
		for i, w := range walks {
			queries[i] = w.query(v.partition, limit)
		}
		histories, err := v.store.Load(ctx, queries)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return fmt.Errorf("a history cannot be read: %w", err)
		}
		open := walks[:0]
		for i, w := range walks {
			v.checkRequests(w, histories[i].Decided)
			if v.advance(w, &histories[i]); w.more || len(w.requests) > 0 {
				open = append(open, w)
			} else if err := v.checkScrubbed(ctx, w); err != nil {
				return err
			}
		}
		walks = open
	}
	return nil
}

func (w *walk) query(partition, limit int) store.Query {
	query := store.Query{Partition: partition, Ref: w.ref, After: w.after}
	if w.more {
		query.Limit = limit
	}
	for id := range w.requests {
		query.RequestIDs = append(query.RequestIDs, id)
	}
	return query
}

// checkRequests checks that looking up each request id finds its record. That also detects two records with the
// same id, since the lookup finds only one.
func (v *verifier) checkRequests(w *walk, decided []store.Record) {
	for i := range decided {
		id, found := decided[i].RequestID, decided[i].Head.Position
		if at, asked := w.requests[id]; asked && at != found {
			v.decidedTwice(w, id, at, found)
		}
		delete(w.requests, id)
	}
	for id, at := range w.requests {
		v.faultf(at, "the request id %q of %s is not in the index, so a repeat would be decided again", id, w.ref)
	}
	w.requests = map[string]uint64{}
}

func (v *verifier) decidedTwice(w *walk, id string, at, other uint64) {
	v.faultf(at, "%s decided the request id %q at position %d too", w.ref, id, other)
}

func (v *verifier) advance(w *walk, history *store.History) {
	records := history.Records
	if w.more = history.More && len(records) > 0; w.after == 0 {
		switch {
		case len(records) == 0 || records[0].Head.Position > w.met:
			v.faultf(w.met, "the record is missing from the history of %s", w.ref)
		case records[0].Head.Position < w.met: // it was walked from an earlier page
			w.more = false
			return
		}
		v.report.Aggregates++
	}
	for i := range records {
		r, at := &records[i], records[i].Head.Position
		if at <= w.after {
			v.faultf(at, "the history of %s is out of order", w.ref)
		}
		if at <= w.after || at > v.head.Position { // in the second case, a running service has appended it meanwhile
			w.more = false
			return
		}
		v.inIndex.add(r)
		v.checkVersion(w, r)
		v.checkAfterErasures(w, r)
		if other, ok := w.requests[r.RequestID]; ok {
			v.decidedTwice(w, r.RequestID, at, other)
		} else {
			w.requests[r.RequestID] = at
		}
		w.after = at
	}
}

func (v *verifier) checkVersion(w *walk, r *store.Record) {
	switch {
	case len(r.Events) > 0:
		if r.Version != w.version+1 {
			v.faultf(r.Head.Position, "version %d of %s follows version %d", r.Version, w.ref, w.version)
		}
		w.version = r.Version
	case r.Version != w.version && r.Version != 0:
		v.faultf(r.Head.Position, "a record without events has version %d, and %s is at version %d", r.Version, w.ref, w.version)
	}
}
