package subscription

import (
	"context"
	"errors"
	"time"

	"github.com/troupe/troupe/store"
)

var errRewound = errors.New("the log has lost records that were read, as after a restore or a failover")

// noticeRewinds starts each session over that has read beyond the end of its log.
// It would take the records that come in place of the lost ones for old news.
//
// If the log has grown past that point again, the session's next save conflicts instead.
func (e *Engine) noticeRewinds(ctx context.Context) {
	if !e.maybeRewound.Swap(false) {
		return
	}
	// These come first, so that no log that only grows can seem to be behind them.
	read := map[*runner]uint64{}
	for r := range e.eachRunner {
		if r.listening.Load() {
			read[r] = r.read.Load()
		}
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	heads, err := e.config.Store.Heads(ctx)
	if err != nil {
		return // the host's poll reports that
	}
	for r, position := range read {
		if position > heads[r.partition].Position {
			r.self.Do(func(r *runner) {
				if r.session != nil {
					r.endSession(errRewound)
				}
			})
		}
	}
}

// enrolAgain replaces a checkpoint that a restore has taken away, unless it is that of an
// edition which is not wanted. It rings the doorbell, so that idle runners miss theirs too.
func (r *runner) enrolAgain(ctx context.Context) (_ *progress, err error) {
	c, in := r.consumer, r.engine.config.Store
	fromStart := c.deferred || c.FromStart
	if c.projector != nil {
		v := c.projector.view
		if err := v.refresh(ctx); err != nil || !v.wants(v.state.Load(), c.edition) {
			return newProgress(r.cells), err
		}
		fromStart = fromStart || !c.isServed()
	}
	var start storedCheckpoint
	if !fromStart { // not the head, which has grown since the restore
		if start.Position, err = lastBefore(ctx, in, r.partition, r.engine.started); err != nil {
			return nil, err
		}
	}
	if err := store.SwapOne(ctx, in, store.Swap{Cells: []store.Cell{newCell(r.cells, start, 0), ringDoorbell()}}); err != nil && !errors.Is(err, store.ErrConflict) {
		return nil, err
	}
	return loadProgress(ctx, in, r.cells)
}

// lastBefore finds, by bisection, the position of a log's last record from before a time.
func lastBefore(ctx context.Context, in store.Store, partition int, t time.Time) (last uint64, _ error) {
	_, head, err := readTail(ctx, in, partition, 1, 0)
	for end := head.Position; err == nil && last < end; {
		var records []store.Record
		middle := last + (end-last+1)/2
		if records, _, err = readTail(ctx, in, partition, middle, 1); len(records) > 0 && records[0].Time < t.UnixMilli() {
			last = middle
		} else {
			end = middle - 1
		}
	}
	return last, err
}
