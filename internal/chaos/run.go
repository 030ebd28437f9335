//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/chaos/bank"
	"github.com/troupe/troupe/internal/chaos/fleet"
	"github.com/troupe/troupe/internal/chaos/load"
	"github.com/troupe/troupe/internal/chaos/proxy"
	"github.com/troupe/troupe/internal/chaos/schedule"
)

// patience is how long a cluster with no fault gets for anything that it must do in the end.
const patience = 2 * time.Minute

type runCommand struct {
	Seed     uint64        `help:"Repeats the schedule of an earlier run. Random if 0."`
	Nodes    int           `default:"3"       help:"How many nodes to run."`
	Faults   int           `default:"200"     help:"The least number of faults."`
	Commands int64         `default:"1000000" help:"The least number of commands. Faults go on until it is reached."`
	Pace     time.Duration `default:"1.2s"    help:"The mean time between faults. Their lengths scale with it."`
	Crowd    int           `default:"1000"    help:"How many clients crowd on the hottest accounts."`
	Outage   time.Duration `default:"15s"     help:"How long the database is down after the last fault."`
}

// run is one run of faults, from the first command to the verdict.
type run struct {
	runCommand
	*stage
	out        io.Writer
	start      time.Time
	clients    *load.Load
	outage     outage
	faults     int
	violations []error
}

func (c runCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Pace <= 0 || c.Outage <= 0 {
		return errors.New("the pace and the outage must be positive")
	}
	c.Seed = cmp.Or(c.Seed, rand.Uint64N(1e9)+1) //nolint:gosec // nothing is secret
	fmt.Fprintf(out, "seed %d\n", c.Seed)
	network := proxy.New(fleet.Host())
	defer network.Close()
	if err := onStage(ctx, c.Nodes, network, func(s *stage) error {
		r := &run{runCommand: c, stage: s, out: out, start: time.Now()}
		err := r.play(ctx, network)
		return errors.Join(summarize(r.violations), err)
	}); err != nil {
		return fmt.Errorf("seed %d: %w", c.Seed, err)
	}
	fmt.Fprintln(out, "no violation")
	return nil
}

func (r *run) say(format string, args ...any) {
	fmt.Fprintf(r.out, "%6.1f s  %s\n", time.Since(r.start).Seconds(), fmt.Sprintf(format, args...))
}

func (r *run) play(ctx context.Context, network *proxy.Network) error {
	file, err := os.Create(filepath.Join(r.dir, "histories.gob"))
	if err != nil {
		return err
	}
	defer file.Close()
	archive := load.NewArchive(file)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r.clients = load.Start(ctx, load.Config{Cluster: r.fleet, Seed: r.Seed, Crowd: r.Crowd, Archive: archive, Start: r.start, Watch: r.outage.watch})

	if err := r.injectFaults(ctx, &injector{stage: r.stage, network: network, nodeTurns: make([]sync.Mutex, r.Nodes)}); err != nil {
		return err
	}
	if err := r.recovered(ctx); err != nil {
		return err
	}
	r.say("the cluster is whole again; the database goes down for %s", r.Outage)
	heaps, err := r.sufferOutage(ctx)
	if err != nil {
		return err
	}
	if err := r.recovered(ctx); err != nil {
		return err
	}
	select {
	case <-r.clients.Stop():
	case <-time.After(patience):
		return fmt.Errorf("some attempts have had no answer for %s", patience)
	}
	r.say("in the outage: answers %v, at most %s past a deadline; heaps from %v to %v bytes",
		r.outage.answers, r.outage.latest.Round(time.Millisecond), heaps[0], heaps[1])
	r.violations = r.outage.judge(heaps[0], heaps[1])
	return r.audit(ctx, archive)
}

// injectFaults follows the schedule until there have been enough faults and commands.
func (r *run) injectFaults(ctx context.Context, in *injector) error {
	faults, ctx := errgroup.WithContext(ctx)
	var commands int64
	progressed := time.Now()
	for fault := range schedule.Draw(r.Seed, r.Nodes, r.Pace) {
		if now := r.clients.Commands(); now > commands {
			commands, progressed = now, time.Now()
		}
		if time.Since(progressed) > patience {
			faults.Go(func() error { return fmt.Errorf("no command was decided for %s", patience) })
			break
		}
		if r.faults >= r.Faults && commands >= r.Commands || !actor.Sleep(ctx, fault.At-time.Since(r.start)) {
			break
		}
		r.faults++
		r.say("%8d commands  fault %3d  %s", r.clients.Commands(), r.faults, fault)
		faults.Go(func() error { return in.inject(ctx, fault) })
	}
	return faults.Wait()
}

// recovered waits until all nodes see each other, and each decides a request.
func (r *run) recovered(ctx context.Context) error {
	if err := r.fleet.AwaitMembers(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for node := range r.Nodes {
		for r.fleet.Ask(node, "nobody", bank.Request{Read: true}, time.Second).Class() != bank.Settled {
			if !actor.Sleep(ctx, 20*time.Millisecond) {
				return fmt.Errorf("node %d does not recover: %w", node, ctx.Err())
			}
		}
	}
	return nil
}
