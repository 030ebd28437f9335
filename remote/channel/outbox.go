package channel

import (
	"io"
	"runtime"
	"sync"
)

const (
	// keepBufferBelow is the size of a buffer beyond which it is not used again.
	keepBufferBelow = 256 << 10
	// fullWrite is the size from which a write goes out without waiting for more lines.
	fullWrite = 16 << 10
)

// outbox holds the replies that wait for a stream. Putting never blocks, and each write takes all that has gathered.
type outbox struct {
	mu      sync.Mutex
	filled  sync.Cond
	pending []byte
	ended   bool
}

func newOutbox() *outbox {
	o := &outbox{}
	o.filled.L = &o.mu
	return o
}

// put calls add to append a line to the waiting ones, and returns the size of them all.
func (o *outbox) put(add func(waiting []byte) []byte) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.ended {
		o.pending = add(o.pending)
		o.filled.Signal()
	}
	return len(o.pending)
}

// end takes no further line.
func (o *outbox) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.filled.Signal()
}

// writeTo returns when the outbox has ended and is empty, or a write fails.
func (o *outbox) writeTo(w io.Writer) {
	for lines := o.take(nil); len(lines) > 0; lines = o.take(lines[:0]) {
		if _, err := w.Write(lines); err != nil {
			return
		}
		if cap(lines) > keepBufferBelow {
			lines = nil
		}
	}
}

func (o *outbox) take(spare []byte) (lines []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.pending) == 0 && !o.ended {
		o.filled.Wait()
	}
	if len(o.pending) < fullWrite {
		// Let those who are about to put do so. The scheduler favours a goroutine that
		// was just woken, so each line would get a system call of its own.
		o.mu.Unlock()
		runtime.Gosched()
		o.mu.Lock()
	}
	lines, o.pending = o.pending, spare
	return lines
}
