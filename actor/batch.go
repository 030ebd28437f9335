package actor

import (
	"runtime"
	"sync"
)

// Batch gathers items for an actor. All that are added before the actor gets to them are one
// message in its mailbox, so a busy actor pays for one turn instead of many. It is safe for concurrent use.
type Batch[A, T any] struct {
	ref  *Ref[A]
	take func(actor *A, items []T)

	mu    sync.Mutex
	items []T
	spare []T // the actor's own
}

// NewBatch returns a batch whose items the actor gets through take, which must not keep the slice.
func NewBatch[A, T any](ref *Ref[A], take func(actor *A, items []T)) *Batch[A, T] {
	return &Batch[A, T]{ref: ref, take: take}
}

// Add does not block.
func (b *Batch[A, T]) Add(items ...T) {
	b.mu.Lock()
	first := len(b.items) == 0
	b.items = append(b.items, items...)
	b.mu.Unlock()
	if first {
		b.ref.Tell(b)
	}
}

// Deliver implements [Message].
func (b *Batch[A, T]) Deliver(actor *A) {
	// Yield, so that other senders can add their items first. The scheduler favours a goroutine that was just
	// woken, so otherwise it would alternate between one sender and the actor.
	runtime.Gosched()
	b.mu.Lock()
	items := b.items
	b.items, b.spare = b.spare, nil
	b.mu.Unlock()
	b.take(actor, items)
	clear(items)
	b.spare = items[:0]
}
