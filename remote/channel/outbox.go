package channel

import (
	"bytes"
	"io"
	"runtime"
	"sync"
)

// keepBufferBelow is the size of a buffer beyond which it is not used again.
const keepBufferBelow = 256 << 10

// fullWrite is a size of write that is not worth waiting to add to.
const fullWrite = 16 << 10

var lineBuffers = sync.Pool{New: func() any { return new([]byte) }}

// recycle returns a buffer to lineBuffers, unless a large message has grown it.
func recycle(buffer *[]byte) {
	if cap(*buffer) <= keepBufferBelow {
		lineBuffers.Put(buffer)
	}
}

// outbox holds the lines that wait for a stream. Putting never blocks, and each
// read takes all that has gathered. It counts what was read, because a line of
// which no byte was read has certainly not been sent.
type outbox struct {
	mu      sync.Mutex
	filled  sync.Cond
	pending bytes.Buffer
	taken   uint64
	ended   bool
}

func newOutbox() *outbox {
	o := &outbox{}
	o.filled.L = &o.mu
	return o
}

// put adds a line, and returns its offset in the stream. Once the outbox has
// ended, the line is dropped.
func (o *outbox) put(line []byte) (offset uint64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	offset = o.taken + uint64(o.pending.Len())
	if !o.ended {
		o.pending.Write(line)
		o.filled.Signal()
	}
	return offset
}

// waiting returns how many bytes have not been read yet.
func (o *outbox) waiting() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.pending.Len()
}

// Read implements [io.Reader].
func (o *outbox) Read(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.pending.Len() < fullWrite {
		o.await()
		// Let those who are about to put do so. The scheduler favours a goroutine that
		// was just woken, so each line would get a system call of its own.
		o.mu.Unlock()
		runtime.Gosched()
		o.mu.Lock()
	}
	if o.pending.Len() == 0 { // and so it has ended
		return 0, io.EOF
	}
	n, err := o.pending.Read(p)
	o.taken += uint64(n)
	return n, err
}

// await needs o.mu, and returns when there is a line or will be none.
func (o *outbox) await() {
	for o.pending.Len() == 0 {
		if o.pending.Cap() > keepBufferBelow {
			o.pending = bytes.Buffer{}
		}
		if o.ended {
			return
		}
		o.filled.Wait()
	}
}

// touched reports whether the line at offset was read, even in part.
func (o *outbox) touched(offset uint64) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return offset < o.taken
}

// withdraw blanks the line at offset, and reports whether none of it was read.
// The blanks keep the later lines at their offsets.
func (o *outbox) withdraw(offset uint64) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if offset < o.taken {
		return false
	}
	pending := o.pending.Bytes() // empty once the outbox is closed
	for i := int(offset - o.taken); i < len(pending) && pending[i] != '\n'; i++ {
		pending[i] = ' '
	}
	return true
}

// end lets the reader finish what is waiting.
func (o *outbox) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.filled.Broadcast()
}

// Close drops what is waiting, so that [outbox.touched] is final.
func (o *outbox) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended, o.pending = true, bytes.Buffer{}
	o.filled.Broadcast()
	return nil
}
