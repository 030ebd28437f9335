package sim

import (
	"errors"

	"github.com/troupe/troupe/internal/core/aggregate"
)

var (
	errOverdue   = errors.New("did not return")
	errStillRuns = errors.New("has not returned from an earlier call")
)

// watchdog implements [aggregate.Watch]. No call can block in one goroutine,
// so one that gets stuck unwinds the work that made it with a panic.
type watchdog struct {
	*process
	current aggregate.Call
	// behind counts the calls that were left behind and still run.
	behind map[aggregate.Call]int
}

func newWatchdog(p *process) *watchdog {
	return &watchdog{process: p, behind: map[aggregate.Call]int{}}
}

func (d *watchdog) Enter(call aggregate.Call) error {
	if d.behind[call] > 0 {
		return errStillRuns
	}
	d.current = call
	return nil
}

func (d *watchdog) Leave() {
	if d.service.getsStuck(d.current) {
		panic(d.current)
	}
}

// run reports whether work has returned. If not, leftBehind is called once the watchdog's patience is over.
func (d *watchdog) run(work func(), leftBehind func(why error)) (returned bool) {
	defer func() {
		if returned {
			return
		}
		value := recover()
		call, stuck := value.(aggregate.Call)
		if !stuck {
			panic(value)
		}
		d.say(d.name, "is stuck in %s of %s", call, label(call.Ref))
		d.service.wasStuck = true
		d.after(d.Timeouts.Stuck, func() {
			d.behind[call]++
			d.after(d.about(d.Timeouts.Stuck), func() { d.behind[call]-- })
			leftBehind(errOverdue)
		})
	}()
	work()
	return true
}
