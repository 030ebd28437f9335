package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/store/pebble"
)

// fleet is the demo's nodes of one service. They share one store, gossip and
// forward over loopback, and have one client.
type fleet struct {
	name   string
	store  *pebble.Store
	nodes  []*troupe.Node
	client *client.Client
}

func startFleet(ctx context.Context, name, dir string, peers map[string][]string) (_ *fleet, err error) {
	f := &fleet{name: name}
	config := service(name)
	config.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	if f.store, err = pebble.Open(filepath.Join(dir, name), pebble.Options{Logger: config.Logger}); err != nil {
		return nil, err
	}
	config.Store, config.Peers, config.Public, config.Gossip = f.store, peers, ":0", ":0"
	var urls []string
	for range demoNodes {
		node, err := troupe.Start(ctx, config)
		if err != nil {
			return nil, errors.Join(err, f.stop(ctx))
		}
		f.nodes = append(f.nodes, node)
		config.Seeds = append(config.Seeds, node.Addresses().Gossip)
		urls = append(urls, "http://"+node.Addresses().Public)
	}
	if f.client, err = client.New(client.Config{URLs: urls}); err != nil {
		return nil, errors.Join(err, f.stop(ctx))
	}
	return f, nil
}

func (f *fleet) internalURLs() (urls []string) {
	for _, node := range f.nodes {
		urls = append(urls, "http://"+node.Addresses().Internal)
	}
	return urls
}

func (f *fleet) stop(ctx context.Context) error {
	if f.client != nil {
		f.client.Close()
	}
	var nodes errgroup.Group
	for _, node := range f.nodes {
		nodes.Go(func() error { return node.Stop(context.WithoutCancel(ctx)) })
	}
	return errors.Join(nodes.Wait(), f.store.Close())
}
