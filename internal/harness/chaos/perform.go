//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/check"
	"github.com/troupe/troupe/internal/harness/chaos/fleet"
	"github.com/troupe/troupe/internal/harness/chaos/load"
	"github.com/troupe/troupe/internal/harness/chaos/proxy"
	"github.com/troupe/troupe/internal/harness/chaos/schedule"
)

// patience is how long a cluster with no fault gets for anything that it must do in the end.
const patience = 2 * time.Minute

// run is clients at work on a cluster under faults, from the first command to the verdict.
type run struct {
	*injector
	seed       uint64
	out        io.Writer
	start      time.Time
	archive    *load.Archive
	clients    *load.Load
	follower   *load.Follower // nil in a soak
	faults     int
	failovers  []check.Failover
	violations []error
}

// perform sets up a cluster behind proxies, and audits it after a play, which
// starts the clients, injects faults and ends with [run.finish].
func perform(ctx context.Context, out io.Writer, seed uint64, start startDatabase, nodes fleet.Config, play func(context.Context, *run) error) error {
	seed = cmp.Or(seed, rand.Uint64N(1e9)+1) //nolint:gosec // nothing is secret
	fmt.Fprintf(out, "seed %d\n", seed)
	nodes.Network = proxy.New(fleet.Host())
	defer nodes.Network.Close()
	if err := onStage(ctx, start, nodes, func(s *stage) error {
		file, err := os.Create(filepath.Join(s.dir, "histories.gob"))
		if err != nil {
			return err
		}
		defer file.Close()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		r := &run{
			injector: &injector{stage: s, network: nodes.Network, nodeTurns: make([]sync.Mutex, nodes.Nodes)},
			seed:     seed, out: out, start: time.Now(), archive: load.NewArchive(file),
		}
		if err = play(ctx, r); err == nil {
			err = r.audit(ctx)
		}
		return errors.Join(summarize(r.violations), err)
	}); err != nil {
		return fmt.Errorf("seed %d: %w", seed, err)
	}
	fmt.Fprintln(out, "no violation")
	return nil
}

func (r *run) say(format string, args ...any) {
	fmt.Fprintf(r.out, "%6.1f s  %s\n", time.Since(r.start).Seconds(), fmt.Sprintf(format, args...))
}

func (r *run) startClients(ctx context.Context, config load.Config) {
	config.Seed, config.Archive, config.Start = r.seed, r.archive, r.start
	r.clients = load.Start(ctx, config)
}

// injectFaults follows a schedule until enough says so, and returns when the last fault is over.
func (r *run) injectFaults(ctx context.Context, faults iter.Seq[schedule.Fault], enough func() bool) error {
	inForce, ctx := errgroup.WithContext(ctx)
	var commands int64
	began := time.Now()
	progressed := began
	for fault := range faults {
		if now := r.clients.Commands(); now > commands {
			commands, progressed = now, time.Now()
		}
		if time.Since(progressed) > patience {
			inForce.Go(func() error { return fmt.Errorf("no command was decided for %s", patience) })
			break
		}
		if enough() || !async.Sleep(ctx, fault.At-time.Since(began)) {
			break
		}
		r.faults++
		r.say("%8d commands  fault %3d  %s", r.clients.Commands(), r.faults, fault)
		inForce.Go(func() error { return r.inject(ctx, fault) })
	}
	return inForce.Wait()
}

// finish lets the cluster recover, and then waits for the clients' last attempts.
func (r *run) finish(ctx context.Context) error {
	if err := r.recovered(ctx); err != nil {
		return err
	}
	select {
	case <-r.clients.Stop():
		return nil
	case <-time.After(patience):
		return fmt.Errorf("some attempts have had no answer for %s", patience)
	}
}

// recovered waits until all nodes see each other, and each decides a request.
func (r *run) recovered(ctx context.Context) error {
	if err := r.fleet.AwaitMembers(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for node := range r.fleet.Size() {
		for r.fleet.Ask(node, "nobody", bank.Request{Read: true}, time.Second).Class() != bank.Settled {
			if !async.Sleep(ctx, 20*time.Millisecond) {
				return fmt.Errorf("node %d does not recover: %w", node, ctx.Err())
			}
		}
	}
	return nil
}
