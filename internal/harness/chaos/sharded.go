//go:build linux

package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/schedule"
	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/store"
)

const shardedName = "bank"

// shardedDatabase is two MongoDB shards of three members each. The faults of one shard take
// turns, so that it keeps a majority, and so do those of the router and the moves of chunks.
type shardedDatabase struct {
	*mongotest.Cluster
	shardTurns           [2]sync.Mutex
	routerTurn, moveTurn sync.Mutex
	moves                int
}

func startSharded(ctx context.Context) (database, error) {
	cluster, err := mongotest.Start(ctx, mongotest.Layout{Shards: 2, Members: 3, ElectionTimeout: 3 * time.Second})
	return &shardedDatabase{Cluster: cluster}, err
}

func (d *shardedDatabase) URL() string { return d.Cluster.URL(shardedName) }

// Crash kills every member of every shard. The router stays, and has nobody to ask.
func (d *shardedDatabase) Crash() error {
	for _, shard := range d.Sets {
		for _, member := range shard.Members {
			member.Kill()
		}
	}
	return nil
}

func (d *shardedDatabase) Resume(ctx context.Context) error {
	var starts errgroup.Group
	for _, shard := range d.Sets {
		for _, member := range shard.Members {
			starts.Go(func() error { return member.Resume(ctx) })
		}
	}
	return starts.Wait()
}

// hit returns when the fault is over.
func (d *shardedDatabase) hit(ctx context.Context, f schedule.Fault) error {
	switch f.Kind {
	case schedule.MoveChunk:
		return d.move(ctx)
	case schedule.KillRouter:
		d.routerTurn.Lock()
		defer d.routerTurn.Unlock()
		return killFor(ctx, d.Router, f.For)
	default:
		d.shardTurns[f.Shard()].Lock()
		defer d.shardTurns[f.Shard()].Unlock()
		return hitPrimary(ctx, d.Sets[f.Shard()], f)
	}
}

func hitPrimary(ctx context.Context, shard *mongotest.ReplicaSet, f schedule.Fault) error {
	if f.Kind == schedule.StepDown {
		return shard.StepDown(ctx)
	}
	primary, err := shard.Primary(ctx)
	if err != nil {
		return err
	}
	if f.Kind == schedule.KillPrimary {
		return killFor(ctx, primary, f.For)
	}
	err = primary.Freeze()
	async.Sleep(ctx, f.For)
	return errors.Join(err, primary.Thaw())
}

func killFor(ctx context.Context, p *mongotest.Process, length time.Duration) error {
	p.Kill()
	async.Sleep(ctx, length)
	return p.Resume(ctx)
}

// move takes a partition from each shard in turn to the other, and insists if another fault breaks that off.
func (d *shardedDatabase) move(ctx context.Context) error {
	d.moveTurn.Lock()
	defer d.moveTurn.Unlock()
	const half = store.DefaultPartitions / 2
	from, round := d.moves%2, d.moves/store.DefaultPartitions
	partition, to := from*half+d.moves/2%half, d.Sets[(from+round+1)%2]
	d.moves++
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := d.Move(ctx, shardedName, partition, to)
	for err != nil && async.Sleep(ctx, 500*time.Millisecond) {
		err = d.Move(ctx, shardedName, partition, to)
	}
	return err
}
