package partition

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/store"
)

// lane carries one owner's decisions to the committer, in order.
//
// The committer, not the owner, moves the head after a clean append. So the next
// append needs no word from the owner and makes the very next flush, and a
// command passes the owner's mailbox once. After any other result the committer
// halts the lane, and only the owner can restart it, once it has caught up.
type lane struct {
	owner     *owner
	committer *actor.Batcher[*lane]

	// position mirrors head.Position, and settled is the sequence number of the
	// last decision that has left the lane. Anyone may read them.
	position, settled atomic.Uint64
	// epoch is as in [Basis]. It changes only while the lane is idle or halted.
	epoch atomic.Uint64

	mu       sync.Mutex
	head     store.Head
	pending  []decision
	sequence uint64
	phase    lanePhase
}

type lanePhase uint8

const (
	idle   lanePhase = iota
	active           // queued at the committer, or being flushed
	halted           // waiting for the owner to catch up
)

// push adds a decision and returns its sequence number.
func (l *lane) push(d decision) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sequence++
	d.sequence = l.sequence
	l.pending = append(l.pending, d)
	if l.phase == idle {
		l.proceed(l.head)
	}
	return d.sequence
}

// take hands the committer the pending decisions and the head that they rest
// on. Spare is an empty slice for the lane to reuse.
func (l *lane) take(spare []decision) ([]decision, store.Head) {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.pending
	l.pending = spare
	return taken, l.head
}

// putBack returns decisions that were taken and not stored.
func (l *lane) putBack(decisions []decision) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(append([]decision(nil), decisions...), l.pending...)
}

// halt stops the lane, and returns its head.
func (l *lane) halt() store.Head {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.phase = halted
	return l.head
}

// moveTo goes on from a new head: for the committer after a clean append, and
// for the owner after a catch-up.
func (l *lane) moveTo(head store.Head) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.proceed(head)
}

// skipTo moves an idle lane forward.
func (l *lane) skipTo(head store.Head) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.phase == idle && head.Position > l.head.Position {
		l.beginEpoch()
		l.proceed(head)
	}
}

// beginEpoch is for when the next head may not follow from the last.
func (l *lane) beginEpoch() { l.epoch.Store(rand.Uint64()) } //nolint:gosec // unique, not secret

func (l *lane) isIdle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.phase == idle
}

// proceed needs l.mu.
func (l *lane) proceed(head store.Head) {
	l.head, l.phase = head, idle
	l.position.Store(head.Position)
	if len(l.pending) > 0 {
		l.phase = active
		l.committer.Add(l)
	}
}
