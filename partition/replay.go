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

// Replay answers a read with a past state.
func (h *Host) Replay(ctx context.Context, read *Command, moment Moment) Outcome {
	handler, refusal := h.prepare(read)
	if refusal != nil {
		return Failure(refusal)
	}
	if refusal := h.admitReplay(); refusal != nil {
		return Failure(refusal)
	}
	defer h.replays.Release(0)

	past := newImage(handler.kind, 0)
	err := h.supervise(read.Ref, &past, func(fold func(*store.Record) error) error {
		refusal = h.scan(ctx, store.Query{Ref: read.Ref, Limit: loadPage}, func(record *store.Record) (bool, error) {
			if len(record.Events) > 0 && moment.precedes(record) {
				return false, nil
			}
			return true, fold(record)
		})
		return nil
	})
	if err != nil {
		return Failure(h.loadFailure(read.Ref, err))
	}
	if refusal != nil {
		return Failure(refusal)
	}
	return past.read(read.Ref, read.owner())
}

// admitReplay takes a place in h.replays, unless it refuses.
func (h *Host) admitReplay() *domain.Error {
	if !h.replays.Acquire(0) {
		return domain.ErrQueryBusy.Withf("the node is replaying too many past states")
	}
	return nil
}
