package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

// serverVariable names a server to use instead of a throwaway one, by the URL of
// a user who may make databases.
const serverVariable = "TROUPE_TEST_POSTGRES"

// shared lives as long as the test binary.
var shared = sync.OnceValues(func() (*Server, error) { return Start(context.Background()) })

// Database returns the URL of an empty database, which is dropped when the test ends.
func Database(tb testing.TB) string {
	tb.Helper()
	server := os.Getenv(serverVariable)
	if server == "" {
		s, err := shared()
		Need(tb, err)
		server = s.URL()
	}
	url, name, err := createDatabase(tb.Context(), server)
	Need(tb, err)
	tb.Cleanup(func() { Need(tb, Exec(context.Background(), server, "DROP DATABASE "+name+" WITH (FORCE)")) })
	return url
}

// Own returns a server that is the test's alone, to crash or reconfigure.
func Own(tb testing.TB) *Server {
	tb.Helper()
	s, err := Start(tb.Context())
	Need(tb, err)
	tb.Cleanup(func() { Need(tb, s.Close()) })
	return s
}

// Need fails the test on an error. A missing program only skips it, except in CI.
func Need(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, ErrMissing) && os.Getenv("CI") == "" {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
}

// Exec runs statements on a connection of their own.
func Exec(ctx context.Context, url, statements string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statements)
	return errors.Join(err, conn.Close(ctx))
}

func createDatabase(ctx context.Context, server string) (location, name string, err error) {
	parsed, err := url.Parse(server)
	if err != nil {
		return "", "", errors.New(serverVariable + " is no URL")
	}
	name = "troupe_" + strings.ToLower(rand.Text())
	parsed.Path = "/" + name
	return parsed.String(), name, Exec(ctx, server, "CREATE DATABASE "+name)
}
