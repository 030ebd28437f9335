package wide

import (
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/remote/admin"
)

// imports times an import in Go. A quarter of it gives the memory to compare with, and is
// also repeated and sent through the admin port. Pebble's own heap grows for the first 300,000 records.
func (s durable) imports(events int) func(context.Context, Runner) error {
	return func(ctx context.Context, r Runner) error { return s.timeImports(ctx, r, r.sized(events)) }
}

func (s durable) timeImports(ctx context.Context, r Runner, events int) error {
	quarter := max(events/4, 1)
	r.title("an import of %s events for %s aggregates, on %s", load.Number(events), load.Number(r.Trial.Accounts), s.name)
	trials := []importTrial{{Events: quarter, Repeat: true}, {Events: events}, {Events: quarter, ByPort: true}}
	results := make([]imported, len(trials))
	for i, trial := range trials {
		if err := r.Stores.With(ctx, s.storage, func(location string) (err error) {
			trial.Site, trial.Profiles = load.Site{Location: location, Accounts: r.Trial.Accounts}, r.profiles(fmt.Sprint("import-", i))
			results[i], err = importOnce(ctx, trial)
			return err
		}); err != nil {
			return err
		}
	}
	short, inGo, byPort := results[0], results[1], results[2]
	r.goal("events a second, in Go", load.Number(inGo.PerSecond), "at least 50,000", inGo.PerSecond >= 50_000)
	r.goal("through the admin port", load.Number(byPort.PerSecond), "at least 50,000", byPort.PerSecond >= 50_000)
	r.figure("duplicates a second, in Go", load.Number(short.RepeatedPerSecond))
	r.figure("peak live heap", mebibytes(inGo.PeakHeap/(1<<20)).String())
	growth := inGo.PeakHeap / max(short.PeakHeap, 1)
	r.goal("against that for a quarter of the events", fmt.Sprintf("%.2f", growth), "flat, taken as under 1.25", growth < 1.25)
	return nil
}

type importTrial struct {
	Site           load.Site
	Events         int
	ByPort, Repeat bool
	Profiles       load.Profiles
}

type imported struct{ PerSecond, RepeatedPerSecond, PeakHeap float64 }

// importOnce times an import into an empty store, and checks the balances.
var importOnce = child.New("import", func(ctx context.Context, t importTrial) (result imported, err error) {
	bank, err := ours.Start(ctx, t.Site, troupe.Config{Admin: troupe.Admin{Address: "127.0.0.1:0"}})
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, bank.Node.Stop(ctx)) }()
	run := bank.Node.Import
	if t.ByPort {
		client, err := admin.NewClient("http://"+bank.Node.Addresses().Admin, admin.Options{})
		if err != nil {
			return result, err
		}
		defer client.Close()
		run = client.Import
	}
	timed := func() (float64, error) {
		began := time.Now()
		_, err := run(ctx, ours.History(t.Events, t.Site.Accounts))
		return float64(t.Events) / time.Since(began).Seconds(), err
	}
	peak := watchHeap()
	err = t.Profiles.During(func() (err error) {
		result.PerSecond, err = timed()
		return err
	})
	if result.PeakHeap = peak(); err == nil && t.Repeat {
		result.RepeatedPerSecond, err = timed()
	}
	if err != nil {
		return result, err
	}
	total, err := bank.Total(ctx)
	if err == nil && total != int64(t.Events) {
		err = fmt.Errorf("the balances add up to %d, not %d", total, t.Events)
	}
	return result, err
})

// watchHeap samples the live heap until its peak is asked for.
func watchHeap() (peak func() float64) {
	answer := make(chan float64)
	go func() {
		live, highest := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 0.0
		for tick := time.Tick(10 * time.Millisecond); ; {
			metrics.Read(live)
			highest = max(highest, float64(live[0].Value.Uint64()))
			select {
			case answer <- highest:
				return
			case <-tick:
			}
		}
	}()
	return func() float64 { return <-answer }
}
