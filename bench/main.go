// Bench measures troupe beside what a Go team would otherwise build, in one run.
//
// For each comparison it alternates the two sides, checks that what was stored equals
// what was acknowledged, and prints the median ratio of their throughputs.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/alecthomas/kong"
)

// row is one measurement.
type row struct {
	name string
	run  func(*options, context.Context) error
}

var rows = []row{
	comparison{"embedded", side{"troupe", openEmbedded}, side{"actor per aggregate", openActorPerAggregate}, 10_000}.row(),
	comparison{"embedded-hot", side{"troupe", openEmbedded}, side{"actor per aggregate", openActorPerAggregate}, 1}.row(),
	comparison{"channel", side{"troupe", openChannel}, side{"HTTP/2 request each", openRequestEach}, 10_000}.row(),
	{"rebuild", (*options).rebuild},
	{"cold-load", (*options).coldLoad},
}

var quiet = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))

type options struct {
	Rows     []string      `arg:"" optional:"" help:"The rows to run; all by default."`
	Rounds   int           `default:"5" help:"How often each side runs."`
	Warmup   time.Duration `default:"1s" help:"How long each run goes before it is measured."`
	Duration time.Duration `default:"4s" help:"How long each run is measured."`
	Callers  int           `default:"256" help:"How many callers send at once, each one command at a time."`
	Profile  string        `type:"existingdir" help:"Write a CPU profile of each side's last run to this directory."`
}

func main() {
	var o options
	parsed := kong.Parse(&o, kong.Name("bench"))
	parsed.FatalIfErrorf(o.run(context.Background()))
}

func (o *options) run(ctx context.Context) error {
	if o.Rounds < 1 || o.Callers < 1 || o.Duration <= 0 {
		return fmt.Errorf("rounds, callers and duration must be positive, not %d, %d and %s", o.Rounds, o.Callers, o.Duration)
	}
	for _, name := range o.Rows {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.name == name }) {
			return fmt.Errorf("there is no row %q", name)
		}
	}
	fmt.Printf("%s %s/%s, %d cores, %d callers, stores in %s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), o.Callers, os.TempDir())
	for _, r := range rows {
		if len(o.Rows) > 0 && !slices.Contains(o.Rows, r.name) {
			continue
		}
		if err := r.run(o, ctx); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
