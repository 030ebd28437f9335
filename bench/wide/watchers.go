package wide

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"time"

	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
)

// watchRounds is how often the load runs without watchers and then with them.
const watchRounds = 3

// The ways in which watchers reach the node.
const watchInGo, watchOverHTTP2, watchOverHTTP1 = "in Go", "over HTTP/2", "over HTTP/1.1"

type watchTrial struct {
	load.Trial
	Location, Way string
	Watchers      int
}

// watchRound is what watchers cost: their memory, and the commands a second without and with them.
type watchRound struct {
	Memory        mebibytes
	Without, With float64
}

func idleWatchers(way string) func(context.Context, Runner) error {
	return func(ctx context.Context, r Runner) error {
		trial := watchTrial{Trial: r.Trial, Way: way, Watchers: max(r.sized(10_000), 3)}
		r.title("%d idle watchers of states, rows and queries %s, on Pebble with a busy projection", trial.Watchers, way)
		return r.Stores.With(ctx, load.Directory, func(location string) error {
			trial.Location = location
			rounds, err := measureWatchers(ctx, trial)
			if err != nil {
				return err
			}
			// Later rounds find stacks and pools that the first has left behind.
			memory, ratio := rounds[0].Memory, load.Median(rounds, func(round watchRound) float64 { return round.With / round.Without })
			r.goal("their heap and stacks in the node's process", memory.String(), "under 100 MiB", memory < 100)
			for _, round := range rounds {
				r.figure("commands a second with them, and without", fmt.Sprintf("%.0f, %.0f", round.With, round.Without))
			}
			r.goal("median ratio", fmt.Sprintf("%.2f", ratio), "over 0.9", ratio > 0.9)
			return nil
		})
	}
}

var measureWatchers = child.New("idle watchers", func(ctx context.Context, t watchTrial) (rounds []watchRound, _ error) {
	bank, err := ours.StartWatched(ctx, load.Site{Location: t.Location, Accounts: t.Accounts}, t.Watchers)
	if err != nil {
		return nil, err
	}
	loop := load.Loop{System: bank, Shape: t.Shape}
	rate := func(into *float64) error {
		result, err := loop.For(ctx, t.Duration)
		*into = result.PerSecond
		return errors.Join(err, bank.CatchUp(ctx))
	}
	if err := errors.Join(loop.Prime(ctx, 2*t.Warmup), rate(new(float64))); err != nil {
		return nil, err
	}
	rounds = make([]watchRound, watchRounds)
	for i := range rounds {
		round := &rounds[i]
		if err := rate(&round.Without); err != nil {
			return nil, err
		}
		before := inUse()
		if err := t.whileWatched(ctx, bank, func() error {
			time.Sleep(min(t.Duration, time.Second)) // a new watch is read once more, at the next poll
			round.Memory = inUse() - before
			return rate(&round.With)
		}); err != nil {
			return nil, err
		}
		time.Sleep(min(t.Duration, time.Second)) // until the node has seen them go
	}
	return rounds, loop.Audit(ctx)
})

// inUse is the memory of the live heap and of the goroutines' stacks.
func inUse() mebibytes {
	runtime.GC()
	runtime.GC() // the first leaves what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return mebibytes(stats.HeapAlloc+stats.StackInuse) / (1 << 20)
}

// browsers is a process that watches over HTTP. Once all its watchers have begun it
// connects to Leash, and it ends when that connection does.
type browsers struct {
	Address, Leash string
	HTTP2          bool
	Watchers       int
}

var runBrowsers = child.New("browsers", func(ctx context.Context, b browsers) (struct{}, error) {
	return struct{}{}, ours.OverHTTP(b.Address, b.HTTP2).While(ctx, b.Watchers, func() error {
		leash, err := new(net.Dialer).DialContext(ctx, "tcp", b.Leash)
		if err == nil {
			_, err = io.Copy(io.Discard, leash)
		}
		return err
	})
})

func (t watchTrial) whileWatched(ctx context.Context, bank ours.Watched, run func() error) error {
	if t.Way == watchInGo {
		return ours.Watch(bank.InGo).While(ctx, t.Watchers, run)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		_, err := runBrowsers(ctx, browsers{bank.Node.Addresses().Public, listener.Addr().String(), t.Way == watchOverHTTP2, t.Watchers})
		ended <- errors.Join(err, listener.Close())
	}()
	leash, err := listener.Accept()
	if err == nil {
		err = errors.Join(run(), leash.Close())
	}
	return errors.Join(<-ended, err)
}
