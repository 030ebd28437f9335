// Package anystore opens a store by its location, so that a service can move from
// a directory to PostgreSQL or MongoDB by changing one setting. It links all three stores.
//
// A location is a URL that starts with postgres://, postgresql://, mongodb:// or mongodb+srv://, or
// else a directory. One that looks like a mistyped URL is refused, and never shown.
package anystore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/mongo"
	"github.com/troupe/troupe/store/pebble"
	"github.com/troupe/troupe/store/postgres"
)

// Options configure [Open]. The zero value suits most uses.
type Options struct {
	// Partitions is the number of partitions for a new store. If it is set, an existing store must match it.
	Partitions int
	// MustExist makes Open fail instead of creating a store.
	MustExist bool
	// Logger is [slog.Default] if nil.
	Logger *slog.Logger
}

var (
	// databaseURL allows an @ only at the end of the user info. Otherwise a part of a password could be parsed as
	// the host, and shown in an error.
	databaseURL = regexp.MustCompile(`^(postgres(ql)?|mongodb(\+srv)?)://([^@/?#]*@)?[^@]*$`)
	// meansDatabase matches a location that was probably meant as a database. Treating it as a directory would
	// create an empty store, with a password in its name.
	meansDatabase = regexp.MustCompile(`(?i)://|^\W*(postgres(ql)?|mongo(db)?(\+srv)?):|:.*@|\b(host|dbname|user|password)\s*=`)
)

// IsDatabase reports whether a location is the URL of a database, and not a directory. It refuses one that is
// neither, such as a mistyped URL, in words that follow the location's name and never quote it.
func IsDatabase(location string) (bool, error) {
	switch {
	case location == "":
		return false, errors.New("is empty")
	case databaseURL.MatchString(location):
		return true, nil
	case meansDatabase.MatchString(location):
		return false, errors.New("must be a directory or a postgres:// or mongodb:// URL, with any @, /, ? and # in its password percent-encoded")
	}
	return false, nil
}

// Open opens the store at a location: a URL for [postgres.Open] or [mongo.Open], or a directory. The caller closes it.
func Open(ctx context.Context, location string, options Options) (store.Store, error) {
	switch isDatabase, err := IsDatabase(location); {
	case err != nil:
		return nil, fmt.Errorf("open the store: its location %w", err)
	case isDatabase && strings.HasPrefix(location, "mongodb"):
		return orNil(mongo.Open(ctx, location, mongo.Options{Partitions: options.Partitions, MustExist: options.MustExist}))
	case isDatabase:
		return orNil(postgres.Open(ctx, location, postgres.Options{Partitions: options.Partitions, MustExist: options.MustExist}))
	default:
		return directory(location, options)
	}
}

func directory(dir string, options Options) (store.Store, error) {
	if _, err := os.Stat(filepath.Join(dir, "troupe.json")); err != nil && options.MustExist {
		return nil, fmt.Errorf("open the store in %s: there is none: %w", dir, err)
	}
	return orNil(pebble.Open(dir, pebble.Options{Partitions: options.Partitions, Logger: options.Logger}))
}

// orNil avoids returning an interface that holds a nil pointer.
func orNil(s store.Store, err error) (store.Store, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}
