package wide

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/domain"
)

const (
	overloadFactor = 10
	// hashedBytes is the cost of a decision. No generator could offer ten times
	// the node's true capacity from the cores that it shares with the node.
	hashedBytes = 1 << 20
)

type overloadTrial struct {
	load.Trial
	Location string
}

// overloaded holds rates for each second.
type overloaded struct {
	Peak, Offered, Goodput, Busy, TimedOut float64
	// P99 is that of the acknowledged commands, from when each was due to be sent.
	P99      time.Duration
	Resident []mebibytes
}

func overload(ctx context.Context, r Runner) error {
	r.title("an open loop at %d times capacity for %s, on Pebble", overloadFactor, floodTime(r.Trial))
	fmt.Fprintf(r.Out, "  (each decision hashes %d KiB and yields, which lowers capacity so far that a generator on the same\n"+
		"  cores can offer that; the generator's own work counts against the goodput)\n", hashedBytes>>10)
	return r.Stores.With(ctx, load.Directory, func(location string) error {
		trial := overloadTrial{r.Trial, location}
		trial.Profiles = r.profiles("overload")
		o, err := runOverloaded(ctx, trial)
		if err != nil {
			return err
		}
		r.figure("peak of a closed loop, per second", load.Number(o.Peak))
		r.goal(fmt.Sprintf("offered, which is %.1f times that", o.Offered/o.Peak), load.Number(o.Offered),
			"the generator keeps up", o.Offered > 0.9*overloadFactor*o.Peak)
		r.figure("  acknowledged, once the queues are full", load.Number(o.Goodput))
		r.figure("  refused as busy", load.Number(o.Busy))
		r.figure("  timed out", load.Number(o.TimedOut))
		r.figure("p99 of the acknowledged, from when each was due", load.Time(o.P99))
		r.goal("goodput against the peak", fmt.Sprintf("%.0f%%", 100*o.Goodput/o.Peak), "above 80%", o.Goodput > 0.8*o.Peak)

		var peaks [4]mebibytes
		for i, sample := range o.Resident {
			quarter := i * len(peaks) / len(o.Resident)
			for later := quarter; later < len(peaks); later++ {
				peaks[later] = max(peaks[later], sample)
			}
		}
		r.figure("peak resident MiB by the end of each quarter", fmt.Sprintf("%.0f", peaks))
		growth := float64(peaks[3]/peaks[2]) - 1
		r.goal("its growth in the last quarter", fmt.Sprintf("%.0f%%", 100*growth), "levels off, taken as under 10%", growth < 0.1)
		return nil
	})
}

func floodTime(t load.Trial) time.Duration { return 8 * t.Duration }

var runOverloaded = child.New("overload", func(ctx context.Context, t overloadTrial) (o overloaded, err error) {
	bank, err := ours.StartSlow(ctx, load.Site{Location: t.Location, Accounts: t.Accounts}, hashedBytes)
	if err != nil {
		return o, err
	}
	loop := load.Loop{System: bank, Shape: t.Shape}
	if o.Peak, err = peakOf(ctx, &loop, t.Trial); err != nil {
		return o, err
	}

	f := flood{system: bank, accounts: t.Accounts}
	if o.Resident, err = residentDuring(ctx, func() error {
		return t.Profiles.During(func() error {
			f.offer(ctx, overloadFactor*o.Peak, floodTime(t.Trial), &o)
			return nil
		})
	}); err != nil {
		return o, err
	}
	// A command that timed out may be stored. One that was refused must not be.
	stored, err := bank.Total(ctx)
	if least := loop.Acknowledged + f.acknowledged.Load(); err == nil && (stored < least || stored > least+f.timedOut.Load()) {
		err = fmt.Errorf("%d commands were acknowledged and %d timed out, but %d are stored", least, f.timedOut.Load(), stored)
	}
	if unexpected := f.unexpected.Load(); unexpected != nil {
		err = errors.Join(err, *unexpected)
	}
	return o, err
})

// peakOf returns the best rate of a closed loop.
func peakOf(ctx context.Context, loop *load.Loop, t load.Trial) (peak float64, _ error) {
	if err := loop.Prime(ctx, 4*t.Warmup); err != nil {
		return 0, err
	}
	for _, loop.Callers = range []int{t.Callers, 4 * t.Callers} {
		closed, err := loop.For(ctx, t.Duration)
		if err != nil {
			return 0, err
		}
		peak = max(peak, closed.PerSecond)
	}
	return peak, nil
}

// flood is an open loop: each command is sent when it is due, on a goroutine of
// its own, whatever became of those before. None is repeated.
type flood struct {
	system                       load.System
	accounts                     int
	latencies                    load.Histogram
	acknowledged, busy, timedOut atomic.Int64
	unexpected                   atomic.Pointer[error]
}

// offer catches up whenever it has fallen behind, and notes the rate that it reached. The goodput
// leaves out the first quarter, in which the node's queues fill.
func (f *flood) offer(ctx context.Context, perSecond float64, duration time.Duration, o *overloaded) {
	var senders sync.WaitGroup
	var early int64
	var steady time.Time
	began, sent := time.Now(), 0
	for ; sent <= int(perSecond*duration.Seconds()); sent++ {
		due, caller := began.Add(time.Duration(float64(sent)/perSecond*float64(time.Second))), sent
		if wait := time.Until(due); wait > 0 {
			time.Sleep(max(wait, time.Millisecond))
		}
		if sent == 0 || due.Sub(began) < duration/4 {
			early, steady = f.acknowledged.Load(), time.Now()
		}
		senders.Go(func() { f.send(ctx, caller, due) })
	}
	seconds := time.Since(began).Seconds()
	o.Offered, o.Goodput = float64(sent)/seconds, float64(f.acknowledged.Load()-early)/time.Since(steady).Seconds()
	senders.Wait()
	o.Busy, o.TimedOut, o.P99 = float64(f.busy.Load())/seconds, float64(f.timedOut.Load())/seconds, f.latencies.Quantile(0.99)
}

func (f *flood) send(ctx context.Context, caller int, due time.Time) {
	switch err := f.system.Send(ctx, load.NewCommand(rand.IntN(f.accounts), load.Penny)); {
	case err == nil:
		f.acknowledged.Add(1)
		f.latencies.Add(caller, time.Since(due))
	case errors.Is(err, domain.ErrBusy):
		f.busy.Add(1)
	case errors.Is(err, domain.ErrWaitTimeout), errors.Is(err, domain.ErrUnknown):
		f.timedOut.Add(1)
	default:
		f.unexpected.Store(new(err))
	}
}
