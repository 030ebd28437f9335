package postgres_test

import (
	"context"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/store/postgres"
)

func Example() {
	ctx := context.Background()
	logs, err := postgres.Open(ctx, "postgres://shop@localhost/shop", postgres.Options{Schema: "sales"})
	if err != nil {
		log.Panic(err)
	}
	defer logs.Close()

	node, err := troupe.Start(ctx, troupe.Config{Service: "sales", Store: logs})
	if err != nil {
		log.Panic(err)
	}
	if err := node.Stop(ctx); err != nil {
		log.Panic(err)
	}
}

// The password is read for each new connection, so it can change while the node runs.
func ExampleOpenConfig() {
	config, err := pgxpool.ParseConfig("postgres://shop@localhost/shop?pool_max_conns=8")
	if err != nil {
		log.Panic(err)
	}
	config.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) error {
		password, err := os.ReadFile("database-password")
		conn.Password = string(password)
		return err
	}
	logs, err := postgres.OpenConfig(context.Background(), config, postgres.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer logs.Close()
}
