package progress

import (
	"context"
	"math"
	"slices"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/store"
)

// MaskUnscrubbed gives the records of tails the form that an unfinished erasure will give them, since that may wait for a saga for days.
func MaskUnscrubbed(ctx context.Context, from store.Store, ledger *declarations.Ledger, tails []store.Tail) error {
	if !ledger.Erasing {
		return nil
	}
	erasures, err := unfinishedErasures(ctx, from, tails)
	if len(erasures) == 0 {
		return err
	}
	for i := range tails {
		records := slices.Clone(tails[i].Records) // the store may share them
		for j := range records {
			erasure := erasures[Subject(records[j].Ref)]
			if _, found := erasures[TenantOf(records[j].Ref)]; found {
				erasure = aggregate.Erasure{Version: math.MaxInt64, Deleted: true}
			}
			if own, _ := aggregate.ErasureOf(&records[j]); !own.Deleted && erasure.Covers(&records[j]) {
				// What cannot be erased is left empty. It holds up the scrubber too, whose status names it.
				records[j], _ = erasure.Erase(&records[j], ledger.Marks(records[j].Ref.Kind))
			}
		}
		tails[i].Records = records
	}
	return nil
}

// unfinishedErasures returns those of the aggregates that were read, and of their tenants. Mostly there is none at all, which one cell shows.
func unfinishedErasures(ctx context.Context, from store.Store, tails []store.Tail) (map[Subject]aggregate.Erasure, error) {
	if !slices.ContainsFunc(tails, func(tail store.Tail) bool { return len(tail.Records) > 0 }) {
		return nil, nil
	}
	first, err := from.Cells(ctx, []store.Range{{Prefix: NoticeSpace, Limit: 1}})
	if err != nil || len(first[0]) == 0 {
		return nil, err
	}
	subjects := map[Subject]bool{}
	for _, tail := range tails {
		for i := range tail.Records {
			ref := tail.Records[i].Ref
			subjects[Subject(ref)], subjects[TenantOf(ref)] = true, true
		}
	}
	var keys []string
	for subject := range subjects {
		keys = append(keys, NoticeSpace+subject.Key())
	}
	slices.Sort(keys)
	cells, err := from.Get(ctx, keys)
	erasures := map[Subject]aggregate.Erasure{}
	for _, cell := range cells {
		if cell.Value == nil {
			continue
		}
		notice, err := DecodeNotice(cell)
		if err != nil {
			return nil, err
		}
		erasures[notice.Subject] = aggregate.Erasure{Version: notice.Version, Deleted: notice.Deleted}
	}
	return erasures, err
}
