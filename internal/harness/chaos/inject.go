//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/proxy"
	"github.com/troupe/troupe/internal/harness/chaos/schedule"
)

// strikePatience is how long a fault that loses answers waits for one to lose.
const strikePatience = time.Minute

// injector makes faults happen. They overlap freely, except that those of one
// process take turns.
type injector struct {
	*stage
	network    *proxy.Network
	nodeTurns  []sync.Mutex
	serverTurn sync.Mutex
}

// inject returns when the fault is over, and what it took down is up again.
func (in *injector) inject(ctx context.Context, f schedule.Fault) error {
	victim, server := []int{f.Node}, []int{proxy.Server}
	split := proxy.Effect{Reset: f.Reset, Silent: !f.Reset}
	oneWay := func(planes proxy.Plane, others []int, effect proxy.Effect) []proxy.Rule {
		if f.Inbound {
			return []proxy.Rule{{Planes: planes, From: others, To: victim, Effect: effect}}
		}
		return []proxy.Rule{{Planes: planes, From: victim, To: others, Effect: effect}}
	}
	twoWay := func(planes proxy.Plane, others []int, effect proxy.Effect) []proxy.Rule {
		return []proxy.Rule{{Planes: planes, From: victim, To: others, Effect: effect}, {Planes: planes, From: others, To: victim, Effect: effect}}
	}

	var rules []proxy.Rule
	switch f.Kind {
	case schedule.Kill, schedule.Freeze, schedule.Restart:
		return in.hitNode(ctx, f)
	case schedule.RestartDatabase, schedule.CrashDatabase:
		return in.hitServer(ctx, f)
	case schedule.KillRouter, schedule.KillPrimary, schedule.FreezePrimary, schedule.StepDown, schedule.MoveChunk:
		return in.server.(*shardedDatabase).hit(ctx, f)
	case schedule.LoseTransaction:
		return in.loseAnswers(ctx, f, "commitTransaction")
	case schedule.LoseCommit:
		return in.loseAnswers(ctx, f, bank.Changed)
	case schedule.LoseProgress:
		return in.loseAnswers(ctx, f, bank.StoredRow)
	case schedule.ChannelOneWay:
		rules = oneWay(proxy.Channel, f.Peers, split)
	case schedule.ChannelTwoWay:
		rules = twoWay(proxy.Channel, f.Peers, split)
	case schedule.ChannelDown:
		all := slices.Concat(victim, f.Peers)
		rules = []proxy.Rule{{Planes: proxy.Channel, From: all, To: all, Effect: proxy.Effect{Reset: true}}}
	case schedule.GossipOneWay:
		rules = oneWay(proxy.Gossip, f.Peers, split)
	case schedule.GossipTwoWay:
		rules = twoWay(proxy.Gossip, f.Peers, split)
	case schedule.Isolate:
		rules = twoWay(proxy.Channel|proxy.Gossip, f.Peers, split)
	case schedule.SlowPeers:
		rules = twoWay(proxy.Channel|proxy.Gossip, f.Peers, proxy.Effect{Delay: f.Delay})
	case schedule.SlowDatabase:
		rules = twoWay(proxy.Database, server, proxy.Effect{Delay: f.Delay})
	case schedule.CutDatabase:
		if rules = oneWay(proxy.Database, server, split); f.Reset { // the server dials nothing
			rules = twoWay(proxy.Database, server, split)
		}
	}
	for _, rule := range rules {
		defer in.network.Impose(rule)()
	}
	async.Sleep(ctx, f.For)
	return nil
}

func (in *injector) hitNode(ctx context.Context, f schedule.Fault) error {
	in.nodeTurns[f.Node].Lock()
	defer in.nodeTurns[f.Node].Unlock()
	switch f.Kind {
	case schedule.Freeze:
		defer in.fleet.Freeze(f.Node)()
		async.Sleep(ctx, f.For)
		return nil
	case schedule.Kill:
		in.fleet.Kill(f.Node)
	default:
		in.fleet.Stop(f.Node)
	}
	if !async.Sleep(ctx, f.For) {
		return ctx.Err()
	}
	return in.fleet.Start(ctx, f.Node)
}

func (in *injector) hitServer(ctx context.Context, f schedule.Fault) error {
	in.serverTurn.Lock()
	defer in.serverTurn.Unlock()
	if f.Kind == schedule.RestartDatabase {
		return in.postgres().Restart(ctx)
	}
	if err := in.server.Crash(); err != nil {
		return err
	}
	async.Sleep(ctx, f.For)
	return in.server.Resume(ctx)
}

// loseAnswers loses those to a node's writes that hold the marker. If there were
// none in its time, it goes on for all nodes until there has been one.
func (in *injector) loseAnswers(ctx context.Context, f schedule.Fault, marker string) error {
	_, isSharded := in.server.(*shardedDatabase)
	loss := &proxy.Loss{Marker: marker, AtOnce: isSharded}
	rule := proxy.Rule{Planes: proxy.Database, From: []int{f.Node}, To: []int{proxy.Server}, Effect: proxy.Effect{Losses: []*proxy.Loss{loss}}}
	defer in.network.Impose(rule)()
	async.Sleep(ctx, f.For)
	rule.From = f.Peers
	defer in.network.Impose(rule)()
	ctx, cancel := context.WithTimeout(ctx, strikePatience)
	defer cancel()
	for !loss.Struck.Load() {
		if !async.Sleep(ctx, 10*time.Millisecond) {
			return fmt.Errorf("no write of %q came by: %w", marker, ctx.Err())
		}
	}
	return nil
}
