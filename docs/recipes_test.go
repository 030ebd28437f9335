package docs_test

import (
	"fmt"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

type Parcel struct{ Booked, Delivered, Closed bool }

type Report struct{}

func Example_webhookBeforeItsAggregate() {
	var (
		parcel    = domain.Kind{Context: "post", Name: "parcel"}
		booked    = domain.NewEvent[Report](parcel, "booked")
		delivered = domain.NewEvent[Report](parcel, "delivered")
		closed    = domain.NewEvent[Report](parcel, "closed")
	)
	book := domain.NewCommand[Report](parcel, "book", domain.MayCreate)
	report := domain.NewCommand[Report](parcel, "report-delivery", domain.MayCreate, domain.Allow(domain.Roles("carrier")))

	parcels := domain.NewAggregate(parcel,
		domain.Handle(book, func(p Parcel, c Report) (domain.Events, error) {
			switch {
			case p.Booked:
				return nil, domain.ErrExists
			case p.Delivered:
				return booked.Of(c).And(closed.Of(c)), nil
			}
			return booked.Of(c), nil
		}),
		domain.Handle(report, func(p Parcel, c Report) (domain.Events, error) {
			if p.Booked && !p.Closed {
				return delivered.Of(c).And(closed.Of(c)), nil
			}
			return delivered.Of(c), nil
		}),
		domain.Apply(booked, func(p *Parcel, _ Report) { p.Booked = true }),
		domain.Apply(delivered, func(p *Parcel, _ Report) { p.Delivered = true }),
		domain.Apply(closed, func(p *Parcel, _ Report) { p.Closed = true }),
	)

	node, stop := start(troupe.Config{Aggregates: []domain.Definition{parcels}})
	defer stop()
	carrier := troupe.As(ctx, domain.Principal{Operator: "fast-freight", Roles: []string{"carrier"}})
	must(node.Send(carrier, report.To("p1", Report{}).WithRequestID("event-17")))
	must(node.Send(ctx, book.To("p1", Report{})))
	fmt.Printf("%+v\n", must(troupe.State(ctx, node, parcels, "p1")).Value)
	// Output: {Booked:true Delivered:true Closed:true}
}
