//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/troupe/troupe/internal/harness/chaos/fleet"
	"github.com/troupe/troupe/internal/harness/chaos/load"
	"github.com/troupe/troupe/internal/harness/chaos/schedule"
)

const (
	period = 40 * time.Millisecond
	// requestsPerAccount is enough for several snapshots, and keeps a history short.
	requestsPerAccount = 1000
)

type runCommand struct {
	Seed      uint64        `help:"Repeats the schedule of an earlier run. Random if 0."`
	Store     string        `default:"postgres" enum:"postgres,mongo" help:"One PostgreSQL server, or two replicated MongoDB shards: ${enum}."`
	Nodes     int           `default:"3"       help:"How many nodes to run."`
	Faults    int           `default:"200"     help:"The least number of faults."`
	Commands  int64         `default:"1000000" help:"The least number of commands. Faults go on until it is reached."`
	Pace      time.Duration `default:"1.2s"    help:"The mean time between faults. Their lengths scale with it."`
	Crowd     int           `default:"1000"    help:"How many clients crowd on the hottest accounts."`
	Outage    time.Duration `default:"15s"     help:"How long the database is down after the last fault."`
	Failovers int           `default:"6" help:"How often it then fails over to a standby that lacks its last commits. Only PostgreSQL has one."`
}

func (c runCommand) Run(ctx context.Context, out io.Writer) error {
	if c.Pace <= 0 || c.Outage <= 0 {
		return errors.New("the pace and the outage must be positive")
	}
	start, deck := startPostgres, schedule.Plain
	if c.Store == "mongo" {
		start, deck, c.Failovers = startSharded, schedule.Sharded, 0
	}
	return perform(ctx, out, c.Seed, start, fleet.Config{Nodes: c.Nodes}, func(ctx context.Context, r *run) error { return c.play(ctx, r, deck) })
}

func (c runCommand) play(ctx context.Context, r *run, deck schedule.Deck) error {
	var o outage
	r.startClients(ctx, load.Config{Cluster: r.fleet, Crowd: c.Crowd, Period: period, RequestsPerAccount: requestsPerAccount, Watch: o.watch})
	r.follow(ctx)
	enough := func() bool { return r.faults >= c.Faults && r.clients.Commands() >= c.Commands }
	if err := r.injectFaults(ctx, deck.Draw(r.seed, c.Nodes, c.Pace), enough); err != nil {
		return err
	}
	if err := r.recovered(ctx); err != nil {
		return err
	}
	r.say("the cluster is whole again; the database goes down for %s", c.Outage)
	heaps, err := o.suffer(ctx, r, c.Outage)
	if err != nil {
		return err
	}
	for i := range c.Failovers {
		lag := lags[i%len(lags)]
		r.say("%8d commands  failover %d, to a standby that falls %d commands behind", r.clients.Commands(), i+1, lag)
		if err := r.failOver(ctx, lag); err != nil {
			return fmt.Errorf("failover %d: %w", i+1, err)
		}
	}
	if err := r.finish(ctx); err != nil {
		return err
	}
	r.say("in the outage: answers %v, at most %s past a deadline; heaps from %v to %v KiB", o.answers, o.latest.Round(time.Millisecond), heaps[0], heaps[1])
	r.violations = append(r.violations, o.judge(heaps[0], heaps[1])...)
	return nil
}
