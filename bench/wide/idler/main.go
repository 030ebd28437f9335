// Idler is a node with nothing to do. It is a program of its own because the
// benchmark's, with all its peers linked, takes much resident memory before it starts.
//
// It takes the location of a store, prints a line when it is ready, and ends with its input.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/anystore"
)

type none struct{}

var (
	kind  = domain.Kind{Context: "home", Name: "alarm"}
	set   = domain.NewCommand[none](kind, "set", domain.MayCreate)
	armed = domain.NewEvent[none](kind, "armed")
	bell  = domain.NewTimer[none](kind, "bell")

	alarms  = domain.NewAggregate(kind, domain.Handle(set, arm), domain.OnTimer(bell, arm), domain.Apply(armed, func(*none, none) {}))
	notice  = saga.New("home", "notice", saga.On(armed, func(context.Context, *saga.Run, none) error { return nil }))
	listing = saga.NewProjection("home", "listing", saga.Project(armed, func(rows *saga.Rows[none], e none) error {
		rows.Put(rows.Source.ID, e)
		return nil
	}))
)

func arm(_, c none) (domain.Events, error) { return armed.Of(c).And(bell.Set(time.Hour, c)), nil }

func main() {
	if err := idle(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func idle(ctx context.Context, location string) error {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	store, err := anystore.Open(ctx, location, anystore.Options{})
	if err != nil {
		return err
	}
	node, err := troupe.Start(ctx, troupe.Config{
		Aggregates: []domain.Definition{alarms}, Sagas: []*saga.Saga{notice}, Projections: []saga.AnyProjection{listing}, Store: store, Public: ":0",
	})
	if err != nil {
		return err
	}
	if _, err := node.Send(ctx, set.To("morning", none{}).WaitFor(domain.Handled("home", "listing"))); err != nil {
		return err
	}
	fmt.Println("ready")
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
