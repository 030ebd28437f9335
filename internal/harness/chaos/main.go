//go:build linux

// Chaos puts a cluster of real processes through crashes, pauses and splits,
// and checks that troupe keeps its promise. See docs/chaos.md.
package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/troupe/troupe/internal/harness/chaos/fleet"
)

type commands struct {
	Run  runCommand  `cmd:"" default:"withargs" help:"Inject faults under load, and check the histories and the log (the default)."`
	Soak soakCommand `cmd:"" help:"Do that for long and gently, and check that memory, goroutines and open files stay level."`
	Gaps gapsCommand `cmd:"" help:"Measure the longest gap in a partition's service after a kill, a rolling restart and a freeze."`
}

func main() {
	fleet.BeNode()
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer cancel()
	command := kong.Parse(new(commands), kong.Name("chaos"), kong.BindTo(ctx, (*context.Context)(nil)), kong.BindTo(os.Stdout, (*io.Writer)(nil)))
	command.FatalIfErrorf(command.Run())
}
