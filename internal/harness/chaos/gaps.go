//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/fleet"
	"github.com/troupe/troupe/internal/harness/chaos/load"
)

// calm is how long a cluster is left alone after a step, which is measured with it.
const calm = 500 * time.Millisecond

type gapsCommand struct {
	Nodes  int           `default:"3"    help:"How many nodes to run."`
	Times  int           `default:"3"    help:"How often to repeat each measurement."`
	Period time.Duration `default:"20ms" help:"The time between two commands to one partition."`
}

// scenario is something that happens to a cluster while its gaps are measured.
type scenario struct {
	name, goal string
	// play returns how to repair what is still broken when the measurement ends, or nil.
	play func(g *gaps, ctx context.Context, victim int) (repair func() error, err error)
}

var scenarios = []scenario{
	{"no fault", "", (*gaps).rest},
	{"kill -9", "250ms", (*gaps).kill},
	{"rolling restart", "250ms", (*gaps).roll},
	{"freeze", "3s", (*gaps).freeze},
}

type gaps struct {
	fleet  *fleet.Fleet
	steady *load.Steady
}

func (c gapsCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Times <= 0 || c.Period <= 0 {
		return errors.New("the times and the period must be positive")
	}
	return onStage(ctx, startPostgres, fleet.Config{Nodes: c.Nodes}, func(s *stage) error {
		g := &gaps{s.fleet, load.StartSteady(s.fleet, c.Period)}
		defer g.steady.Stop()
		if _, err := g.steady.Lap(ctx); err != nil { // every account is loaded
			return err
		}
		table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
		fmt.Fprintln(table, "longest gap\tmedian\tworst\tgoal\tcommands\tfailed")
		for _, scenario := range scenarios {
			var longest []time.Duration
			var commands, failed int
			for i := range c.Times {
				lap, err := g.measure(ctx, scenario, i%c.Nodes)
				if err != nil {
					return fmt.Errorf("%s: %w", scenario.name, err)
				}
				longest, commands, failed = append(longest, lap.Gap.Round(time.Millisecond)), commands+lap.Commands, failed+lap.Failed
				fmt.Fprintf(out, "%s: %s\n", scenario.name, longest[i])
			}
			slices.Sort(longest)
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\n", scenario.name, longest[c.Times/2], longest[c.Times-1], scenario.goal, commands, failed)
		}
		fmt.Fprintln(out)
		return table.Flush()
	})
}

func (g *gaps) measure(ctx context.Context, s scenario, victim int) (lap load.Lap, err error) {
	if err := g.whole(ctx); err != nil {
		return lap, err
	}
	if _, err := g.steady.Lap(ctx); err != nil {
		return lap, err
	}
	repair, err := s.play(g, ctx, victim)
	if err != nil {
		return lap, err
	}
	if lap, err = g.steady.Lap(ctx); repair != nil {
		err = errors.Join(err, repair())
	}
	return lap, err
}

// whole waits until all nodes but those excepted see just each other, and then for calm.
func (g *gaps) whole(ctx context.Context, except ...int) error {
	err := g.fleet.AwaitMembers(ctx, except...)
	async.Sleep(ctx, calm)
	return err
}

func (*gaps) rest(ctx context.Context, _ int) (func() error, error) {
	async.Sleep(ctx, 3*calm)
	return nil, ctx.Err()
}

// kill lasts until gossip has dropped the victim, as does freeze.
func (g *gaps) kill(ctx context.Context, victim int) (func() error, error) {
	g.fleet.Kill(victim)
	return func() error { return g.fleet.Start(ctx, victim) }, g.whole(ctx, victim)
}

func (g *gaps) freeze(ctx context.Context, victim int) (func() error, error) {
	welcome := g.steady.Avoid(victim)
	thaw := g.fleet.Freeze(victim)
	return func() error { thaw(); welcome(); return nil }, g.whole(ctx, victim)
}

func (g *gaps) roll(ctx context.Context, _ int) (func() error, error) {
	for node := range g.fleet.Size() {
		g.fleet.Stop(node)
		if err := g.fleet.Start(ctx, node); err != nil {
			return nil, err
		}
		if err := g.whole(ctx); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
