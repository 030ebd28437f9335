// This program is a small bank.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/config"
	"github.com/troupe/troupe/console"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

var service = troupe.Config{
	Aggregates:  []domain.Definition{accounts},
	Sagas:       []*saga.Saga{transfer},
	Projections: []saga.AnyProjection{spending},
	Admin:       troupe.Admin{Console: console.Handler()},
}

func main() {
	ctx := context.Background()
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt, syscall.SIGTERM)

	node, err := config.Start(ctx, "troupe.toml", service)
	if err != nil {
		log.Fatal(err)
	}
	log.Println("serving on", node.Addresses().Public)
	<-interrupt
	if err := node.Stop(ctx); err != nil {
		log.Fatal(err)
	}
}
