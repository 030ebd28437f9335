// Package actor is a thin typed layer over protoactor-go, and the watchdog for users' code that does not return.
//
// An actor is a value that only its own messages touch, one at a time. Its mailbox is unbounded, because
// protoactor's bounded ones block or spin. Instead, senders count what they send against a limit, and refuse work
// beyond it. Replies and ticks avoid protoactor's futures and receive timeouts, which have races.
package actor

import (
	"sync"

	protoactor "github.com/asynkron/protoactor-go/actor"
)

// Message is a message for an actor with state A. Deliver runs on the actor, and must not block.
type Message[A any] interface {
	Deliver(actor *A)
}

// Ref is the address of an actor with state A.
type Ref[A any] struct {
	root    *protoactor.RootContext
	pid     *protoactor.PID
	stopped chan struct{}
	// markStopped closes that.
	markStopped func()
}

// Spawn starts an actor, which owns state from then on. If a message panics, the panic is logged and the actor
// continues with the next message, however often that happens.
func Spawn[A any](system *System, name string, state *A) *Ref[A] {
	ref := &Ref[A]{root: system.root, stopped: make(chan struct{})}
	ref.markStopped = sync.OnceFunc(func() { close(ref.stopped) })
	props := protoactor.PropsFromFunc(func(c protoactor.Context) {
		switch message := c.Message().(type) {
		case Message[A]:
			message.Deliver(state)
		case func(*A):
			message(state)
		case *protoactor.Stopped:
			ref.markStopped()
		}
	}, protoactor.WithGuardian(system.supervisor))
	ref.pid = system.root.SpawnPrefix(props, name)
	return ref
}

// Tell queues a message and returns at once. Messages from one sender arrive in order. Those sent after [Ref.Stop]
// are dropped.
func (r *Ref[A]) Tell(message Message[A]) { r.root.Send(r.pid, message) }

// Do is [Ref.Tell] for a function.
func (r *Ref[A]) Do(f func(actor *A)) { r.root.Send(r.pid, f) }

// Call is [Ref.Do], but returns only when f has ended or the actor has stopped.
func (r *Ref[A]) Call(f func(actor *A)) {
	done := make(chan struct{})
	r.Do(func(actor *A) {
		defer close(done)
		f(actor)
	})
	select {
	case <-done:
	case <-r.stopped:
	}
}

// Stop ends the actor once it has handled the messages sent so far. It does not wait.
func (r *Ref[A]) Stop() { r.root.Poison(r.pid) }

// Abandon gives up an actor whose current message will never return. It gets no further
// message, and counts as stopped.
func (r *Ref[A]) Abandon() {
	r.root.ActorSystem().ProcessRegistry.Remove(r.pid)
	r.markStopped()
}

// Stopped is closed when the actor has handled its last message.
func (r *Ref[A]) Stopped() <-chan struct{} { return r.stopped }
