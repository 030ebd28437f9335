package sim

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/google/btree"
)

// World is one run.
type World struct {
	Setup
	random *rand.Rand
	now    time.Time
	events *btree.BTreeG[event]
	serial uint64 // see [World.tick]

	trace     strings.Builder
	violation error
	// cleanups end what the run has started outside its events.
	cleanups []func()

	builds  []*build
	ledger  *ledger
	db      *database
	net     *network
	nodes   []*node
	service *service
	history *history
}

type event struct {
	at     time.Time
	serial uint64
	run    func()
}

var beginning = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// New returns a world whose nodes are not started yet. The caller must call [World.End].
func New(setup Setup) *World {
	w := &World{Setup: setup, random: rand.New(rand.NewPCG(setup.Seed, 1)), now: beginning} //nolint:gosec // it must replay
	w.events = btree.NewG(16, func(a, b event) bool { return a.at.Before(b.at) || a.at.Equal(b.at) && a.serial < b.serial })
	w.builds, w.ledger = newBuilds(setup.releases), newLedger()
	w.db, w.net, w.service, w.history = newDatabase(w), newNetwork(w), newService(w), newHistory()
	for i := range setup.Nodes {
		w.nodes = append(w.nodes, &node{World: w, name: fmt.Sprint("n", i+1)})
	}
	return w
}

// End ends the run. Its trace and its violation can still be read.
func (w *World) End() {
	for _, cleanup := range w.cleanups {
		cleanup()
	}
}

// tick returns a number higher than all before. It orders what happens in one instant.
func (w *World) tick() uint64 {
	w.serial++
	return w.serial
}

// after runs f later.
func (w *World) after(d time.Duration, f func()) {
	w.events.ReplaceOrInsert(event{w.now.Add(max(d, 0)), w.tick(), f})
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

// latency returns how long a message between two machines takes, which is far longer while they are slow.
func (w *World) latency(slow bool) time.Duration {
	if slow {
		return w.about(100 * w.Latency)
	}
	return w.about(w.Latency)
}

// hop returns how long a message between two goroutines of a node takes.
func (w *World) hop() time.Duration {
	if w.Steady {
		return 0
	}
	return w.upTo(w.Latency / 4)
}

// about returns d in a steady run, and otherwise any time up to that.
func (w *World) about(d time.Duration) time.Duration {
	if w.Steady {
		return d
	}
	return w.upTo(d)
}

func (w *World) upTo(d time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(d))) + 1
}

func (w *World) oneIn(n int) bool { return w.random.IntN(n) == 0 }

// sometimes is [World.oneIn] for a choice that a steady run never makes.
func (w *World) sometimes(n int) bool { return !w.Steady && w.oneIn(n) }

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

// must is for the simulation's own calls, which cannot fail.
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
