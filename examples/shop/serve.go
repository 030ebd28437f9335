package main

import (
	"context"
	"log/slog"
	"strings"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/console"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/sales"
	"github.com/troupe/troupe/examples/shop/warehouse"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/anystore"
)

type nodeFlags struct {
	Service  string            `required:"" enum:"sales,warehouse" help:"Which service this node is part of: ${enum}."`
	Store    string            `required:"" placeholder:"DIR|URL" help:"Directory of the store, or a postgres:// or mongodb:// URL."`
	Public   string            `placeholder:"HOST:PORT" help:"Port for end users."`
	Internal string            `placeholder:"HOST:PORT" help:"Port for other nodes and services."`
	Gossip   string            `placeholder:"HOST:PORT" help:"Port on which the service's nodes find each other."`
	Admin    string            `placeholder:"HOST:PORT" help:"Port for operators, with the console."`
	Join     []string          `placeholder:"HOST:PORT" help:"Gossip ports of the service's nodes."`
	Peer     map[string]string `placeholder:"CONTEXT=URL,..." help:"Internal ports of a context that this service calls."`
}

// service returns the declarations of the named service.
func service(name string) troupe.Config {
	if name == "warehouse" {
		return troupe.Config{Aggregates: []domain.Definition{warehouse.Stocks}}
	}
	return troupe.Config{
		Aggregates:  []domain.Definition{sales.Orders},
		Sagas:       []*saga.Saga{sales.Fulfil},
		Projections: []saga.AnyProjection{sales.Sold},
	}
}

// serve runs the node until ctx ends, and then drains it.
func (f *nodeFlags) serve(ctx context.Context) error {
	logs, err := anystore.Open(ctx, f.Store, anystore.Options{})
	if err != nil {
		return err
	}
	defer logs.Close()

	config := service(f.Service)
	config.Store, config.Public, config.Internal, config.Gossip, config.Seeds = logs, f.Public, f.Internal, f.Gossip, f.Join
	config.Admin = troupe.Admin{Address: f.Admin, Console: console.Handler()}
	config.Peers = map[string][]string{}
	for name, urls := range f.Peer {
		config.Peers[name] = strings.Split(urls, ",")
	}
	node, err := troupe.Start(ctx, config)
	if err != nil {
		return err
	}
	at := node.Addresses()
	slog.Info("ready", "service", f.Service, "public", at.Public, "internal", at.Internal, "gossip", at.Gossip, "admin", at.Admin)
	<-ctx.Done()
	if err := node.Stop(context.WithoutCancel(ctx)); err != nil {
		slog.Warn("the drain was cut short; nothing acknowledged is lost", "error", err)
	}
	return nil
}
