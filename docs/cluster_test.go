package docs_test

import (
	"context"
	"os"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/store/postgres"
)

// It is only compiled, since it listens beyond loopback.
var _ = func(ctx context.Context, aggregates []domain.Definition, authenticate auth.Authenticate) error {
	logs, err := postgres.Open(ctx, os.Getenv("DATABASE_URL"), postgres.Options{})
	if err != nil {
		return err
	}
	defer logs.Close()
	node, err := troupe.Start(ctx, troupe.Config{
		Aggregates: aggregates, Store: logs,
		Public: "0.0.0.0:8080", Authenticate: authenticate,
		Internal: "0.0.0.0:7100", Gossip: "0.0.0.0:7200", AdvertiseGossip: os.Getenv("NODE_IP") + ":7200",
		Seeds:          []string{"bank-nodes:7200"},
		TrustedNetwork: true,
	})
	if err != nil {
		return err
	}
	<-ctx.Done()
	return node.Stop(context.WithoutCancel(ctx))
}
