package main

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Number is an invoice's place in its tenant's series.
type Number struct {
	Number int64 `json:"number"`
}

func (n Number) String() string { return fmt.Sprintf("INV-%06d", n.Number) }

var (
	counter  = domain.Kind{Context: "billing", Name: "series"}
	numbered = domain.NewReply[Number]()
	draw     = domain.NewCommand[none](counter, "draw", domain.MayCreate, domain.Internal, domain.Replies(numbered))
	drawn    = domain.NewEvent[Number](counter, "drawn")

	series = domain.NewAggregate(counter,
		domain.Handle(draw, func(last Number, _ none) (domain.Events, error) {
			next := Number{last.Number + 1}
			return drawn.Of(next).And(numbered.Of(next)), nil
		}),
		domain.Apply(drawn, func(last *Number, e Number) { *last = e }),
	).ReadableBy(byAdmin)
)

// invoicing leaves no gap: if it runs again, its draw is a repeat and gets the same number.
var invoicing = saga.New("billing", "invoicing",
	saga.Calls(draw, issue),
	saga.On(renewed, func(ctx context.Context, run *saga.Run, e Renewal) error {
		result, err := run.Call(ctx, draw.To("invoices", none{}).ForService())
		if err != nil {
			return err
		}
		number, err := numbered.In(result)
		if err == nil {
			run.Then(issue.To(number.String(), Issue{run.Source.ID, e}))
		}
		return err
	}),
)
