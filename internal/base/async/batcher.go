package async

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Batcher does blocking work for actors, in batches and with no timer: whatever
// gathers while its workers are busy makes the next batch. So a lone item
// waits for nothing, and batches grow with the load.
type Batcher[T any] struct {
	size    int
	work    func(batch []T)
	workers atomic.Int32
	stopped chan struct{}

	mu     sync.Mutex
	wake   sync.Cond
	queue  []T
	closed bool
}

// NewBatcher starts workers that each call work with up to size items at a
// time, oldest first. Work must not keep the slice.
func NewBatcher[T any](workers, size int, work func(batch []T)) *Batcher[T] {
	b := &Batcher[T]{size: size, work: work, stopped: make(chan struct{})}
	b.wake.L = &b.mu
	b.workers.Store(int32(workers))
	for range workers {
		go b.run()
	}
	return b
}

// Add queues an item and never blocks: the caller bounds what it adds.
func (b *Batcher[T]) Add(item T) {
	b.mu.Lock()
	b.queue = append(b.queue, item)
	b.mu.Unlock()
	b.wake.Signal()
}

// Close drops what is queued. The channel is closed when the workers have ended.
func (b *Batcher[T]) Close() <-chan struct{} {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.wake.Broadcast()
	return b.stopped
}

func (b *Batcher[T]) run() {
	for batch := b.take(nil); batch != nil; batch = b.take(batch[:0]) {
		b.work(batch)
		clear(batch)
	}
	if b.workers.Add(-1) == 0 {
		close(b.stopped)
	}
}

// take waits for items and moves them to batch. It returns nil once closed.
func (b *Batcher[T]) take(batch []T) []T {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ready := false; !ready && !b.closed; ready = len(b.queue) > 0 {
		if len(b.queue) == 0 {
			b.wake.Wait()
		}
		// Let those who are about to add do so. The scheduler favours a goroutine that
		// was just woken, and would run one sender and this worker in turns.
		b.mu.Unlock()
		runtime.Gosched()
		b.mu.Lock()
	}
	if b.closed {
		return nil
	}
	if len(b.queue) <= b.size {
		batch, b.queue = b.queue, batch
		return batch
	}
	batch = append(batch, b.queue[:b.size]...)
	clear(b.queue[:b.size])
	b.queue = b.queue[b.size:]
	return batch
}
