package actor

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// looks is how often a [Watch] looks at a call within its patience. It counts those instead
// of reading the clock, so that a process that was frozen gives up on nothing.
const looks = 5

var (
	// ErrOverdue is the error of a call that was left behind.
	ErrOverdue = errors.New("did not return")
	// ErrExited is the error of one that called [runtime.Goexit].
	ErrExited = errors.New("ended its goroutine")
	// ErrStillRuns refuses a call while an equal one that was left behind has not returned.
	ErrStillRuns = errors.New("has not returned from an earlier call")
)

// Watchdog times calls into users' code, each named by a C. It is safe for concurrent use.
//
// Go cannot end a function that does not return. So the watchdog leaves it behind with its goroutine,
// which ends if the function ever does return. Until then it refuses equal calls, so that retries do not pile up.
type Watchdog[C comparable] struct {
	patience time.Duration
	count    atomic.Int64 // of the calls in behind, to spare the lock
	mu       sync.Mutex
	behind   map[C]int
}

// NewWatchdog returns one that leaves a call behind after patience, or up to a fifth later.
func NewWatchdog[C comparable](patience time.Duration) *Watchdog[C] {
	return &Watchdog[C]{patience: patience, behind: map[C]int{}}
}

// Watch follows the calls of one piece of work, one at a time.
type Watch[C comparable] struct {
	dog    *Watchdog[C]
	failed func(call C, why error)
	timer  *time.Timer
	armed  atomic.Bool
	// inside is the number of the call under way, or 0. Whoever takes it out decides what happens next.
	inside atomic.Uint64

	// These are the work's own, until it is left behind.
	calls   uint64
	call    C
	entered bool

	// The watchdog's mutex guards these.
	seen  uint64
	looks int
}

// Watch returns a watch that tells failed, at most once, of a call that is left behind or ends
// its goroutine. The work then never goes on. Whichever goroutine does it must defer [Watch.Close].
func (d *Watchdog[C]) Watch(failed func(call C, why error)) *Watch[C] {
	w := &Watch[C]{dog: d, failed: failed}
	w.timer = time.AfterFunc(time.Hour, w.look)
	w.timer.Stop()
	return w
}

// Go does work on a goroutine of its own. It calls ended once: when the work returns, or with the call that keeps it from that.
func (d *Watchdog[C]) Go(work func(*Watch[C]), ended func(culprit C, why error)) {
	w := d.Watch(ended)
	go func() {
		why := ErrExited
		defer func() {
			if w.timer.Stop(); w.entered {
				w.Close()
			} else {
				ended(*new(C), why)
			}
		}()
		work(w)
		why = nil
	}()
}

// Run is [Watchdog.Go] for a caller that waits.
func (d *Watchdog[C]) Run(work func(*Watch[C])) (culprit C, why error) {
	done := make(chan struct{})
	d.Go(work, func(call C, err error) {
		culprit, why = call, err
		close(done)
	})
	<-done
	return culprit, why
}

// Enter comes before a call. It fails with [ErrStillRuns] if that must not be made.
func (w *Watch[C]) Enter(call C) error {
	if w.dog.count.Load() > 0 && w.dog.stillRuns(call) {
		return ErrStillRuns
	}
	w.calls, w.call, w.entered = w.calls+1, call, true
	w.inside.Store(w.calls)
	w.arm()
	return nil
}

// Leave comes right after the call. It ends the goroutine if that was left behind.
func (w *Watch[C]) Leave() {
	if w.inside.Swap(0) == 0 {
		runtime.Goexit()
	}
	w.entered = false
}

// Close notices a goroutine that ends within a call. Otherwise it does nothing.
func (w *Watch[C]) Close() {
	switch {
	case !w.entered:
	case w.inside.Swap(0) != 0:
		w.failed(w.call, ErrExited)
	default:
		w.dog.returned(w.call)
	}
}

func (w *Watch[C]) arm() {
	if !w.armed.Load() && !w.armed.Swap(true) {
		w.timer.Reset(w.dog.patience / looks)
	}
}

func (w *Watch[C]) look() {
	w.armed.Store(false)
	if call := w.inside.Load(); call != 0 && w.isOverdue(call) {
		w.failed(w.call, fmt.Errorf("%w within %s", ErrOverdue, w.dog.patience))
	} else if call != 0 {
		w.arm()
	}
}

// isOverdue counts a look at a call, and leaves that behind at the last.
func (w *Watch[C]) isOverdue(call uint64) bool {
	d := w.dog
	d.mu.Lock()
	defer d.mu.Unlock()
	if w.looks++; call != w.seen {
		w.seen, w.looks = call, 0
	}
	if w.looks < looks || !w.inside.CompareAndSwap(call, 0) {
		return false
	}
	d.behind[w.call]++
	d.count.Add(1)
	return true
}

func (d *Watchdog[C]) stillRuns(call C) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.behind[call] > 0
}

func (d *Watchdog[C]) returned(call C) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.count.Add(-1)
	if d.behind[call]--; d.behind[call] == 0 {
		delete(d.behind, call)
	}
}
