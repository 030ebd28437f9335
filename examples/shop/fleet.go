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

// withFleets runs both services on stores that last until use has returned. Each
// service's config goes through adjust first.
func withFleets(ctx context.Context, adjust func(*troupe.Config), use func(shops, warehouses *fleet) error) (err error) {
	dir, err := os.MkdirTemp("", "troupe-shop-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	config := service("warehouse")
	adjust(&config)
	warehouses, err := startFleet(ctx, "warehouse", dir, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, warehouses.stop(ctx)) }()

	config = service("sales")
	config.Peers = map[string][]string{"warehouse": warehouses.internalURLs()}
	adjust(&config)
	shops, err := startFleet(ctx, "sales", dir, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shops.stop(ctx)) }()
	return use(shops, warehouses)
}

func startFleet(ctx context.Context, name, dir string, config troupe.Config) (_ *fleet, err error) {
	f := &fleet{name: name}
	config.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	if f.store, err = pebble.Open(filepath.Join(dir, name), pebble.Options{Logger: config.Logger}); err != nil {
		return nil, err
	}
	config.Store, config.Public, config.Gossip = f.store, ":0", ":0"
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
