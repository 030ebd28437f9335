package subscription

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// A sweep of the journals follows a write by firstSweep. While it leaves entries, as those of
// parked commits, the pause before the next doubles up to lastSweep.
const firstSweep, lastSweep = time.Minute, 24 * time.Hour

// outageError is a failure of the node's own store, which uses up no attempt.
type outageError struct{ error }

func (e outageError) Unwrap() error { return e.error }

// readJournal reads entries of the commit's journal. It and [handling.writeJournal] outlast the attempt's
// context: what the outside has answered is worth storing even when the attempt's time is up.
func (h *handling) readJournal(ctx context.Context, under domain.Ref, ids ...string) ([]progress.Entry, error) {
	entries, err := h.journal.Read(context.WithoutCancel(ctx), h.engine.forProgress, under, ids...)
	if slices.ContainsFunc(entries, func(e progress.Entry) bool { return e.Erased }) {
		return nil, errErased
	}
	return entries, journalError(err)
}

func (h *handling) writeJournal(ctx context.Context, entry *progress.Entry, restsOn ...store.Mark) error {
	select {
	case h.engine.journaled <- struct{}{}:
	default:
	}
	return journalError(h.journal.Write(context.WithoutCancel(ctx), h.engine.forProgress, entry, restsOn...))
}

func journalError(err error) error {
	if err == nil || errors.Is(err, progress.ErrFinished) || errors.Is(err, store.ErrDamaged) {
		return err
	}
	return outageError{fmt.Errorf("the saga's journal: %w", err)}
}

// fail fails the whole handling unless err is nil, and returns its first failure.
func (h *handling) fail(err error) error {
	if err == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = cmp.Or(h.failure, err)
	return h.failure
}

// sweepJournals runs until the node stops. It sweeps at once for what earlier nodes have left, and then only while there are entries.
func (e *Engine) sweepJournals(ctx context.Context) {
	pauses := backoff.ExponentialBackOff{InitialInterval: firstSweep, MaxInterval: lastSweep, Multiplier: 2}
	due := time.NewTimer(0)
	defer due.Stop()
	for written := e.journaled; ; {
		select {
		case <-ctx.Done():
			return
		case <-written:
			written = nil // further writes must not put the sweep off
			pauses.Reset()
			due.Reset(pauses.NextBackOff())
		case <-due.C:
			left, err := progress.SweepJournals(ctx, e.forProgress)
			if err != nil && ctx.Err() == nil {
				e.config.Logger.Warn("the results of finished steps will be removed later", "error", err)
			}
			if written = e.journaled; left {
				due.Reset(pauses.NextBackOff())
			}
		}
	}
}
