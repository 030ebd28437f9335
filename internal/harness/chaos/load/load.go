// Package load is the clients of a chaos run, and the record of what they saw.
package load

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/check"
)

// The clients of a desk work on one account at a time. A lone client gives a stale
// owner no write by which to notice that it is stale. At a shared desk a few race,
// and the crowd brings the volume, in few partitions so that the others stay quiet.
const (
	loneDesks                         = 72
	sharedDesks, clientsPerSharedDesk = 16, 4
	crowdedDesks                      = 8
)

// Cluster is the nodes that clients talk to.
type Cluster interface {
	Size() int
	Up(node int) bool
	Ask(node int, account string, request bank.Request, timeout time.Duration) bank.Answer
}

// Config is what a [Load] is started from.
type Config struct {
	Cluster Cluster
	Seed    uint64
	// Crowd is the number of clients at the crowded desks.
	Crowd int
	// Period is the mean time between a client's requests, if answers come sooner.
	Period time.Duration
	// RequestsPerAccount is how many an account gets before a new one replaces it.
	RequestsPerAccount int
	Archive            *Archive
	// Start is the time that attempts count from.
	Start time.Time
	// Watch, if set, is given every attempt, with its timeout, when it returns. Calls overlap.
	Watch func(attempt check.Attempt, timeout time.Duration)
}

// Load is a running set of clients.
type Load struct {
	config   Config
	stop     context.CancelFunc
	running  sync.WaitGroup // the clients and their attempts
	ops      atomic.Uint64
	commands atomic.Int64
	latency  atomic.Int64 // a moving average of the settled attempts
	desks    [loneDesks + sharedDesks + crowdedDesks]desk
}

// Start starts the clients.
func Start(ctx context.Context, config Config) *Load {
	l := &Load{config: config}
	ctx, l.stop = context.WithCancel(ctx)
	var clients uint64
	for i := range l.desks {
		l.desks[i].number, l.desks[i].config = i, &l.config
		seats := config.Crowd / crowdedDesks
		if i < loneDesks {
			seats = 1
		} else if i < loneDesks+sharedDesks {
			seats = clientsPerSharedDesk
		}
		for range seats {
			clients++
			c := &client{
				Load: l, desk: &l.desks[i], lone: seats == 1, shunned: make([]time.Time, config.Cluster.Size()),
				random: rand.New(rand.NewPCG(config.Seed, clients)), //nolint:gosec // nothing is secret
				pauses: backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: longestPause, Multiplier: 2},
			}
			l.running.Go(func() { c.run(ctx) })
		}
	}
	return l
}

func (l *Load) count(a check.Attempt) {
	if a.Answer.Class() != bank.Settled {
		return
	}
	l.latency.Add((int64(a.Return-a.Call) - l.latency.Load()) / 256)
	if !a.Request.Read && !a.Answer.Duplicate {
		l.commands.Add(1)
	}
}

// patience is how long a client waits for an attempt. The attempt then runs on,
// and its late answer is recorded: that is what a woken node gives. Patience
// grows on a slow machine, which repeats would otherwise swamp.
func (l *Load) patience() time.Duration {
	return min(max(4*time.Duration(l.latency.Load()), 200*time.Millisecond), 3*time.Second)
}

// Commands counts those that were answered with a decision. Reads and duplicates are none.
func (l *Load) Commands() int64 { return l.commands.Load() }

// Stop ends the clients. The channel is closed when every attempt has returned and is in the archive.
func (l *Load) Stop() <-chan struct{} {
	l.stop()
	done := make(chan struct{})
	go func() {
		defer close(done)
		l.running.Wait()
		for i := range l.desks {
			l.desks[i].retire()
		}
	}()
	return done
}
