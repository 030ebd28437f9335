// Package load is the clients of a chaos run, and the record of what they saw.
package load

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/internal/chaos/bank"
	"github.com/troupe/troupe/internal/chaos/check"
)

// The clients of a desk work on one account at a time. At a shared desk they race.
// A lone client gives a stale owner no write by which to notice that it is stale.
const (
	sharedDesks, clientsPerSharedDesk = 24, 5
	loneDesks                         = 72
	clients                           = sharedDesks*clientsPerSharedDesk + loneDesks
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
	// Rate is the most requests a second of all clients together.
	Rate    int
	Archive *Archive
	// Start is the time that attempts count from.
	Start time.Time
	// Watch is given every attempt, with its timeout, when it returns. Calls overlap.
	Watch func(attempt check.Attempt, timeout time.Duration)
}

// Load is a running set of clients.
type Load struct {
	config   Config
	stop     context.CancelFunc
	running  sync.WaitGroup // the clients and their attempts
	ops      atomic.Uint64
	commands atomic.Int64
	desks    [sharedDesks + loneDesks]desk
}

// Start starts the clients.
func Start(ctx context.Context, config Config) *Load {
	l := &Load{config: config}
	ctx, l.stop = context.WithCancel(ctx)
	for i := range l.desks {
		l.desks[i].number, l.desks[i].archive = i, config.Archive
	}
	for i := range clients {
		desk := i
		if i >= loneDesks {
			desk = loneDesks + i%sharedDesks
		}
		c := &client{
			Load: l, desk: &l.desks[desk], lone: i < loneDesks, shunned: make([]time.Time, config.Cluster.Size()),
			random: rand.New(rand.NewPCG(config.Seed, uint64(i+1))), //nolint:gosec // nothing is secret
		}
		l.running.Go(func() { c.run(ctx) })
	}
	return l
}

// Commands counts those whose outcome a client has learnt, each once. Reads are none.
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
