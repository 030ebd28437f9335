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
	"github.com/troupe/troupe/saga"
)

// onNode runs a function with a node that is started for it.
func onNode(ctx context.Context, site load.Site, use func(*ours.Bank) error, projections ...saga.AnyProjection) error {
	bank, err := ours.Start(ctx, site, troupe.Config{Projections: projections})
	if err != nil {
		return err
	}
	return errors.Join(use(bank), bank.Node.Stop(ctx))
}

// rebuild builds a projection over a million events, and over a quarter of that to compare the memory.
func rebuild(ctx context.Context, r Runner) error {
	r.title("a projection built from the log of %s aggregates, the median of 3 times", load.Number(r.Trial.Accounts))
	var rate, heap [2]float64
	for i, events := range []int{r.sized(250_000), r.sized(1_000_000)} {
		builds := make([]built, 3)
		err := r.Stores.With(ctx, load.Directory, func(location string) error {
			site := load.Site{Location: location}
			err := onNode(ctx, site, func(bank *ours.Bank) error {
				_, err := (&load.Loop{System: bank, Shape: r.Trial.Shape}).Count(ctx, events)
				return err
			})
			for round := 0; round < len(builds) && err == nil; round++ {
				builds[round], err = build(ctx, buildTrial{site, round + 1, events, r.profiles("rebuild")})
			}
			return err
		})
		if err != nil {
			return err
		}
		rate[i] = load.Median(builds, func(b built) float64 { return b.PerSecond })
		heap[i] = load.Median(builds, func(b built) float64 { return b.PeakHeap })
		r.figure("peak live heap for "+load.Number(events)+" events", mebibytes(heap[i]/(1<<20)).String())
	}
	r.goal("the one against the other", fmt.Sprintf("%.2f", heap[1]/heap[0]), "flat, taken as under 1.25", heap[1] < 1.25*heap[0])
	r.goal("events a second", load.Number(rate[1]), "at least 200,000", rate[1] >= 200_000)
	return nil
}

type buildTrial struct {
	Site             load.Site
	Revision, Events int
	Profiles         load.Profiles
}

type built struct{ PerSecond, PeakHeap float64 }

// build times a projection from the node's start until it is served, and checks its rows.
var build = child.New("rebuild", func(ctx context.Context, t buildTrial) (b built, err error) {
	projection, began := ours.Balances.WithRevision(t.Revision), time.Now()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	err = t.Profiles.During(func() error {
		return onNode(ctx, t.Site, func(bank *ours.Bank) error {
			for caughtUp := false; !caughtUp; time.Sleep(10 * time.Millisecond) {
				status, err := bank.Node.Projections(ctx)
				if err != nil {
					return err
				}
				metrics.Read(live)
				b.PeakHeap = max(b.PeakHeap, float64(live[0].Value.Uint64()))
				caughtUp = status[0].Done == status[0].Total && status[0].Served == status[0].Latest
			}
			b.PerSecond = float64(t.Events) / time.Since(began).Seconds()
			sum, err := ours.SumRows(ctx, bank.Node, projection)
			if err == nil && sum != int64(t.Events) {
				return fmt.Errorf("the rows add up to %d, not %d", sum, t.Events)
			}
			return err
		}, projection)
	})
	return b, err
})
