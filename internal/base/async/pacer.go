package async

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Pacer makes calls that each take all the work that has gathered, as a group commit does.
//
// With no call under way, work is taken at once. Otherwise a further call starts when the latest has run for its
// share of the time that calls usually take. So the calls to a distant store are spread evenly over a round
// trip, a call that is stuck holds up no other, and a quick store gets few and large ones.
type Pacer struct {
	tasks  *Tasks
	config PacerConfig
	// start wakes the one goroutine that stays, so that a lone call needs no new stack.
	start chan struct{}
	// wanted says that there may be work which no call has taken. It changes only under the mutex.
	wanted atomic.Bool

	mu       sync.Mutex
	underWay int
	began    time.Time // the latest call
	usual    time.Duration
	timer    *time.Timer
}

// PacerConfig is what a [Pacer] is made from.
type PacerConfig struct {
	// Call takes the work that is waiting and does it. It reports false if there was none.
	Call func() bool
	// Calls is how many may be under way, and Spacing the least time between the starts of two that overlap.
	Calls   int
	Spacing time.Duration
}

// NewPacer returns a pacer that runs until the tasks are stopped.
func NewPacer(tasks *Tasks, config PacerConfig) *Pacer {
	p := &Pacer{tasks: tasks, config: config, start: make(chan struct{}, 1)}
	p.timer = time.AfterFunc(time.Hour, p.overlap)
	p.timer.Stop()
	tasks.Go(func(ctx context.Context) {
		defer p.timer.Stop()
		for {
			select {
			case <-p.start:
				p.run(ctx)
			case <-ctx.Done():
				return
			}
		}
	})
	return p
}

// Wake says that there is work. It does not block.
func (p *Pacer) Wake() {
	if p.wanted.Load() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.wanted.Swap(true):
	case p.underWay == 0:
		p.underWay, p.began = 1, time.Now()
		p.start <- struct{}{}
	default:
		p.timer.Reset(p.untilNext())
	}
}

// untilNext is how long it is until a call may start beside those under way.
func (p *Pacer) untilNext() time.Duration {
	return max(p.config.Spacing, p.usual/time.Duration(p.config.Calls)) - time.Since(p.began)
}

func (p *Pacer) overlap() {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch wait := p.untilNext(); {
	case !p.wanted.Load() || p.underWay == p.config.Calls:
	case wait > 0:
		p.timer.Reset(wait)
	default:
		p.underWay, p.began = p.underWay+1, time.Now()
		p.tasks.Go(p.run)
	}
}

func (p *Pacer) run(ctx context.Context) {
	for again := true; again && ctx.Err() == nil; {
		// Let those who are about to add work do so. The scheduler favours a goroutine
		// that was just woken, and would run one of them and this one in turns.
		runtime.Gosched()
		p.mu.Lock()
		p.wanted.Store(false)
		p.timer.Stop()
		began := time.Now()
		p.began = began
		p.mu.Unlock()
		again = p.end(began, p.config.Call())
	}
}

// end notes that a call has ended, and reports whether its goroutine is to make the next.
func (p *Pacer) end(began time.Time, worked bool) (again bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if took := now.Sub(began); worked && (took < p.usual || p.usual == 0) {
		p.usual = took
	} else if worked { // it rises slowly, so that one stuck call does not space out the next
		p.usual = min(took, p.usual+p.usual/8)
	}
	if p.wanted.Load() {
		wait := p.untilNext()
		if p.underWay == 1 || wait <= 0 {
			p.began = now
			return true
		}
		p.timer.Reset(wait)
	}
	p.underWay--
	return false
}
