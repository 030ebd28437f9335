package partition

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

// Mask replaces each record that an erasure covers with its erased form, which the store may not have yet.
// Whoever shows records calls it first. They may be of any aggregates, and are as the store has returned them.
func (h *Host) Mask(ctx context.Context, records []store.Record) *domain.Error {
	after, erasures := map[domain.Ref]uint64{}, map[domain.Ref]aggregate.Erasure{}
	for i := range records {
		if r := &records[i]; after[r.Ref] == 0 || r.Head.Position < after[r.Ref] {
			after[r.Ref] = r.Head.Position
		}
	}
	for i := range records {
		record := &records[i]
		erasure, known := erasures[record.Ref]
		if !known {
			var refusal *domain.Error
			if erasure, refusal = h.latestErasure(ctx, record.Ref, after[record.Ref]); refusal != nil {
				return refusal
			}
			erasures[record.Ref] = erasure
		}
		if !erasure.Covers(record) {
			continue
		}
		erased, err := erasure.Erase(record, h.config.Catalog.Binding().Marks(record.Ref.Kind))
		if err != nil {
			return h.loadFailure(record.Ref, err)
		}
		*record = erased
	}
	return nil
}

// latestErasure finds an aggregate's, if that is beyond a position. It runs no users' code.
func (h *Host) latestErasure(ctx context.Context, ref domain.Ref, after uint64) (aggregate.Erasure, *domain.Error) {
	finder := h.config.Catalog.FindErasure(ref, h.inboxOf(ref).partition, after)
	for more := true; more; {
		pages, err := h.config.Store.Load(ctx, []store.Query{finder.Query})
		if refusal := h.readFailure(ctx, ref, err); refusal != nil {
			return aggregate.Erasure{}, refusal
		}
		more = finder.Take(&pages[0])
	}
	return finder.Erasure, nil
}
