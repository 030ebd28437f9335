package projector

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

const (
	// statementsTimeout ends the context of one commit's functions, by default. If they ignore that for statementsGrace, the watchdog abandons them.
	statementsTimeout, statementsGrace = 10 * time.Second, 15 * time.Second
	// beginTimeout outlasts the transaction of a node that has gone silent.
	beginTimeout = time.Minute
	// The commits whose queued statements are flushed together are at first firstChunk. That grows
	// by chunkFactor while there is time, and shrinks by it to find a commit that fails.
	firstChunk, chunkFactor = 32, 8
)

// tables prepares the batches of a projection that writes the service's own tables.
type tables struct {
	begin   spec.Begin
	react   React
	timeout time.Duration
	// chunk is how many commits are likely to fit a batch's time, going by earlier flushes. It is 0 at first.
	chunk atomic.Int64
}

// prepare starts over whenever something fails. Savepoints would cost every commit a round trip, and
// would not survive a timeout. The next transaction ends before the commit that failed or, if it was
// one of many in a flush, takes those in smaller chunks.
func (t *tables) prepare(ctx context.Context, guard *watch, batch *core.Project, commits []*store.Record, whole bool) (d draft, _ error) {
	var suspects span
	for len(commits) > 0 {
		beginning, cancel := context.WithTimeout(ctx, beginTimeout)
		tx, err := t.begin(beginning, batch.Name.String())
		if cancel(); err != nil {
			return draft{}, err
		}
		last, failed := t.applyAll(ctx, guard, tx, batch.Filter, commits, suspects, startClock(whole))
		switch {
		case failed == nil:
			if d.changes, d.applied = tx, last.end; last.end < len(commits) {
				d.failed = nil // time ran out before that commit
			}
			return d, nil
		case ctx.Err() != nil:
			return draft{}, ctx.Err()
		case last.end-last.start == 1:
			commits, d.failed = commits[:last.start], failed
		default:
			suspects = last
		}
	}
	return d, nil
}

// span is the commits from start up to end.
type span struct{ start, end int }

// applyAll applies commits while there is time. If it fails it rolls back, and returns the commits that may be at fault.
func (t *tables) applyAll(ctx context.Context, guard *watch, tx store.Transaction[any], filter *core.Filter, commits []*store.Record, suspects span, clock clock) (last span, failed error) {
	clean := false
	defer func() { // also if the goroutine ends here
		if !clean {
			tx.Rollback()
		}
	}()
	for last.end < len(commits) && clock.allows(last.end) {
		began, limit := time.Now(), min(t.chunkEnd(last.end, suspects), len(commits))
		if clock.whole { // see [tables.flush]
			limit = last.end + 1
		}
		for last.start = last.end; last.end < limit && (last.end == last.start || clock.allows(last.end)); last.end++ {
			if failed = t.apply(ctx, guard, tx, filter, commits[last.end]); failed != nil {
				return span{last.end, last.end + 1}, failed
			}
		}
		if failed = t.flush(ctx, guard, tx, commits[last.end-1]); failed != nil {
			return last, failed
		}
		t.measure(last.end-last.start, time.Since(began))
	}
	clean = true
	return last, nil
}

// chunkEnd returns where the chunk ends that begins at a commit.
func (t *tables) chunkEnd(start int, suspects span) int {
	size := int(t.chunk.Load())
	if size == 0 {
		size = firstChunk
	}
	switch {
	case start < suspects.start:
		return min(start+size, suspects.start)
	case start < suspects.end:
		return start + max((suspects.end-suspects.start)/chunkFactor, 1)
	}
	return start + size
}

// measure sizes the next chunk by how long some commits took. A small chunk that was quick never lowers the size.
func (t *tables) measure(commits int, took time.Duration) {
	fit := int64(commits) * min(chunkFactor, int64(batchTime/max(took, 1)))
	if took > batchTime {
		t.chunk.Store(max(int64(float64(commits)*float64(batchTime)/float64(took)), 1))
	} else if fit > t.chunk.Load() {
		t.chunk.Store(fit)
	}
}

func (t *tables) apply(ctx context.Context, guard *watch, tx store.Transaction[any], filter *core.Filter, commit *store.Record) error {
	return tx.Try(func(scope any) error {
		ctx, cancel := context.WithTimeout(ctx, t.timeout)
		defer cancel()
		return watched(guard, commit, func() error { return t.react(ctx, filter, commit, scope) })
	})
}

// flush runs users' code too: the callbacks of queued statements, and the encoders of their arguments.
// If that does not return, the chunk's last commit is blamed. The commits before it are then
// run again and flushed one by one, so the blame moves if one of them was at fault.
func (t *tables) flush(ctx context.Context, guard *watch, tx store.Transaction[any], last *store.Record) error {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	return watched(guard, last, func() error { return panics.Catch(func() error { return tx.Flush(ctx) }) })
}
