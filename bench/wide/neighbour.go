package wide

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
	"github.com/troupe/troupe/domain"
)

const (
	quietPause    = 10 * time.Millisecond
	quietAccounts = 100
)

// neighboured is what a quiet tenant sees alone, in the first quarter of a flood, and in the rest.
type neighboured struct {
	Alone, Onset, Steady quietTime
	Flood                overloaded
}

type quietTime struct {
	P50, P99 time.Duration
	Busy     int
}

func neighbour(ctx context.Context, r Runner) error {
	r.title("a quiet tenant beside one that floods at %d times capacity for %s, on Pebble, with the decisions of overload", overloadFactor, floodTime(r.Trial))
	return r.Stores.With(ctx, load.Directory, func(location string) error {
		n, err := runNeighboured(ctx, overloadTrial{r.Trial, location})
		if err != nil {
			return err
		}
		r.figure("peak, offered by the flood, and acknowledged of that", load.Number(n.Flood.Peak)+", "+load.Number(n.Flood.Offered)+", "+load.Number(n.Flood.Goodput))
		r.figure("quiet p50 and p99: alone", n.Alone.String())
		r.figure("  in the flood's first quarter", n.Onset.String())
		r.figure("  in the rest", n.Steady.String())
		busy, growth := n.Onset.Busy+n.Steady.Busy, float64(n.Steady.P99)/float64(n.Alone.P99)
		r.goal("times that it is told busy", fmt.Sprint(busy), "never", busy == 0)
		r.goal("its p99 in the rest, against alone", fmt.Sprintf("%.1f", growth), "at most 3", growth <= 3)
		return nil
	})
}

func (q quietTime) String() string { return load.Time(q.P50) + " and " + load.Time(q.P99) }

var runNeighboured = child.New("neighbour", func(ctx context.Context, t overloadTrial) (n neighboured, err error) {
	bank, err := ours.StartSlow(ctx, load.Site{Location: t.Location, Accounts: t.Accounts}, hashedBytes)
	if err != nil {
		return n, err
	}
	defer func() { err = errors.Join(err, bank.Node.Stop(ctx)) }()
	if n.Flood.Peak, err = peakOf(ctx, &load.Loop{System: bank, Shape: t.Shape}, t.Trial); err != nil {
		return n, err
	}
	quarter := floodTime(t.Trial) / 4
	if n.Alone, err = sendQuietly(ctx, bank, 3*quarter); err != nil {
		return n, err
	}
	var flooding sync.WaitGroup
	flooding.Go(func() {
		(&flood{system: bank, accounts: t.Accounts}).offer(ctx, overloadFactor*n.Flood.Peak, 4*quarter, &n.Flood)
	})
	if n.Onset, err = sendQuietly(ctx, bank, quarter); err == nil {
		n.Steady, err = sendQuietly(ctx, bank, 3*quarter)
	}
	flooding.Wait()
	return n, err
})

// sendQuietly sends one command at a time, with a pause after each.
func sendQuietly(ctx context.Context, bank *ours.Bank, duration time.Duration) (q quietTime, _ error) {
	var latencies load.Histogram
	for i, end := 0, time.Now().Add(duration); i == 0 || time.Now().Before(end); i++ {
		began := time.Now()
		switch err := bank.SendFor(ctx, "quiet", load.NewCommand(i%quietAccounts, load.Penny)); {
		case err == nil:
			latencies.Add(0, time.Since(began))
		case errors.Is(err, domain.ErrBusy):
			q.Busy++
		default:
			return q, err
		}
		time.Sleep(quietPause)
	}
	q.P50, q.P99 = latencies.Quantile(0.5), latencies.Quantile(0.99)
	return q, nil
}
