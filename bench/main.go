// Bench measures troupe beside what a Go team would otherwise build, and with
// the command "wide" in the settings that those comparisons leave out.
//
// Each run is a process of its own on a new store, and fails unless what is
// stored adds up to what was acknowledged.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/troupe/troupe/bench/child"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/bench/table"
	"github.com/troupe/troupe/bench/wide"
)

type commandLine struct {
	Table tableCommand `cmd:"" default:"withargs" help:"Compare troupe with its peers. This is the default."`
	Wide  wideCommand  `cmd:"" help:"Time every interface, and other shapes and sizes of load."`
}

// loadFlags are those that both commands take.
type loadFlags struct {
	Warmup     time.Duration `default:"1s" help:"How long each run goes before it is measured."`
	Duration   time.Duration `default:"${duration}" help:"How long each run is measured."`
	Callers    int           `default:"256" help:"How many callers send at once, each one command at a time."`
	Aggregates int           `default:"10000" help:"How many aggregates the commands go to."`
	Profile    string        `type:"existingdir" placeholder:"DIR" help:"Write profiles of each side's last run to this directory."`
	Profiles   []string      `default:"cpu" enum:"cpu,allocs,mutex,block" help:"Which profiles: any of ${enum}."`
}

type tableCommand struct {
	Rows        []string  `arg:"" optional:"" enum:"${rows}" help:"The rows to run, all by default: ${enum}."`
	Load        loadFlags `embed:"" set:"duration=4s"`
	Rounds      int       `default:"3" help:"How often each side runs."`
	Connections int       `default:"32" help:"The size of the peers' pools of connections to PostgreSQL."`
	Only        *string   `enum:"troupe,peer" xor:"sides" placeholder:"SIDE" help:"Run one side only: troupe or peer."`
	Chart       string    `type:"path" xor:"sides" placeholder:"FILE" help:"Draw the results in this SVG file."`
}

type wideCommand struct {
	Sections []string  `arg:"" optional:"" enum:"${sections}" help:"The sections to run, all by default: ${enum}."`
	Load     loadFlags `embed:"" set:"duration=2s"`
	Size     float64   `default:"1" help:"Multiply the histories of scale, rebuild and cold-load by this."`
	FewRows  int       `default:"10000" help:"The rows of the smaller projection in pages, which size multiplies too."`
	ManyRows int       `default:"1000000" help:"The rows of the larger one."`
}

func main() {
	child.Serve()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var stores load.Stores
	err := errors.Join(run(ctx, os.Args[1:], os.Stdout, &stores), stores.Close())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer, stores *load.Stores) error {
	var rows, sections []string
	for _, row := range table.Rows {
		rows = append(rows, row.Name)
	}
	rows = append(rows, table.TripsName)
	for _, section := range wide.Sections {
		sections = append(sections, section.Name)
	}
	parsed, err := kong.Must(&commandLine{}, kong.Name("bench"),
		kong.Vars{"rows": strings.Join(rows, ", "), "sections": strings.Join(sections, ", ")},
		kong.BindFor(ctx), kong.BindFor(out),
	).Parse(args)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s %s/%s, %d cores, stores in %s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), os.TempDir())
	return parsed.Run(stores)
}

func (f loadFlags) trial() load.Trial {
	return load.Trial{
		Shape: load.Shape{Callers: f.Callers, Accounts: f.Aggregates}, Warmup: f.Warmup, Duration: f.Duration,
		Profiles: load.Profiles{Dir: f.Profile, Kinds: f.Profiles},
	}
}

func (f loadFlags) positive() bool {
	return f.Warmup > 0 && f.Duration > 0 && f.Callers > 0 && f.Aggregates > 0
}

func chosen(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }

func (c *tableCommand) Validate() error {
	if !c.Load.positive() || c.Rounds < 1 || c.Connections < 1 {
		return errors.New("warmup, duration, callers, aggregates, rounds and connections must be positive")
	}
	return nil
}

// Run goes on after a row that fails, so that one fault does not cost the whole run.
func (c *tableCommand) Run(ctx context.Context, out io.Writer, stores *load.Stores) (failures error) {
	runner := table.Runner{Out: out, Stores: stores, Trial: c.Load.trial(), Rounds: c.Rounds}
	runner.Trial.Connections = c.Connections
	if c.Only != nil {
		runner.Only = *c.Only
	}
	var outcomes []table.Outcome
	for _, row := range table.Rows {
		switch {
		case !chosen(c.Rows, row.Name) || ctx.Err() != nil:
		case row.Lacks() != "":
			fmt.Fprintf(out, "\n%s is skipped: %s is not on the PATH\n", row.Name, row.Lacks())
		default:
			outcome, err := runner.Run(ctx, row)
			outcomes, failures = append(outcomes, outcome), errors.Join(failures, noted(out, row.Name, err))
		}
	}
	if chosen(c.Rows, table.TripsName) && ctx.Err() == nil {
		failures = errors.Join(failures, noted(out, table.TripsName, runner.Trips(ctx)))
	}
	if failures = errors.Join(failures, ctx.Err()); failures != nil || c.Chart == "" {
		return failures
	}
	var svg bytes.Buffer
	if err := table.Chart(&svg, outcomes); err != nil {
		return err
	}
	return os.WriteFile(c.Chart, svg.Bytes(), 0o644)
}

func (c *wideCommand) Validate() error {
	if !c.Load.positive() || c.Size <= 0 {
		return errors.New("warmup, duration, callers, aggregates and size must be positive")
	}
	return nil
}

func (c *wideCommand) Run(ctx context.Context, out io.Writer, stores *load.Stores) (failures error) {
	runner := wide.Runner{Out: out, Stores: stores, Trial: c.Load.trial(), Size: c.Size, FewRows: c.FewRows, ManyRows: c.ManyRows}
	for _, section := range wide.Sections {
		if chosen(c.Sections, section.Name) && ctx.Err() == nil {
			failures = errors.Join(failures, noted(out, section.Name, section.Run(ctx, runner)))
		}
	}
	return errors.Join(failures, ctx.Err())
}

// noted shows a failure where its figures would have been, and names it.
func noted(out io.Writer, name string, err error) error {
	if err == nil {
		return nil
	}
	fmt.Fprintln(out, "  FAILED:", err)
	return fmt.Errorf("%s: %w", name, err)
}
