package partition

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
)

// Go cannot stop a function that does not return, but it can leave it behind: with
// its goroutine and its image, and a mark that keeps a retry from starting another.
const (
	// patience is how long users' code may run for one command or commit. It leaves those that
	// wait behind it half of the default wait. It is counted in looks, not read off
	// the clock, so that a process that was frozen gives up on nothing.
	patience     = DefaultWait / 2
	lookInterval = time.Second
	maxLooks     = int32(patience / lookInterval)
)

var errOverdue = fmt.Errorf("%w within %s", actor.ErrOverdue, patience)

// call is a command of one aggregate.
type call struct {
	aggregate key
	command   string
}

// attend claims a job and runs decide for it, unless it was withdrawn. Decide must touch
// nothing of the owner's but the job's image, because whoever moves the job out of the
// phase deciding has the owner from then on. If that is the watch, attend does not return.
//
//go:noinline
func (o *owner) attend(j *job, decide func()) (attended bool) {
	if !o.claim(j, deciding) {
		return false
	}
	defer func() {
		if !attended {
			o.exit(j, recover())
		}
	}()
	debug.SetPanicOnFault(true) // as [confine] does
	decide()
	return j.move(deciding, claimed)
}

// exit ends the goroutine of a decision that came too late, ended it itself, or
// panicked outside its guards. Another goroutine takes the owner's mailbox over.
func (o *owner) exit(j *job, panicked any) {
	why := actor.ErrExited
	if panicked != nil {
		why = &panicError{value: panicked, stack: debug.Stack()}
	}
	if j.move(deciding, claimed) {
		o.giveUp(j, why)
	} else {
		o.self.Do(func(o *owner) { delete(o.unreturned, call{j.key, j.cmd.Name}) })
	}
	runtime.Goexit()
}

// look is the gate's watch, which runs at each interval while there are jobs.
func (g *gate) look() {
	var overdue *job
	g.mu.Lock()
	if g.watching = g.count > 0 && !g.closed; g.watching {
		g.watch.Reset(lookInterval)
	}
	for j := range g.jobs {
		if j.phase.Load() != deciding {
			continue
		}
		if j.looks.Add(1) > maxLooks && j.move(deciding, claimed) {
			overdue = j
		}
	}
	g.mu.Unlock()
	if overdue != nil {
		g.owner.unreturned[call{overdue.key, overdue.cmd.Name}] = true
		g.owner.giveUp(overdue, errOverdue)
	}
}

// giveUp fails a job that its caller took out of the phase deciding, and gets the owner going again.
func (o *owner) giveUp(j *job, why error) {
	r := o.cache.byKey[j.key]
	r.disown()
	r.blocked = true
	o.host.logFailure(j.cmd, fmt.Errorf("its decide or apply function %w", why))
	o.gate.finish(j, Failure(failure(j.cmd, why)))
	o.self.Do(func(o *owner) { o.unblock(r) })
	o.self.Do((*owner).unstall)
	o.self.Resume()
}

// stillRuns reports whether deciding the job would start what was given up on, and has not ended.
func (o *owner) stillRuns(j *job) bool {
	return len(o.unreturned) > 0 && j.first == nil && o.unreturned[call{j.key, j.cmd.Name}]
}

func errStillRuns(cmd *Command) *domain.Error {
	return domain.ErrFailed.Withf("the handler of %s has not returned from an earlier command to this aggregate", cmd.Name)
}
