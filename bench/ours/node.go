package ours

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store/anystore"
)

// Commands are Go calls to one node.
var (
	OnPebble   = load.NewSide("troupe on Pebble", load.Directory, openPlain)
	OnPostgres = load.NewSide("troupe on PostgreSQL", load.Database, openPlain)
	OnMongo    = load.NewSide("troupe on MongoDB", load.Mongo, openPlain)
)

func openPlain(ctx context.Context, site load.Site) (load.System, error) {
	return Start(ctx, site, troupe.Config{})
}

var warnings = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))

// Bank is one node. It is a [load.System].
type Bank struct {
	Node   *troupe.Node
	site   load.Site
	config troupe.Config
	// balance is what Total adds up for each key.
	balance func(ctx context.Context, node *troupe.Node, key string) (int64, error)
}

// Start starts a node. Unless the config has its own, its aggregate is the account and its store is at the site.
func Start(ctx context.Context, site load.Site, config troupe.Config) (b *Bank, err error) {
	config.Logger = warnings
	if config.Aggregates == nil {
		config.Aggregates = []domain.Definition{accounts}
	}
	switch {
	case config.Store != nil:
	case strings.Contains(site.Location, "://"):
		if config.Store, err = anystore.Open(ctx, site.Location, anystore.Options{}); err != nil {
			return nil, err
		}
	default:
		config.Dir = site.Location
	}
	b = &Bank{site: site, config: config, balance: Balance}
	b.Node, err = troupe.Start(ctx, config)
	return b, err
}

// Send implements [load.System].
func (b *Bank) Send(ctx context.Context, command load.Command) error {
	return b.send(ctx, payment(command))
}

func (b *Bank) send(ctx context.Context, request domain.Request) error {
	_, err := b.Node.Send(ctx, request)
	return err
}

// Total stops the node and asks a new one, so that the states come from the store.
// That one has no sagas, which could finish late what was acknowledged too early.
func (b *Bank) Total(ctx context.Context) (int64, error) {
	if err := b.Node.Stop(ctx); err != nil {
		return 0, err
	}
	bare := troupe.Config{Aggregates: b.config.Aggregates, Dir: b.config.Dir, Store: b.config.Store, Logger: warnings}
	for _, s := range b.config.Sagas {
		bare.Changes = append(bare.Changes, deploy.Retire(deploy.Saga, s.Spec().NameAt(0)))
	}
	for _, p := range b.config.Projections {
		bare.Changes = append(bare.Changes, deploy.Retire(deploy.Projection, p.Spec().NameAt(0)))
	}
	node, err := troupe.Start(ctx, bare)
	if err != nil {
		return 0, err
	}
	sum, err := load.Sum(b.site.Accounts, func(key string) (int64, error) { return b.balance(ctx, node, key) })
	return sum, errors.Join(err, node.Stop(ctx))
}

// way sends a command, and returns once it is acknowledged.
type way func(context.Context, load.Command) error

// reached is a bank whose commands take another way than a plain call.
type reached struct {
	*Bank
	way way
}

func (r reached) Send(ctx context.Context, command load.Command) error { return r.way(ctx, command) }

// SendFor is like Send, for another tenant, whose accounts are not part of the total.
func (b *Bank) SendFor(ctx context.Context, tenant string, command load.Command) error {
	return b.send(ctx, payment(command).ForTenant(tenant))
}
