package ours

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/store/memory"
)

// Cluster is three nodes on one memory store, which gossip and forward over
// loopback. All commands enter at the first.
var Cluster = load.NewSide("troupe, 3 nodes", load.Directory, openCluster)

type cluster struct {
	*Bank
	others []*Bank
}

func openCluster(ctx context.Context, site load.Site) (load.System, error) {
	config, banks := troupe.Config{Store: memory.New(), Gossip: ":0"}, make([]*Bank, 3)
	for i := range banks {
		var err error
		if banks[i], err = Start(ctx, site, config); err != nil {
			return nil, err
		}
		config.Seeds = append(config.Seeds, banks[i].Node.Addresses().Gossip)
	}
	joining, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for slices.ContainsFunc(banks, func(b *Bank) bool { return len(b.Node.Members()) < len(banks) }) {
		if !async.Sleep(joining, 10*time.Millisecond) {
			return nil, errors.New("the nodes did not find each other")
		}
	}
	return cluster{banks[0], banks[1:]}, nil
}

func (c cluster) Total(ctx context.Context) (int64, error) {
	if len(c.Node.Members()) <= len(c.others) {
		return 0, errors.New("the cluster lost a node during the run")
	}
	for _, other := range c.others {
		if err := other.Node.Stop(ctx); err != nil {
			return 0, err
		}
	}
	return c.Bank.Total(ctx)
}
