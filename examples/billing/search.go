package main

import (
	"strings"

	"github.com/shopspring/decimal"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Receivable is an invoice that is neither paid nor given up. It is overdue once a charge has failed.
type Receivable struct {
	Issue
	Overdue bool `json:"overdue"`
}

var (
	owed   = domain.NewField("amount", func(r Receivable) decimal.Decimal { return r.Price })
	debtor = domain.NewField("customer", func(r Receivable) string { return r.Customer })
	since  = domain.NewField("from", func(r Receivable) domain.ZonedTime { return r.From })

	overdue  = domain.NewIndex("overdue", owed).Only(func(r Receivable) bool { return r.Overdue })
	byDebtor = domain.NewIndex("by-customer", debtor, since)
)

// receivables tells administrators whom to chase first: GET /billing/views/receivables?index=overdue&order=desc.
var receivables = saga.NewProjection("billing", "receivables",
	saga.Project(issued, func(rows *saga.Rows[Receivable], e Issue) error {
		rows.Put(rows.Source.ID, Receivable{Issue: e})
		return nil
	}),
	saga.Project(chargeFailed, func(rows *saga.Rows[Receivable], _ Charge) error {
		if r, found := rows.Get(rows.Source.ID); found { // a charge can also fail after its invoice has lapsed
			rows.Put(rows.Source.ID, Receivable{r.Issue, true})
		}
		return nil
	}),
	closeOn(paid), closeOn(lapsed),
).WithIndexes(overdue, byDebtor).ReadableBy(byAdmin).Published()

func closeOn[E any](event domain.Event[E]) saga.ProjectionRule[Receivable] {
	return saga.Project(event, func(rows *saga.Rows[Receivable], _ E) error {
		rows.Delete(rows.Source.ID)
		return nil
	})
}

// Contact is how a customer is reached.
type Contact struct {
	Email string `json:"email"`
}

var (
	email   = domain.NewField("email", func(c Contact) string { return strings.ToLower(c.Email) })
	byEmail = domain.NewIndex("by-email", email)
)

// directory finds customers as an administrator types: GET /billing/views/directory?index=by-email&email.prefix=ann.
var directory = saga.NewProjection("billing", "directory",
	saga.Project(signedUp, func(rows *saga.Rows[Contact], e SignUp) error {
		rows.Put(rows.Source.ID, Contact{e.Email})
		return nil
	}),
	saga.Project(declined, func(rows *saga.Rows[Contact], _ none) error {
		rows.Delete(rows.Source.ID)
		return nil
	}),
).WithIndexes(byEmail).ReadableBy(byAdmin).Published()
