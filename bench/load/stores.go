package load

import (
	"context"
	"errors"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/internal/harness/pgtest"
)

// Storage is where a side keeps its data.
type Storage int

// A side that stores nothing takes a directory, and leaves it empty.
const (
	Directory Storage = iota
	Database
	// Mongo is a database on a MongoDB replica set of three.
	Mongo
)

// Stores makes a new place for each run. All PostgreSQL databases are on one
// server, which starts when it is first needed. The zero value is ready.
type Stores struct{ server *pgtest.Server }

// With gives a function the location of a new store, and removes that afterwards.
func (s *Stores) With(ctx context.Context, storage Storage, use func(location string) error) (err error) {
	if storage == Directory {
		dir, err := os.MkdirTemp("", "troupe-bench-")
		if err != nil {
			return err
		}
		return errors.Join(use(dir), os.RemoveAll(dir))
	}
	if storage == Mongo { // its members are not idle enough to stay beside other runs
		set, err := mongotest.Start(ctx, mongotest.Layout{Members: 3})
		if err != nil {
			return err
		}
		return errors.Join(use(set.URL("bench")), set.Close())
	}
	if s.server == nil {
		if s.server, err = pgtest.Start(ctx); err != nil {
			return err
		}
	}
	url, err := s.server.NewDatabase(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(url), s.drop(ctx, url))
}

// drop also makes a checkpoint, so the next run pays for no vacuum or dirty page of this one.
func (s *Stores) drop(ctx context.Context, url string) error {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return err
	}
	return pgtest.Exec(ctx, s.server.URL(), "drop database "+pgx.Identifier{config.Database}.Sanitize()+" with (force)")
}

// Close stops the server, if one was started.
func (s *Stores) Close() error {
	if s.server == nil {
		return nil
	}
	return s.server.Close()
}
