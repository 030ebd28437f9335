// Shop is a small but whole user of troupe: a sales service, whose saga fulfils
// orders from a warehouse service. It de-duplicates nothing itself.
//
// With no arguments it runs a demo. With --service it is one node of one service.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	var node nodeFlags
	parser := kong.Must(&node, kong.Name("shop"), kong.UsageOnError(),
		kong.Description("Runs one node of the shop. With no arguments, runs a demo of the whole shop."))
	if len(os.Args) == 1 {
		parser.FatalIfErrorf(demo(ctx, os.Stdout, generateTrade(demoOrders, demoSKUs)))
		return
	}
	_, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(node.serve(ctx))
}
