// Bench measures troupe beside what a Go team would otherwise build, in one run.
//
// For each row it alternates the two sides, checks that what was stored equals
// what was acknowledged, and prints the median ratio of their throughputs.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/alecthomas/kong"
)

// row is one comparison.
type row struct {
	name         string
	troupe, peer side
	// keys is how many aggregates the callers spread over.
	keys int
}

var rows = []row{
	{"embedded", side{"troupe", openEmbedded}, side{"actor per aggregate", openActorPerAggregate}, 10_000},
	{"embedded-hot", side{"troupe", openEmbedded}, side{"actor per aggregate", openActorPerAggregate}, 1},
	{"channel", side{"troupe", openChannel}, side{"HTTP/2 request each", openRequestEach}, 10_000},
}

type options struct {
	Rows     []string      `arg:"" optional:"" help:"The rows to run; all by default."`
	Rounds   int           `default:"5" help:"How often each side runs."`
	Warmup   time.Duration `default:"1s" help:"How long each run goes before it is measured."`
	Duration time.Duration `default:"4s" help:"How long each run is measured."`
	Callers  int           `default:"256" help:"How many callers send at once, each one command at a time."`
	Profile  string        `type:"existingdir" help:"Write a CPU profile of troupe's side of each row to this directory."`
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
		if err := o.compare(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func (o *options) compare(ctx context.Context, r row) error {
	fmt.Printf("\n%-22s %10s %10s %10s %10s\n", r.name, "ops/s", "p50", "p99", "allocs/op")
	ratios := make([]float64, o.Rounds)
	for round := range ratios {
		var throughputs [2]float64
		for i, s := range []side{r.troupe, r.peer} {
			m, err := o.measure(ctx, r, s)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			fmt.Printf("  %-20s %10.0f %10s %10s %10.1f\n", s.name, m.throughput, m.p50.Round(time.Microsecond), m.p99.Round(time.Microsecond), m.allocations)
			throughputs[i] = m.throughput
		}
		ratios[round] = throughputs[0] / throughputs[1]
	}
	slices.Sort(ratios)
	fmt.Printf("ratio %s %.2f\n", r.name, (ratios[(o.Rounds-1)/2]+ratios[o.Rounds/2])/2)
	return nil
}
