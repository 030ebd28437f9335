// Package sim runs the real cores of several nodes in one goroutine, in virtual time and
// from one seeded queue of events, so that a seed replays exactly.
//
// The store is slow, fails, answers in doubt and loses its tail. Nodes crash, pause, stop,
// disagree on who is alive and change their builds. Handlers are slow, fail and hang, and an
// operator resumes, skips and rebuilds. The invariants are checked after every write, and when
// the faults stop all work must finish. See docs/simulation.md.
package sim

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/google/btree"

	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// Setup is what is fixed for a run.
type Setup struct {
	Seed              uint64
	Nodes, Partitions int
	Policy            spec.Policy
	Sizes             core.Sizes
	// Latency is the longest that a message to or from the store takes. If Steady is set, each takes just that.
	Latency time.Duration
	Steady  bool
	// Broken names a mechanism to switch off, to see that the checks notice: see [Mechanisms].
	Broken string
}

// DefaultSetup has a real node's settings.
func DefaultSetup() Setup {
	return Setup{Nodes: 1, Partitions: 1, Latency: time.Millisecond, Steady: true, Sizes: core.DefaultSizes(), Policy: spec.Policy{
		Attempts: 5, OverloadAttempts: 20, Pause: 100 * time.Millisecond, SlowRetry: 3 * time.Minute, SlowRetries: 10, Concurrency: 1024,
		ProbeInterval: time.Second, InFlight: 1024, SaveInterval: time.Second, StopTimeout: 10 * time.Second,
	}}
}

// World is one run.
type World struct {
	Setup
	random *rand.Rand
	now    time.Time
	events *btree.BTreeG[event]
	serial uint64 // counts the events, which gives all that happens one order

	trace     strings.Builder
	violation error

	db      *database
	nodes   []*node
	service *service
}

type event struct {
	at     time.Time
	serial uint64
	run    func()
}

var beginning = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// New returns a world whose nodes are not started yet.
func New(setup Setup) *World {
	w := &World{Setup: setup, random: rand.New(rand.NewPCG(setup.Seed, 1)), now: beginning} //nolint:gosec // it must replay
	w.events = btree.NewG(16, func(a, b event) bool { return a.at.Before(b.at) || a.at.Equal(b.at) && a.serial < b.serial })
	w.db, w.service = newDatabase(w), newService(w)
	for i := range setup.Nodes {
		w.nodes = append(w.nodes, &node{World: w, name: fmt.Sprint("n", i+1)})
	}
	return w
}

// after runs f later.
func (w *World) after(d time.Duration, f func()) {
	w.serial++
	w.events.ReplaceOrInsert(event{w.now.Add(d), w.serial, f})
}

// maxEventsAtOnce is how many events of one instant are taken for a livelock.
const maxEventsAtOnce = 100_000

// Run lets time pass, or stops at the first violation.
func (w *World) Run(d time.Duration) {
	end := w.now.Add(d)
	for atOnce := 0; w.violation == nil; atOnce++ {
		next, found := w.events.Min()
		if !found || next.at.After(end) {
			w.now = end
			return
		}
		if next.at.After(w.now) {
			w.now, atOnce = next.at, 0
		} else if atOnce > maxEventsAtOnce {
			w.violate("time stands still")
		}
		w.events.DeleteMin()
		next.run()
	}
}

// latency returns how long a message to or from the store takes.
func (w *World) latency() time.Duration {
	switch {
	case w.Steady:
		return w.Latency
	case w.db.slow:
		return w.upTo(100 * w.Latency)
	}
	return w.upTo(w.Latency)
}

func (w *World) upTo(d time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(d))) + 1
}

func (w *World) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func pick[T any](w *World, from ...T) T { return from[w.random.IntN(len(from))] }

func (w *World) say(who, format string, args ...any) {
	fmt.Fprintf(&w.trace, "%7.3f %-3s %s\n", w.now.Sub(beginning).Seconds(), who, fmt.Sprintf(format, args...))
}

func (w *World) violate(format string, args ...any) {
	if w.violation == nil {
		w.violation = fmt.Errorf(format, args...)
		w.say("!!", "%v", w.violation)
	}
}

// must is for the simulation's own use of the store, which cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Trace returns all that has happened, a line for each step.
func (w *World) Trace() string { return w.trace.String() }

// Violation returns the first invariant that did not hold, or nil.
func (w *World) Violation() error { return w.violation }
