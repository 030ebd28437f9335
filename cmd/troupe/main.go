// Troupe operates services that run on troupe. It sends them commands in bulk, inspects and resumes stuck work, and
// verifies, copies and restores their stores.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/troupe/troupe/cmd/troupe/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) //nolint:forbidigo // this process is troupe's own
}
