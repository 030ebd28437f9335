// Package rig runs real nodes on loopback for troupe's own tests, and records
// what they do, so that a test can wait for a fact instead of sleeping.
package rig

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience is how long a test waits for what must happen before it fails.
const Patience = 30 * time.Second

// Rig is the shared record of one test.
type Rig struct {
	T testing.TB

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced at each change
	logs      []string
	decisions []Decision
	holds     map[string]chan struct{}
}

// New returns a rig that prints the nodes' logs if the test fails.
func New(tb testing.TB) *Rig {
	tb.Helper()
	r := &Rig{T: tb, changed: make(chan struct{}), holds: map[string]chan struct{}{}}
	tb.Cleanup(func() {
		if logs := r.Logs(""); tb.Failed() {
			tb.Log("the end of the logs:\n" + strings.Join(logs[max(len(logs)-100, 0):], ""))
		}
	})
	return r
}

// Change runs f, if any, under the rig's lock, and makes [Rig.Await] look again.
func (r *Rig) Change(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if f != nil {
		f()
	}
	close(r.changed)
	r.changed = make(chan struct{})
}

// Await returns once holds does. It looks again after each log line, decision,
// write to a [Store] and [Rig.Change].
func (r *Rig) Await(what string, holds func() bool) {
	r.T.Helper()
	timeout := time.After(Patience)
	for {
		r.mu.Lock()
		changed := r.changed
		r.mu.Unlock()
		if holds() {
			return
		}
		select {
		case <-changed:
		case <-timeout:
			r.T.Fatalf("still waiting for %s", what)
		}
	}
}

// Logger returns a logger whose lines, of all levels, the rig keeps under a name.
func (r *Rig) Logger(name string) *slog.Logger {
	return slog.New(slog.NewTextHandler(logWriter{r}, &slog.HandlerOptions{Level: slog.LevelDebug})).With("node", name)
}

type logWriter struct{ *Rig }

func (w logWriter) Write(line []byte) (int, error) {
	w.Change(func() { w.logs = append(w.logs, string(line)) })
	return len(line), nil
}

// Logs returns the lines so far that contain all of the given texts.
func (r *Rig) Logs(texts ...string) (lines []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, line := range r.logs {
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) }) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Within returns a context of the test that ends after d.
func (r *Rig) Within(d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(r.T.Context(), d)
	r.T.Cleanup(cancel)
	return ctx
}

// Go runs f in the background, and returns a function that waits for its results.
func Go[T any](f func() (T, error)) func() (T, error) {
	var value T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = f()
	}()
	return func() (T, error) {
		<-done
		return value, err
	}
}

// Receive returns the next value of c, and fails the test if none comes.
func Receive[T any](tb testing.TB, c <-chan T, what string) (value T) {
	tb.Helper()
	select {
	case value = <-c:
	case <-time.After(Patience):
		tb.Fatalf("still waiting for %s", what)
	}
	return value
}
