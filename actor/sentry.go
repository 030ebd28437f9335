package actor

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

// looks is how often a [Sentry] looks within its patience. It counts those instead of
// reading the clock, so that a process that was frozen gives up on nothing.
const looks = 5

var (
	// ErrOverdue is the error of a function that was left behind.
	ErrOverdue = errors.New("did not return")
	// ErrExited is the error of a function that called [runtime.Goexit].
	ErrExited = errors.New("ended its goroutine")
)

// Sentry runs one piece of work that calls users' code, each time for some T. Go cannot
// end a function that does not return, so the work gets a goroutine that can be
// left behind. If the function ever returns, that goroutine ends there.
type Sentry[T any] struct {
	// inside is the number of the call that is under way, or 0. Whoever takes it out decides what happens next.
	inside atomic.Uint64
	// Of the latest call, and the work's alone until it has ended or is left behind.
	calls   uint64
	subject *T
}

// Lend is how the work calls users' code. It does not return if that was given up on.
func (s *Sentry[T]) Lend(subject *T, call func() error) error {
	s.calls, s.subject = s.calls+1, subject
	s.inside.Store(s.calls)
	err := call()
	if s.inside.Swap(0) == 0 {
		runtime.Goexit()
	}
	return err
}

// Exempt is for work of our own within a call, such as a read of the store. Its time does not count.
func (s *Sentry[T]) Exempt(work func()) {
	if s.inside.Swap(0) == 0 {
		runtime.Goexit()
	}
	work()
	s.calls++
	s.inside.Store(s.calls)
}

// Watch runs the work, however long it takes, unless one call takes longer than patience; it may
// notice a fifth later. It fails with [ErrOverdue] or [ErrExited], and the subject of the call, if one is to blame.
func (s *Sentry[T]) Watch(patience time.Duration, work func()) (culprit *T, _ error) {
	ended, ticks := make(chan error, 1), time.NewTicker(patience/looks)
	defer ticks.Stop()
	go func() {
		why := ErrExited
		defer func() { ended <- why }()
		work()
		why = nil
	}()
	for seen, again := uint64(0), 0; ; again++ {
		select {
		case why := <-ended:
			if s.inside.Load() == 0 {
				return nil, why
			}
			return s.subject, why
		case <-ticks.C:
		}
		if call := s.inside.Load(); call == 0 || call != seen {
			seen, again = call, 0
		} else if again >= looks && s.inside.CompareAndSwap(call, 0) {
			return s.subject, fmt.Errorf("%w within %s", ErrOverdue, patience)
		}
	}
}
