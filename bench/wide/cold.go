package wide

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
)

// history is an aggregate with a number of events.
type history struct {
	key    string
	events int
}

// pinned sends all commands to one aggregate.
type pinned struct {
	*ours.Bank
	key string
}

func (p pinned) Send(ctx context.Context, command load.Command) error {
	command.Key = p.key
	return p.Bank.Send(ctx, command)
}

// use is something done to an aggregate that is not in memory.
type use func(context.Context, *ours.Bank, history) error

func firstRead(ctx context.Context, bank *ours.Bank, h history) error {
	balance, err := ours.Balance(ctx, bank.Node, h.key)
	if err == nil && balance < int64(h.events) {
		return fmt.Errorf("%d of %d events were loaded", balance, h.events)
	}
	return err
}

func firstCommand(ctx context.Context, bank *ours.Bank, h history) error {
	return pinned{bank, h.key}.Send(ctx, load.NewCommand(0, load.Penny))
}

// coldLoad times the first use of an aggregate with a long history and of one with a short one.
func coldLoad(ctx context.Context, r Runner) error {
	long, short, other := history{"long", r.sized(100_000)}, history{"short", 100}, history{"other", 100}
	tries := max(2, r.sized(25))
	r.title("the first use of an aggregate, the median of %d newly opened stores", tries)
	return r.Stores.With(ctx, load.Directory, func(location string) error {
		site := load.Site{Location: location}
		for _, h := range []history{long, short, other} {
			if err := onNode(ctx, site, func(bank *ours.Bank) error {
				_, err := (&load.Loop{System: pinned{bank, h.key}, Shape: r.Trial.Shape}).Count(ctx, h.events)
				return err
			}); err != nil {
				return err
			}
		}
		// compare prints both medians, and returns their ratio.
		compare := func(what string, use use) (ratio float64, err error) {
			var times [2][]time.Duration
			pair := [2]history{long, short}
			for i := 0; i < 2*tries && err == nil; i++ {
				err = onNode(ctx, site, func(bank *ours.Bank) error {
					warmErr := use(ctx, bank, other) // so that neither pays for the node's first use
					began := time.Now()
					err := use(ctx, bank, pair[i%2])
					times[i%2] = append(times[i%2], time.Since(began))
					return errors.Join(warmErr, err)
				})
			}
			if err != nil {
				return 0, err
			}
			var medians [2]float64
			for i, h := range pair {
				medians[i] = load.Median(times[i], func(d time.Duration) float64 { return float64(d) })
				r.figure(fmt.Sprintf("%s, with %s events", what, load.Number(h.events)), load.Time(time.Duration(medians[i])))
			}
			return medians[0] / medians[1], nil
		}
		ratio, err := compare("a read", firstRead)
		if err != nil {
			return err
		}
		r.goal("the one against the other", fmt.Sprintf("%.2f", ratio), "at most 3", ratio <= 3)
		_, err = compare("a command with a request id", firstCommand)
		return err
	})
}
