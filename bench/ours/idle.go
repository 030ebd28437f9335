package ours

import (
	"context"
	"fmt"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// BesideIdle has 25 sagas and 25 projections of an event that the accounts could have, but never do.
var BesideIdle = load.NewSide("troupe with 50 idle subscriptions", load.Directory, openIdle)

func openIdle(ctx context.Context, site load.Site) (load.System, error) {
	refunded := domain.NewEvent[load.Payment](kind, "refunded")
	config := troupe.Config{Aggregates: []domain.Definition{
		domain.NewAggregate(kind, domain.Handle(pay, accept[Account]), domain.Apply(paid, credit), domain.Apply(refunded, credit)),
	}}
	for i := range 25 {
		config.Sagas = append(config.Sagas, saga.New("bank", fmt.Sprint("saga-", i),
			saga.On(refunded, func(context.Context, *saga.Run, load.Payment) error { return nil })))
		config.Projections = append(config.Projections, saga.NewProjection("bank", fmt.Sprint("rows-", i),
			saga.Project(refunded, func(*saga.Rows[Account], load.Payment) error { return nil })))
	}
	return Start(ctx, site, config)
}
