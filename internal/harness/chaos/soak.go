//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/fleet"
	"github.com/troupe/troupe/internal/harness/chaos/level"
	"github.com/troupe/troupe/internal/harness/chaos/load"
	"github.com/troupe/troupe/internal/harness/chaos/schedule"
)

const (
	// survivor is the node that is never ended, since a restart would hide its leaks.
	survivor = 0
	// In the calm after a round of faults, each node is read so often, a beat apart.
	readingsPerCalm, beat = 10, 400 * time.Millisecond
	// leastRounds gives each quarter of a soak one.
	leastRounds = 4
	// Accounts come and go so fast that the nodes' caches soon overflow.
	soakRequestsPerAccount = 40
)

type soakCommand struct {
	Seed   uint64        `help:"Repeats the schedule of an earlier run. Random if 0."`
	Nodes  int           `default:"3"     help:"How many nodes to run."`
	Length time.Duration `default:"20m"   help:"How long load and faults go on."`
	Pace   time.Duration `default:"1.2s"  help:"The mean time between faults. Their lengths scale with it."`
	Period time.Duration `default:"700ms" help:"The mean time between two requests of a client."`
}

func (c soakCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Length <= 0 || c.Pace <= 0 || c.Period <= 0 {
		return errors.New("the length, the pace and the period must be positive")
	}
	return perform(ctx, out, c.Seed, startPostgres, fleet.Config{Nodes: c.Nodes, Soak: true}, c.play)
}

func (c soakCommand) play(ctx context.Context, r *run) error {
	web := load.NewWeb(r.fleet, r.fleet.Public)
	r.startClients(ctx, load.Config{Cluster: web, Period: c.Period, RequestsPerAccount: soakRequestsPerAccount})
	readings := make([][]level.Reading, c.Nodes)
	for round := uint64(1); round <= leastRounds || time.Since(r.start) < c.Length; round++ {
		faults := schedule.Sparing(survivor, schedule.Draw(r.seed+round<<32, c.Nodes, c.Pace))
		if err := r.injectFaults(ctx, faults, func() bool { return r.faults == int(round)*schedule.Round }); err != nil {
			return err
		}
		if err := r.readInCalm(ctx, readings); err != nil {
			return err
		}
		if err := r.fleet.Profile(ctx, survivor, filepath.Join(r.dir, fmt.Sprint("round-", round))); err != nil {
			return err
		}
	}

	for node := range readings {
		floors := level.Measure(readings[node])
		for gauge, quarters := range floors {
			r.say("node %d by quarters: %6d %s", node, quarters, level.Gauge(gauge))
		}
		if err := floors.Judge(level.Measure(readings[survivor])); err != nil {
			r.violations = append(r.violations, fmt.Errorf("node %d is not level:\n%w", node, err))
		}
	}
	for manner, count := range web.Counts() {
		if r.say("%d %s", count, manner); count == 0 {
			r.violations = append(r.violations, fmt.Errorf("the load had no %s", manner))
		}
	}
	return r.finish(ctx)
}

// readInCalm adds to each node's readings once the cluster is whole. The load goes on.
// Only such readings compare: under faults, requests pile up and connections drop.
func (r *run) readInCalm(ctx context.Context, readings [][]level.Reading) error {
	if err := r.recovered(ctx); err != nil {
		return err
	}
	latest := make([]level.Reading, len(readings))
	for range readingsPerCalm {
		async.Sleep(ctx, beat)
		for node := range readings {
			var err error
			if latest[node], err = r.fleet.Read(ctx, node); err != nil {
				return fmt.Errorf("measure node %d: %w", node, err)
			}
			readings[node] = append(readings[node], latest[node])
		}
	}
	r.say("calm; KiB of heap, goroutines and open files: %v", latest)
	return nil
}
