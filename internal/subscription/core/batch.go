package core

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// batch is one write of an edition: some of the stream, or some of what parked cursors hold, or only progress.
//
// How many commits it gets through is known only once they are applied, and the matching progress must
// go into the same transaction. So the batch copies the state that this progress depends on, and
// [batch.settle] computes it on the projector's goroutine. The core adopts the outcome afterwards.
type batch struct {
	name   progress.Name
	policy *spec.Policy
	stamp  uint64
	// filter has the declarations that the batch was made under, and cell is that of the progress.
	filter *Filter
	cell   store.Cell
	stored progress.Projection
	// queue is the edition's, and heads is where its merger stands, just after that.
	queue    []queued
	heads    []store.Head
	attempts attempts
	parked   bool
	stall    progress.Stall

	// steps are the first of the queue, unless resumed is set. Then they are those cursors' commits.
	steps   []step
	resumed []resumed

	outcome outcome
}

// step is a commit, with its aggregate's cursor if that is parked. The stream's go into that cursor, unapplied.
type step struct {
	commit    *store.Record
	partition int
	held      *heldCursor
}

// resumed is a cursor whose commits are among the steps, up to a position. Failure says that they are unreadable.
type resumed struct {
	*heldCursor
	through uint64
	failure *Failure
}

// outcome is what a batch has stored.
type outcome struct {
	progress progress.Projection
	value    []byte
	// done counts the steps that are finished with.
	done    int
	cursors []*heldCursor
	// After a failure the edition pauses, or has parked a cursor.
	attempts attempts
	pause    time.Duration
	failure  *Failure
	parked   *progress.Cursor
}

func (e *edition) newBatch() *batch {
	b := &batch{
		name: e.name, policy: &e.Policy, stamp: e.projection.stamp(), cell: e.cell, filter: e.projection.config.Filter, stored: e.stored,
		queue: e.queue, heads: e.merger.heads(), attempts: e.attempts, parked: !e.parked.isEmpty(),
	}
	if len(e.queue) > 0 {
		b.stall = e.stored.Stall
	}
	return b
}

// differs reports whether a batch with no steps would change the stored progress.
func (b *batch) differs() bool {
	return b.parked != b.stored.Parked || b.stall != b.stored.Stall || !slices.Equal(b.headsAfter(0), b.stored.Heads)
}

// headsAfter returns how far the edition has come when the first of its queue are finished with.
func (b *batch) headsAfter(done int) []store.Head {
	heads := slices.Clone(b.heads)
	for _, q := range slices.Backward(b.queue[done:]) {
		heads[q.partition] = q.previous
	}
	return heads
}

func (b *batch) applies(s step) bool { return s.held == nil || b.resumed != nil }

func (b *batch) settle(now time.Time, applied int, failure *Failure) store.Swap {
	o := outcome{progress: b.stored, failure: failure}
	o.progress.Stamp, o.progress.Parked, o.progress.Stall = b.stamp, b.parked, b.stall
	for left := applied; o.done < len(b.steps) && (left > 0 || !b.applies(b.steps[o.done])); o.done++ {
		if b.applies(b.steps[o.done]) {
			left--
		}
	}
	if b.resumed != nil {
		b.settleResumed(&o, now)
	} else {
		b.settleStream(&o, now, applied)
	}
	o.value = o.progress.Encode()
	swap := store.Swap{
		Cells: []store.Cell{progress.Replace(b.cell, o.value)}, Unchanged: []store.Cell{b.filter.fence()},
		RestsOn: progress.Marks(b.stored.Heads, o.progress.Heads),
	}
	for _, held := range o.cursors {
		value := held.Encode()
		swap.Cells, held.cell.Value = append(swap.Cells, progress.Replace(held.cell, value)), value
	}
	b.outcome = o
	return swap
}

func (b *batch) settleStream(o *outcome, now time.Time, applied int) {
	changed := map[domain.Ref]*heldCursor{}
	for _, s := range b.steps[:o.done] {
		if s.held == nil {
			continue
		}
		if changed[s.held.Ref] == nil {
			changed[s.held.Ref] = &heldCursor{s.held.Clone(), s.held.cell}
			o.cursors = append(o.cursors, changed[s.held.Ref])
		}
		changed[s.held.Ref].Add(s.commit)
	}
	if applied == 0 {
		o.attempts = b.attempts
	}
	if o.failure != nil {
		var again bool
		s := b.steps[o.done]
		shown := b.filter.binding.ShownRef(s.commit.Ref)
		if o.pause, again = o.attempts.next(o.failure, b.policy, b.stamp); o.failure.Outdated != "" {
			reason := fmt.Sprintf("it waits for another build at version %d of %s: %s", s.commit.Version, shown, o.failure.Reason)
			o.pause, o.progress.Stall = outdatedPause, progress.Stall{Stalled: reason, Outdated: true}
		} else if again {
			o.progress.Stalled = fmt.Sprintf("it retries version %d of %s: %s", s.commit.Version, shown, o.failure.Reason)
		} else {
			o.parked = &progress.Cursor{Ref: s.commit.Ref}
			o.parked.Add(s.commit)
			park(o.parked, o.failure, b.policy, now)
			o.cursors = append(o.cursors, &heldCursor{o.parked, store.Cell{Key: b.name.Parked().Key(s.partition, s.commit.Ref)}})
			o.done, o.pause, o.attempts, o.progress.Parked = o.done+1, 0, attempts{}, true
		}
	}
	o.progress.Heads = b.headsAfter(o.done)
}

// settleResumed parks a cursor again at its first failure. Further attempts would hold up the whole stream, at each slow retry.
func (b *batch) settleResumed(o *outcome, now time.Time) {
	o.attempts, o.progress.OutOfOrder = b.attempts, o.progress.OutOfOrder || o.done > 0
	changed := map[*heldCursor]*heldCursor{}
	for _, r := range b.resumed {
		next := &heldCursor{r.Clone(), r.cell}
		if changed[r.heldCursor], o.cursors = next, append(o.cursors, next); r.failure != nil {
			park(next.Cursor, r.failure, b.policy, now)
		} else {
			next.SkipTo(r.through + 1)
		}
	}
	for i, s := range slices.Backward(b.steps) {
		if next := changed[s.held]; i >= o.done {
			next.StartAt(s.commit)
			next.Held = s.held.Held
		} else if !next.IsEmpty() {
			next.Version, next.Held = max(next.Version, s.commit.Version+1), max(next.Held-1, 1)
		}
	}
	if o.failure != nil {
		o.parked = changed[b.steps[o.done].held].Cursor
		park(o.parked, o.failure, b.policy, now)
	}
}

// project has a batch applied and stored.
func (e *edition) project(b *batch) {
	p := e.projection
	effect := &Project{Subscription: e.Subscription, Filter: p.config.Filter, Name: e.name, Progress: e.cell, Rows: e.rows, batch: b}
	for _, s := range b.steps {
		if b.applies(s) {
			effect.Commits = append(effect.Commits, s.commit)
		}
	}
	served := !e.isBuilding()
	effect.await(func() {
		p.writes--
		if p.touch(); effect.Err != nil {
			e.fail(effect.Err)
			return
		}
		if served {
			e.tellWaits(b)
		}
		if !e.closed {
			e.projected(b)
		}
	})
	e.busy, e.writing = true, true
	p.writes++
	p.emit(effect)
}

// projected takes over what a batch has stored.
func (e *edition) projected(b *batch) {
	p, o := e.projection, &b.outcome
	e.busy, e.writing, p.outage = false, false, outage{}
	e.stored, e.cell.Value, e.attempts = o.progress, o.value, o.attempts
	for _, changed := range o.cursors {
		if e.noteCursor(changed); changed.IsEmpty() {
			p.logResumed(e.name, changed.Ref)
			p.saveLater()
		}
	}
	if o.parked != nil {
		p.logParked(e.name, o.parked, o.failure)
	}
	if o.pause > 0 && o.progress.Outdated {
		p.log(slog.LevelWarn, "a projection waits for another build", e.name.String(), "reason", o.progress.Stalled)
	}
	if o.pause > 0 {
		e.pause.ringBy(p.now.Add(o.pause))
	}
	if b.resumed != nil {
		if e.width = min(2*e.width, p.config.Sizes.Scan); o.failure != nil {
			e.width = 1 // the others are likely to fail too, and each failure ends a batch
		}
		e.noteStarted()
	} else {
		e.dequeue(o.done)
	}
	e.resize(b)
}

// resize doubles the limit after a full batch. It halves it when the stream's batch fails or
// runs out of time, since cursors are looked up for all that a batch is offered.
func (e *edition) resize(b *batch) {
	switch done := b.outcome.done; {
	case done >= e.limit:
		e.limit = min(2*e.limit, e.projection.config.Sizes.Queue/2)
	case done < len(b.steps) && b.resumed == nil:
		e.limit = min(max(e.limit/2, 2*done, 1), e.limit)
	}
}

func (e *edition) dequeue(count int) {
	if count == 0 {
		return
	}
	p := e.projection
	p.mergeDue = p.mergeDue || e.isFull()
	for _, q := range e.queue[:count] {
		e.bytes -= q.commit.Size()
	}
	if e.queue, e.pace = e.queue[count:], count; len(e.queue) == 0 {
		e.queue = nil
	}
	p.saveLater() // for what the merger has passed meanwhile
}

// tellWaits settles the waits for the commits that a batch has applied or parked.
func (e *edition) tellWaits(b *batch) {
	o := &b.outcome
	for _, s := range b.steps[:o.done] {
		if !isAwaited(s.commit) {
			continue
		}
		settled := &Settled{Subscription: e.Subscription, Commit: s.commit}
		switch {
		case !b.applies(s) && s.held.Parking.Resuming:
			continue
		case !b.applies(s):
			settled.Err = s.held.WaitError(b.filter.Shown(e.name))
		case o.parked != nil && o.parked.Ref == s.commit.Ref && o.parked.Covers(s.commit.Head.Position):
			settled.Err = o.parked.WaitError(b.filter.Shown(e.name))
		}
		e.projection.emit(settled)
	}
}
