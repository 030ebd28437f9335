// Shop is a small but complete application of troupe: a sales service, whose saga fulfils orders from a warehouse
// service. It needs no deduplication of its own.
//
// With no arguments it runs a demo, and with --live one that goes on until it is
// interrupted. With --service it is one node of one service.
package main

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var node nodeFlags
	parser := kong.Must(&node, kong.Name("shop"), kong.UsageOnError(),
		kong.Description("Runs one node of the shop. With no arguments, runs a demo of the whole shop. "+
			"With --live alone, keeps the whole shop trading, with its consoles open."))
	switch args := os.Args[1:]; {
	case len(args) == 0:
		parser.FatalIfErrorf(demo(ctx, os.Stdout, generateTrade(demoOrders, demoSKUs)))
	case slices.Equal(args, []string{"--live"}):
		parser.FatalIfErrorf(live(ctx, os.Stdout, generateTrade(demoOrders, demoSKUs)))
	default:
		_, err := parser.Parse(args)
		parser.FatalIfErrorf(err)
		parser.FatalIfErrorf(node.serve(ctx))
	}
}
