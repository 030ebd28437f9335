package owner

import (
	"sync/atomic" //nolint:depguard // a job can be withdrawn while users' code blocks its core
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/fair"
	"github.com/troupe/troupe/internal/message"
)

// Key stands for an aggregate within one node: a hash of 128 bits under a secret
// seed, so that two never collide. Comparing refs instead costs a cache miss.
type Key = xxh3.Uint128

// KeyOf returns the key of an aggregate.
func KeyOf(ref domain.Ref, seed uint64) Key {
	var buffer [192]byte
	return xxh3.Hash128Seed(ref.AppendKey(buffer[:0]), seed)
}

// Job is a command on its way through an owner. Once admitted, it is answered exactly once.
//
// While it is queued, the core and its deadline race for it, and whichever changes its phase first
// has it. So a withdrawn job is never decided, even if the core was stuck when it was withdrawn.
//
// If the answer is the job's own Outcome field, nothing else refers to the job any more, and its sender may use it again.
type Job struct {
	aggregate.Decision
	Key Key
	// Reply is given the answer. It must not block.
	Reply func(*message.Outcome)
	// Patient says that the sender is a peer, which would rather wait past the
	// deadline for the outcome than be told that it is open.
	Patient bool

	phase atomic.Int32

	// These belong to the node's [Capacity]: whether the job is in the reserve, and how the throttle has counted it.
	Reserved bool
	Tenant   *fair.Tenant

	// These belong to the admission.
	prev, next *Job // nil once the job has left it
	answered   bool
	admittedAt time.Time // zero unless the job is timed

	// These belong to the core.
	entry     *entry
	behind    *Job // in its entry's queue
	lookedUp  bool // so First is known
	conflicts int
	inBatch   bool
	// optimistic says that the job's aggregate is taken for new, without a load. A job tries that only once.
	optimistic, wasOptimistic bool
}

const (
	queued int32 = iota
	claimed
	withdrawn
)

func (j *Job) claim() bool    { return j.phase.CompareAndSwap(queued, claimed) }
func (j *Job) withdraw() bool { return j.phase.CompareAndSwap(queued, withdrawn) }

// IsWithdrawn reports whether the job was answered before it was decided, and so never will be.
func (j *Job) IsWithdrawn() bool { return j.phase.Load() == withdrawn }

// requeue makes a job that is not withdrawn one that is to be decided again.
func (j *Job) requeue() {
	j.First, j.lookedUp, j.inBatch, j.optimistic = nil, false, false, false
	j.phase.Store(queued)
}

// jobQueue is first in, first out. It links the jobs themselves, so an idle entry holds no memory for it.
type jobQueue struct{ first, last *Job }

func (q *jobQueue) empty() bool { return q.first == nil }

func (q *jobQueue) all(yield func(*Job) bool) {
	for j := q.first; j != nil && yield(j); {
		j = j.behind
	}
}

func (q *jobQueue) push(j *Job) {
	if j.behind = nil; q.empty() {
		q.first = j
	} else {
		q.last.behind = j
	}
	q.last = j
}

func (q *jobQueue) pushFront(j *Job) {
	if q.empty() {
		q.last = j
	}
	q.first, j.behind = j, q.first
}

func (q *jobQueue) pop() *Job {
	j := q.first
	if q.first, j.behind = j.behind, nil; q.empty() {
		q.last = nil
	}
	return j
}

// keep removes the jobs that wanted is false for.
func (q *jobQueue) keep(wanted func(*Job) bool) {
	all := *q
	for *q = (jobQueue{}); !all.empty(); {
		if j := all.pop(); wanted(j) {
			q.push(j)
		}
	}
}
