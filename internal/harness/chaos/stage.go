//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/troupe/troupe/internal/harness/chaos/fleet"
	"github.com/troupe/troupe/internal/harness/pgtest"
)

// database is a PostgreSQL server, or a [shardedDatabase].
type database interface {
	URL() string
	// Crash takes all data out of reach until Resume.
	Crash() error
	Resume(ctx context.Context) error
	Close() error
}

// startDatabase is [startPostgres] or [startSharded].
type startDatabase func(context.Context) (database, error)

func startPostgres(ctx context.Context) (database, error) { return pgtest.Start(ctx) }

// stage is a running cluster on a database of its own.
type stage struct {
	server database // a failover replaces it
	fleet  *fleet.Fleet
	dir    string
}

// postgres is the server of a stage that was started with one.
func (s *stage) postgres() *pgtest.Server { return s.server.(*pgtest.Server) }

// onStage sets up a stage, plays on it and takes it down. It fills in the config's database and directory.
// The nodes' logs are kept if the play fails, or a node did.
func onStage(ctx context.Context, start startDatabase, config fleet.Config, play func(*stage) error) (err error) {
	if config.Nodes < 2 {
		return fmt.Errorf("a cluster needs at least 2 nodes, not %d", config.Nodes)
	}
	s := new(stage)
	if s.server, err = start(ctx); err != nil {
		return err
	}
	defer func() { _ = s.server.Close() }()
	if s.dir, err = os.MkdirTemp("", "troupe-chaos-"); err != nil {
		return err
	}
	config.Database, config.Dir = s.server.URL(), s.dir
	if s.fleet, err = fleet.Launch(ctx, config); err == nil {
		defer s.fleet.Close()
		err = play(s)
		err = errors.Join(errors.Join(s.fleet.Violations()...), err)
	}
	if err != nil {
		return fmt.Errorf("%w\nthe nodes' logs are in %s", err, s.dir)
	}
	return os.RemoveAll(s.dir)
}
