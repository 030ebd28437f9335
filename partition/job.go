package partition

import (
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/store"
)

// job is a command that a host has admitted. It is answered exactly once.
//
// While it is queued, its owner and its deadline race for it: whichever moves
// it out of that phase has it. So a withdrawn job is never decided, even if
// the owner was stuck when it was withdrawn. While it is being decided, the owner
// and the gate's watch race for it in the same way: see [owner.attend].
//
// Only the committer answers with a success, and it is then the last to hold the
// job and its command. So after a success, and only then, the sender may reuse both.
type job struct {
	cmd     *Command // does not change once admitted
	handler *handler
	key     key
	// patient says that the sender is a peer, which would rather wait past the
	// deadline for the outcome than be told that it is open.
	patient bool
	phase   atomic.Int32
	looks   atomic.Int32 // how often the watch has found this decision of it under way

	// Guarded by the gate's mutex.
	reply      func(Outcome) // nil once answered
	prev, next *job          // nil once the job has left the gate
	sampledAt  time.Duration // since the tally started; 0 unless the job is timed

	// Owned by the owner actor once the job is told to it.
	behind    *job   // in its resident's queue
	body      any    // nil until unpacked
	origin    []byte // as it is stored
	conflicts int
	lookedUp  bool          // the store was asked for the request id,
	first     *store.Record // and this is what it had
}

const (
	queued int32 = iota
	deciding
	claimed
	withdrawn
)

func (j *job) move(from, to int32) bool { return j.phase.CompareAndSwap(from, to) }

// reset makes a claimed job one that is to be decided again.
func (j *job) reset() {
	j.body = nil // the decide function may have changed it
	j.looks.Store(0)
	j.phase.Store(queued)
}

// unpack decodes the body and encodes the origin, unless that is done. A local
// sender does it on its own goroutine; the owner does it for a peer, whose
// stream has only one.
func (j *job) unpack() (refusal *domain.Error) {
	cmd := j.cmd
	if j.body != nil || cmd.IsRead() {
		return nil
	}
	err := Guard(func() (err error) {
		j.body, err = j.handler.Decode(cmd.Body, cmd.Value)
		return err
	})
	if panicked(err) {
		return domain.ErrFailed.Withf("decoding the body of %s panicked", cmd.Name).WithCause(err)
	}
	if err != nil {
		return malformedBody(err)
	}
	if cmd.Origin != nil {
		if j.origin, err = strictjson.MarshalBody(cmd.Origin); err != nil {
			return domain.ErrMalformed.Withf("the scope, operator or trace holds NUL or is not valid UTF-8")
		}
	}
	return nil
}

// jobQueue is first in, first out. It links the jobs themselves, so an idle
// resident holds no memory for it.
type jobQueue struct{ first, last *job }

func (q *jobQueue) empty() bool { return q.first == nil }

func (q *jobQueue) all(yield func(*job) bool) {
	for j := q.first; j != nil && yield(j); {
		j = j.behind
	}
}

func (q *jobQueue) push(j *job) {
	if q.empty() {
		q.first = j
	} else {
		q.last.behind = j
	}
	q.last = j
}

func (q *jobQueue) pushFront(j *job) {
	if q.empty() {
		q.last = j
	}
	q.first, j.behind = j, q.first
}

func (q *jobQueue) pop() *job {
	j := q.first
	q.first, j.behind = j.behind, nil
	if q.empty() {
		q.last = nil
	}
	return j
}
