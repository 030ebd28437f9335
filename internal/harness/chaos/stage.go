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

// stage is a running cluster on a database server of its own.
type stage struct {
	server *pgtest.Server // a failover replaces it
	fleet  *fleet.Fleet
	dir    string
}

// onStage sets up a stage, plays on it and takes it down. It fills in the config's database and directory.
// The nodes' logs are kept if the play fails, or a node did.
func onStage(ctx context.Context, config fleet.Config, play func(*stage) error) (err error) {
	if config.Nodes < 2 {
		return fmt.Errorf("a cluster needs at least 2 nodes, not %d", config.Nodes)
	}
	s := new(stage)
	if s.server, err = pgtest.Start(ctx); err != nil {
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
