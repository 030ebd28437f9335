package partition

import (
	"context"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// maxReplays bounds the reads of past states that run at once.
const maxReplays = 32

// Moment picks a past state: the last one that is neither beyond Version nor
// after Time. A zero field sets no bound.
type Moment struct {
	Version int64
	Time    time.Time
}

func (m Moment) precedes(record *store.Record) bool {
	return m.Version != 0 && record.Version > m.Version || !m.Time.IsZero() && record.Time > m.Time.UnixMilli()
}

// Replay answers a read with a past state. It needs no owner, since it folds
// only what the store has synced.
func (h *Host) Replay(ctx context.Context, read *Command, moment Moment) Outcome {
	handler, refusal := h.prepare(read)
	if refusal != nil {
		return Failure(refusal)
	}
	if !h.replays.Acquire(0) {
		return Failure(domain.ErrQueryBusy.Withf("the node is replaying too many past states"))
	}
	defer h.replays.Release(0)

	past := newImage(handler.kind, 0)
	query := store.Query{Partition: Of(read.Ref, len(h.owners)), Ref: read.Ref, Limit: loadPage}
	for more := true; more; query.After = past.position {
		histories, err := h.store.Load(ctx, []store.Query{query})
		if ctx.Err() != nil {
			return Failure(errGaveUp(ctx))
		}
		if err != nil {
			return Failure(h.storageFailure("load", err))
		}
		more = histories[0].More
		for i := range histories[0].Records {
			record := &histories[0].Records[i]
			if len(record.Events) > 0 && moment.precedes(record) {
				more = false
				break
			}
			if err := past.fold(record); err != nil {
				return Failure(h.loadFailure(read.Ref, err))
			}
		}
	}
	return past.read(read.Ref, read.owner())
}
