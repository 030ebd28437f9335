package wide

import (
	"cmp"
	"context"

	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/ours"
)

// durable is one of troupe's durable stores.
type durable struct {
	name    string
	storage load.Storage
	side    load.Side
}

var (
	pebble   = durable{"Pebble", load.Directory, ours.OnPebble}
	postgres = durable{"PostgreSQL", load.Database, ours.OnPostgres}
)

// sweep varies one thing. In each of its shapes, a zero field is that of the base case.
type sweep struct {
	name  string
	cases []variation
}

type variation struct {
	label string
	load.Shape
}

var (
	callerCounts = sweep{"callers", []variation{
		{"1", load.Shape{Callers: 1}}, {"16", load.Shape{Callers: 16}}, {"256", load.Shape{Callers: 256}}, {"4,096", load.Shape{Callers: 4096}},
	}}
	bodySizes = sweep{"bodies", []variation{
		{"100 B", load.Shape{}}, {"4 KiB", load.Shape{BodyBytes: 4 << 10}}, {"200 KiB", load.Shape{BodyBytes: 200 << 10}},
	}}
	keyChoices = sweep{"keys", []variation{{"uniform", load.Shape{}}, {"Zipf, with a skew of 1.1", load.Shape{Zipf: true}}}}
)

func onStore(s durable, sweep sweep) func(context.Context, Runner) error {
	return func(ctx context.Context, r Runner) error {
		title := sweep.name + " on " + s.name
		load.Heading(r.Out, title)
		for _, v := range sweep.cases {
			if err := r.line(ctx, title, s.side, v); err != nil {
				return err
			}
		}
		return nil
	}
}

func (r Runner) line(ctx context.Context, title string, side load.Side, v variation) error {
	trial := r.Trial
	trial.Profiles = r.profiles(title + " " + v.label)
	trial.Shape = v.Shape
	trial.Callers, trial.Accounts = cmp.Or(v.Callers, r.Trial.Callers), cmp.Or(v.Accounts, r.Trial.Accounts)
	result, err := side.Measure(ctx, r.Stores, trial)
	if err == nil {
		result.Print(r.Out, v.label)
	}
	return err
}

func interfaces(ctx context.Context, r Runner) error {
	load.Heading(r.Out, "interfaces, on Pebble")
	err := r.line(ctx, "interfaces", ours.OnPebble, variation{label: "the Go call"})
	for _, side := range []load.Side{
		ours.OverHTTP1, ours.OverHTTP2, ours.ByClient, ours.ByCaller, ours.ReadsInGo, ours.ReadsOverHTTP, ours.Waits, ours.Projected, ours.Timers,
	} {
		if err == nil {
			err = r.line(ctx, "interfaces", side, variation{label: side.Name})
		}
	}
	return err
}

func features(ctx context.Context, r Runner) error {
	load.Heading(r.Out, "features, on Pebble")
	err := r.line(ctx, "features", ours.OnPebble, variation{label: "none"})
	for _, side := range ours.Features {
		if err == nil {
			err = r.line(ctx, "features", side, variation{label: side.Name})
		}
	}
	return err
}

// stateSizes has a tenth of the usual aggregates on both lines, so that the large ones fit the default cache.
func stateSizes(ctx context.Context, r Runner) error {
	fewer := load.Shape{Accounts: max(1, r.Trial.Accounts/10)}
	load.Heading(r.Out, "states of "+load.Number(fewer.Accounts)+" aggregates, on Pebble")
	if err := r.line(ctx, "state", ours.OnPebble, variation{"one number", fewer}); err != nil {
		return err
	}
	return r.line(ctx, "state", ours.LargeStates, variation{"100 KiB", fewer})
}
