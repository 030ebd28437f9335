package subscription

import (
	"context"
	"errors"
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
