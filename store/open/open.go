// Package open opens a store by its location, so that a service can move from
// a directory to PostgreSQL by changing one setting. It links both stores.
package open

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble"
	"github.com/troupe/troupe/store/postgres"
)

// Options tune [Store]. The zero value is right for most.
type Options struct {
	// Partitions is the count for a new store. If set, an existing store must have it.
	Partitions int
	// MustExist refuses to make a new store.
	MustExist bool
	// Logger is [slog.Default] if nil.
	Logger *slog.Logger
}

// Store opens the store at a location: a URL that starts with postgres:// or
// postgresql:// (see [postgres.Open]), or else a directory. The caller closes it.
func Store(ctx context.Context, location string, options Options) (store.Store, error) {
	switch scheme, _, isURL := strings.Cut(location, "://"); {
	case location == "":
		return nil, errors.New("open the store: its location is empty")
	case !isURL:
		return directory(location, options)
	case scheme == "postgres" || scheme == "postgresql":
		return orNil(postgres.Open(ctx, location, postgres.Options{Partitions: options.Partitions, MustExist: options.MustExist}))
	default:
		return nil, fmt.Errorf("open the store: a location is a directory or a postgres:// URL, not one with the scheme %q", scheme)
	}
}

func directory(dir string, options Options) (store.Store, error) {
	if _, err := os.Stat(filepath.Join(dir, "troupe.json")); err != nil && options.MustExist {
		return nil, fmt.Errorf("open the store in %s: there is none: %w", dir, err)
	}
	return orNil(pebble.Open(dir, pebble.Options{Partitions: options.Partitions, Logger: options.Logger}))
}

// orNil keeps a nil pointer out of the interface.
func orNil(s store.Store, err error) (store.Store, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}
