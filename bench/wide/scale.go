package wide

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
)

const commitsEach = 10

// scale fills a store of a million aggregates and one of a tenth of that. Each is
// then opened twice: after the process that filled it has ended with no stop, and after a stop.
func scale(ctx context.Context, r Runner) error {
	var rates [2]float64
	for i, accounts := range []int{r.sized(100_000), r.sized(1_000_000)} {
		load.Heading(r.Out, fmt.Sprintf("%s aggregates, %s commits", load.Number(accounts), load.Number(commitsEach*accounts)))
		if err := r.Stores.With(ctx, load.Directory, func(location string) (err error) {
			rates[i], err = r.atScale(ctx, load.Site{Location: location, Accounts: accounts})
			return err
		}); err != nil {
			return err
		}
	}
	ratio := rates[1] / rates[0]
	r.goal("throughput against that of the smaller store", fmt.Sprintf("%.2f", ratio), "at least 0.5", ratio >= 0.5)
	return nil
}

func (r Runner) atScale(ctx context.Context, site load.Site) (perSecond float64, err error) {
	g, err := grow(ctx, growTrial{site, r.Trial.Callers, r.profiles(fmt.Sprint("scale ", site.Accounts))})
	if err != nil {
		return 0, err
	}
	g.Last.Print(r.Out, "the last fifth of the commits")
	r.figure("time for all", g.Took.Round(100*time.Millisecond).String())
	r.goal("peak resident memory", g.Peak.String(), "under 512 MiB", g.Peak < 512)
	for i, after := range []string{"a crash", "a stop"} {
		s, err := restart(ctx, restartTrial{Site: site, Launched: time.Now(), Acknowledged: g.Acknowledged + int64(i), Audit: i == 1})
		if err != nil {
			return 0, err
		}
		r.goal("from the launch of a process to ready, after "+after, load.Time(s.Ready), "within 1 s", s.Ready <= time.Second)
		r.figure("  to the first answered command", load.Time(s.Answered))
	}
	return g.Last.PerSecond, nil
}

type growTrial struct {
	Site     load.Site
	Callers  int
	Profiles load.Profiles
}

type grown struct {
	Last         load.Result
	Acknowledged int64
	Took         time.Duration
	Peak         mebibytes
}

// grow makes each aggregate with one command, and sends the rest to any at random.
var grow = child.New("grow", func(ctx context.Context, t growTrial) (g grown, err error) {
	bank, err := ours.Start(ctx, t.Site, troupe.Config{})
	if err != nil {
		return g, err
	}
	loop, began := load.Loop{System: bank, Shape: load.Shape{Callers: t.Callers, Accounts: t.Site.Accounts}}, time.Now()
	commits := commitsEach * t.Site.Accounts
	samples, err := residentDuring(ctx, func() error {
		if err := loop.Prime(ctx, math.MaxInt64); err != nil {
			return err
		}
		if _, err := loop.Count(ctx, commits*4/5-t.Site.Accounts); err != nil {
			return err
		}
		return t.Profiles.During(func() (err error) {
			g.Last, err = loop.Count(ctx, commits/5)
			return err
		})
	})
	g.Acknowledged, g.Took, g.Peak = loop.Acknowledged, time.Since(began), slices.Max(samples)
	return g, err
})

type restartTrial struct {
	Site         load.Site
	Launched     time.Time
	Acknowledged int64
	Audit        bool
}

type restarted struct{ Ready, Answered time.Duration }

// restart starts a node, and sends it one command.
var restart = child.New("restart", func(ctx context.Context, t restartTrial) (s restarted, err error) {
	bank, err := ours.Start(ctx, t.Site, troupe.Config{})
	if err != nil {
		return s, err
	}
	s.Ready = time.Since(t.Launched)
	loop := load.Loop{System: bank, Shape: load.Shape{Callers: 1, Accounts: t.Site.Accounts}, Acknowledged: t.Acknowledged}
	if _, err := loop.Count(ctx, 1); err != nil {
		return s, err
	}
	s.Answered = time.Since(t.Launched)
	if t.Audit {
		return s, loop.Audit(ctx)
	}
	return s, bank.Node.Stop(ctx)
})
