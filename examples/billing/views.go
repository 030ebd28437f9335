package main

import (
	"github.com/shopspring/decimal"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Line is one invoice on a customer's statement.
type Line struct {
	Renewal
	Status string `json:"status"`
}

// statements has a row for each invoice. A customer is served only its own.
var statements = saga.NewProjection("billing", "statements",
	saga.Project(issued, func(rows *saga.Rows[Line], e Issue) error {
		rows.Put(rows.Source.ID, Line{e.Renewal, "open"})
		return nil
	}),
	markAs(settled, "settled"), markAs(lapsed, "lapsed"), markAs(refunded, "refunded"),
).PerOwner().ReadableBy(byCustomer).Published()

func markAs[E any](event domain.Event[E], status string) saga.ProjectionRule[Line] {
	return saga.Project(event, func(rows *saga.Rows[Line], _ E) error {
		rows.Update(rows.Source.ID, func(line *Line) { line.Status = status })
		return nil
	})
}

// revenue has a row for each month, such as "2027-01". Only administrators may read it.
var revenue = saga.NewProjection("billing", "revenue",
	saga.Project(paid, func(rows *saga.Rows[Money], e Money) error { return book(rows, e.Amount) }),
	saga.Project(refunded, func(rows *saga.Rows[Money], e Refund) error { return book(rows, e.Amount.Neg()) }),
).ReadableBy(byAdmin).Published()

func book(rows *saga.Rows[Money], amount decimal.Decimal) error {
	rows.Update(rows.Time.Format("2006-01"), func(month *Money) { month.Amount = month.Amount.Add(amount) })
	return nil
}
