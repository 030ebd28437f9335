package owner

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

// entry is an aggregate in the cache, with the jobs that wait for it.
type entry struct {
	instance aggregate.Instance
	waiting  jobQueue
	// lastBatch is the number of the latest batch with a decision on the instance.
	lastBatch uint64

	// The entry is blocked while it waits for a read, or is listed as unsettled.
	read      *Read
	unsettled bool
	// missed has other writers' records up to the core's head that the instance, loaded or loading, still lacks.
	missed []store.Record

	runnable     bool
	nextRunnable *entry

	// These belong to the cache.
	size, index int
	used        bool // since the clock's hand last passed
	key         Key
	ref         domain.Ref
}

func (e *entry) isBlocked() bool { return e.read != nil || e.unsettled }

func (e *entry) isIdle(settled uint64) bool {
	return e.waiting.empty() && !e.isBlocked() && !e.runnable && e.lastBatch <= settled
}

// next returns the first job that is not withdrawn, and leaves it in the queue.
func (e *entry) next() *Job {
	for !e.waiting.empty() && e.waiting.first.IsWithdrawn() {
		e.waiting.pop()
	}
	return e.waiting.first
}

// unload drops the instance, and all that was read or is being read for it.
func (e *entry) unload() {
	e.instance, e.read, e.missed = aggregate.Instance{}, nil, nil
	for j := range e.waiting.all {
		j.First, j.lookedUp = nil, false
	}
}

// entryQueue is first in, first out.
type entryQueue struct{ first, last *entry }

func (q *entryQueue) empty() bool { return q.first == nil }

func (q *entryQueue) push(e *entry) {
	if e.runnable = true; q.empty() {
		q.first = e
	} else {
		q.last.nextRunnable = e
	}
	q.last = e
}

func (q *entryQueue) pop() *entry {
	e := q.first
	if q.first, e.nextRunnable, e.runnable = e.nextRunnable, nil, false; q.empty() {
		q.last = nil
	}
	return e
}
