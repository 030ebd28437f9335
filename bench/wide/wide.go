// Package wide times what the comparisons with peers leave out: every interface,
// other shapes of load, size, idleness, overload, and the goroutines that all commands pass.
package wide

import (
	"context"
	"fmt"
	"io"

	"github.com/troupe/troupe/bench/load"
)

// Section is one part of the benchmark.
type Section struct {
	Name string
	Run  func(context.Context, Runner) error
}

// Sections are all parts.
var Sections = []Section{
	{"interfaces", interfaces},
	{"features", features},
	{"callers", onStore(pebble, callerCounts)},
	{"callers-postgres", onStore(postgres, callerCounts)},
	{"bodies", onStore(pebble, bodySizes)},
	{"bodies-postgres", onStore(postgres, bodySizes)},
	{"keys", onStore(pebble, keyChoices)},
	{"state", stateSizes},
	{"idle", pebble.idle},
	{"idle-postgres", postgres.idle},
	{"overload", overload},
	{"neighbour", neighbour},
	{"ceilings", pebble.committer},
	{"ceilings-postgres", postgres.committer},
	{"ceilings-channel", channelCeilings},
	{"rebuild", rebuild},
	{"pages", pebble.pages},
	{"pages-postgres", postgres.pages},
	{"feed", feed},
	{"watchers", idleWatchers(watchInGo)},
	{"watchers-http2", idleWatchers(watchOverHTTP2)},
	{"watchers-http1", idleWatchers(watchOverHTTP1)},
	{"import", pebble.imports(1_600_000)},
	{"import-postgres", postgres.imports(200_000)},
	{"cold-load", coldLoad},
	{"scale", scale},
	{"shards", shards},
}

// Runner runs sections.
type Runner struct {
	Out    io.Writer
	Stores *load.Stores
	// Trial is the base case, of which a section varies one thing. All times derive from its Duration.
	Trial load.Trial
	// Size multiplies the counts of aggregates and events in the sections about long histories.
	Size float64
	// FewRows and ManyRows are the sizes of the projections whose pages are compared, before Size.
	FewRows, ManyRows int
}

func (r Runner) sized(count int) int { return max(1, int(float64(count)*r.Size)) }

func (r Runner) title(format string, args ...any) { fmt.Fprintf(r.Out, "\n"+format+"\n", args...) }

func (r Runner) figure(label, value string) { fmt.Fprintf(r.Out, "  %-58s %12s\n", label, value) }

// goal prints a figure beside what it should be.
func (r Runner) goal(label, value, goal string, met bool) {
	if !met {
		goal += ", MISSED"
	}
	fmt.Fprintf(r.Out, "  %-58s %12s   goal: %s\n", label, value, goal)
}

// profiles are those that the user asked for, under a name.
func (r Runner) profiles(name string) load.Profiles {
	profiles := r.Trial.Profiles
	profiles.Name = name
	return profiles
}
