package mongotest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
)

// ErrMissing marks the error of a program that is not on the path.
var ErrMissing = errors.New("not installed")

func find(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is %w", program, ErrMissing)
	}
	return path, nil
}

// shared lives as long as the test binary.
var shared = sync.OnceValues(func() (*Cluster, error) { return Start(context.Background(), Layout{}) })

// Database returns the URL of an empty database, on a replica set that a binary's tests share.
func Database(tb testing.TB) string {
	tb.Helper()
	c, err := shared()
	Need(tb, err)
	return c.URL("troupe_" + rand.Text())
}

// Own returns a cluster that is the test's alone.
func Own(tb testing.TB, layout Layout) *Cluster {
	tb.Helper()
	c, err := Start(tb.Context(), layout)
	Need(tb, err)
	tb.Cleanup(func() { Need(tb, c.Close()) })
	return c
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
