// Package outbox joins the lines of many goroutines into few writes. A channel's replies and a batch's answers go through one.
package outbox

import (
	"runtime"
	"sync"
)

const (
	// keepBufferBelow is the capacity above which a buffer is dropped instead of reused.
	keepBufferBelow = 256 << 10
	// fullWrite is the size from which a write goes out without waiting for more lines.
	fullWrite = 16 << 10
)

// Outbox holds the lines that wait for a stream. Putting never blocks, and each write takes all that has gathered.
type Outbox struct {
	mu      sync.Mutex
	filled  sync.Cond
	pending []byte
	ended   bool
}

// New returns an empty outbox.
func New() *Outbox {
	o := &Outbox{}
	o.filled.L = &o.mu
	return o
}

// Put calls add to append a line to the waiting ones, and returns the size of them all.
func (o *Outbox) Put(add func(waiting []byte) []byte) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.ended {
		o.pending = add(o.pending)
		o.filled.Signal()
	}
	return len(o.pending)
}

// End takes no further line.
func (o *Outbox) End() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.filled.Signal()
}

// Drain passes the lines to write, which must not keep them. It returns when the outbox has ended and is empty, or a write fails.
func (o *Outbox) Drain(write func(lines []byte) error) {
	for lines := o.take(nil); len(lines) > 0 && write(lines) == nil; lines = o.take(lines[:0]) {
		if cap(lines) > keepBufferBelow {
			lines = nil
		}
	}
}

func (o *Outbox) take(spare []byte) (lines []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.pending) == 0 && !o.ended {
		o.filled.Wait()
	}
	if len(o.pending) < fullWrite {
		// Yield, so that other goroutines can add their lines first. The scheduler favours a goroutine that was
		// just woken, so otherwise each line would get its own system call.
		o.mu.Unlock()
		runtime.Gosched()
		o.mu.Lock()
	}
	lines, o.pending = o.pending, spare
	return lines
}
