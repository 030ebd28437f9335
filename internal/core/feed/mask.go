package feed

import (
	"context"
	"math"
	"slices"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// mask gives records the form that an unfinished erasure will give them, since that may wait for a saga for days.
func (r *Read) mask(ctx context.Context, from store.Store) error {
	ledger := r.asker.catalog.Binding().Ledger
	if !ledger.Erasing {
		return nil
	}
	erasures, err := r.unfinishedErasures(ctx, from)
	if len(erasures) == 0 {
		return err
	}
	for i := range r.Tails {
		records := slices.Clone(r.Tails[i].Records) // the store may share them
		for j := range records {
			erasure := erasures[progress.Subject(records[j].Ref)]
			if _, found := erasures[progress.TenantOf(records[j].Ref)]; found {
				erasure = aggregate.Erasure{Version: math.MaxInt64, Deleted: true}
			}
			if own, _ := aggregate.ErasureOf(&records[j]); !own.Deleted && erasure.Covers(&records[j]) {
				// A record that cannot be erased holds up the scrubber too, whose status names it.
				if erased, err := erasure.Erase(&records[j], ledger.Marks(records[j].Ref.Kind)); err == nil {
					records[j] = erased
				}
			}
		}
		r.Tails[i].Records = records
	}
	return nil
}

// unfinishedErasures returns those of the aggregates that were read, and of their tenants. Mostly there is none at all, which one cell shows.
func (r *Read) unfinishedErasures(ctx context.Context, from store.Store) (map[progress.Subject]aggregate.Erasure, error) {
	if !slices.ContainsFunc(r.Tails, func(tail store.Tail) bool { return len(tail.Records) > 0 }) {
		return nil, nil
	}
	first, err := from.Cells(ctx, []store.Range{{Prefix: progress.NoticeSpace, Limit: 1}})
	if err != nil || len(first[0]) == 0 {
		return nil, err
	}
	subjects := map[progress.Subject]bool{}
	for _, tail := range r.Tails {
		for i := range tail.Records {
			ref := tail.Records[i].Ref
			subjects[progress.Subject(ref)], subjects[progress.TenantOf(ref)] = true, true
		}
	}
	var keys []string
	for subject := range subjects {
		keys = append(keys, progress.NoticeSpace+subject.Key())
	}
	slices.Sort(keys)
	cells, err := from.Get(ctx, keys)
	erasures := map[progress.Subject]aggregate.Erasure{}
	for _, cell := range cells {
		if cell.Value == nil {
			continue
		}
		notice, err := progress.DecodeNotice(cell)
		if err != nil {
			return nil, err
		}
		erasures[notice.Subject] = aggregate.Erasure{Version: notice.Version, Deleted: notice.Deleted}
	}
	return erasures, err
}
