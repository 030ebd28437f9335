package partition

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// These reads need no owner, since the store returns only what is synced. So they work even while an owner is stuck.

const (
	// maxHistoryPage is the most commits that one page has.
	maxHistoryPage = 1000
	// maxReplays bounds the states that are folded at once for such reads.
	maxReplays = 32
)

// History returns up to limit of an aggregate's commits, from a page's Next on. They have their stored names.
func (h *Host) History(ctx context.Context, ref domain.Ref, from uint64, limit int) (history domain.History, _ *domain.Error) {
	read := &message.Command{Ref: ref}
	handler, refusal := h.check(time.Now(), read)
	if refusal != nil {
		return history, refusal
	}
	read = handler.Stored(read)
	if limit < 1 || limit > maxHistoryPage {
		return history, domain.ErrQueryInvalid.Withf("a page has 1 to %d commits, not %d", maxHistoryPage, limit)
	}
	var records []store.Record
	size := 0
	for record, err := range store.Records(ctx, h.config.Store, store.Query{Partition: h.inboxOf(read.Ref).partition, Ref: read.Ref, After: from, Limit: limit + 1}) {
		if refusal := h.readFailure(ctx, read.Ref, err); refusal != nil {
			return domain.History{}, refusal
		}
		if len(record.Events) == 0 {
			continue
		}
		if len(records) == limit || size > store.PageBytes {
			history.Next = record.Head.Position - 1
			break
		}
		records, size = append(records, *record), size+record.Size()
	}
	if refusal := h.Mask(ctx, records); refusal != nil {
		return domain.History{}, refusal
	}
	for i := range records {
		commit, err := aggregate.CommitOf(&records[i])
		if err != nil {
			return domain.History{}, h.loadFailure(read.Ref, err)
		}
		history.Commits = append(history.Commits, commit)
	}
	return history, nil
}

// Replay answers a read with a past state.
func (h *Host) Replay(ctx context.Context, read *message.Command, moment message.Moment) message.Outcome {
	return h.Inspect(ctx, read, moment).Outcome
}

// Inspection is an aggregate as of some moment.
type Inspection struct {
	// Outcome is that of a read.
	message.Outcome
	// Timers holds the live settings, by slot.
	Timers map[string]aggregate.TimerSetting
	// Last is the position of the last record, or 0 if there is none.
	Last uint64
}

// Inspect loads an aggregate as of a moment, or as it is now if that is zero.
func (h *Host) Inspect(ctx context.Context, read *message.Command, moment message.Moment) (found Inspection) {
	handler, refusal := h.check(time.Now(), read)
	if refusal == nil && !h.replays.Acquire(0) {
		refusal = domain.ErrQueryBusy.Withf("the node is replaying too many past states")
	}
	if found.Err = refusal; refusal != nil {
		return found
	}
	defer h.replays.Release(0)
	var late Inspection // the work may go on writing this after it was left behind
	if call, why := h.watchdog.Run(func(watch *actor.Watch[aggregate.Call]) {
		late = h.inspect(ctx, handler.Stored(read), handler.Type, moment, watch)
	}); why != nil {
		found.Err = h.loadFailure(read.Ref, fmt.Errorf("%s %w", call, why))
		return found
	}
	return late
}

func (h *Host) inspect(ctx context.Context, read *message.Command, t *aggregate.Type, moment message.Moment, watch aggregate.Watch) (found Inspection) {
	loader := t.Load(read.Ref, h.inboxOf(read.Ref).partition, &aggregate.Options{StateCheck: aggregate.CheckNever})
	if moment != (message.Moment{}) {
		erasure, refusal := h.latestErasure(ctx, read.Ref, 0) // it reaches back to past states
		if found.Err = refusal; refusal != nil {
			return found
		}
		loader.StartOver(erasure) // and so with no snapshot, which may be later
	}
	for more := true; more; {
		pages, err := h.config.Store.Load(ctx, []store.Query{loader.Query})
		if found.Err = h.readFailure(ctx, read.Ref, err); found.Err != nil {
			return found
		}
		page := &pages[0]
		if i := slices.IndexFunc(page.Records, func(record store.Record) bool { return isAfter(&record, moment) }); i >= 0 {
			page.Records, page.More = page.Records[:i], false
		}
		if more, err = loader.Fold(page, watch); err != nil {
			found.Err = h.loadFailure(read.Ref, err)
			return found
		}
	}
	call := aggregate.Call{Ref: read.Ref}
	if err := watch.Enter(call); err != nil {
		found.Err = h.loadFailure(read.Ref, fmt.Errorf("%s %w", call, err))
		return found
	}
	found = Inspection{loader.Instance.Read(read), loader.Instance.Timers(), loader.Query.After}
	watch.Leave()
	return found
}

func isAfter(record *store.Record, m message.Moment) bool {
	return len(record.Events) > 0 && (m.Version != 0 && record.Version > m.Version || !m.Time.IsZero() && record.Time > m.Time.UnixMilli())
}

// readFailure returns nil if a read of the store has succeeded, and its caller still waits.
func (h *Host) readFailure(ctx context.Context, ref domain.Ref, err error) *domain.Error {
	switch {
	case ctx.Err() != nil:
		return message.NotInTime().WithCause(ctx.Err())
	case errors.Is(err, store.ErrDamaged):
		return h.loadFailure(ref, err)
	case err != nil:
		h.logTrouble("load", err)
		return message.StoreUnavailable(err)
	}
	return nil
}

func (h *Host) loadFailure(ref domain.Ref, err error) *domain.Error {
	h.log.write(owner.Log{Level: slog.LevelError, Message: "aggregate cannot be loaded", Ref: ref, Err: err})
	return aggregate.LoadFailure(ref, err)
}
