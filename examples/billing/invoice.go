package main

import (
	"time"

	"github.com/troupe/troupe/domain"
)

// Terms say how patient an invoice is.
type Terms struct{ Dunning, Deadline time.Duration }

// maxAttempts is how often an invoice is charged before it lapses.
const maxAttempts = 3

// Invoice has its number as its id. It is settled once it is both paid and cleared of fraud, in either order.
type Invoice struct {
	Issue
	Status  string `json:"status"` // "open", "settled", "lapsed" or "refunded"
	Paid    bool   `json:"paid"`
	Cleared bool   `json:"cleared"`
	// Attempt counts the charges. Charging says that the provider has yet to tell how the last has ended.
	Attempt  int  `json:"attempt"`
	Charging bool `json:"charging"`
}

// Issue is what an invoice is for.
type Issue struct {
	Customer string `json:"customer"`
	Renewal
}

// Charge is one attempt to be paid.
type Charge struct {
	Attempt int `json:"attempt" troupe:"required"`
}

// ChargeResult is the body of the provider's webhook.
type ChargeResult struct {
	Charge
	Succeeded bool `json:"succeeded" troupe:"required"`
}

// Refund says who gave an invoice's money back. It is nobody if that came after the invoice had lapsed.
type Refund struct {
	Money
	By string `json:"by,omitzero"`
}

// Reason says why an invoice has lapsed.
type Reason struct {
	Reason string `json:"reason"`
}

var (
	invoice = domain.Kind{Context: "billing", Name: "invoice"}

	issue        = domain.NewCommand[Issue](invoice, "issue", domain.Creates, domain.Internal)
	clearOfFraud = domain.NewCommand[none](invoice, "clear", domain.Internal)
	abandon      = domain.NewCommand[Reason](invoice, "abandon", domain.Internal)
	reportCharge = domain.NewCommand[ChargeResult](invoice, "report-charge", domain.Allow(byProvider))
	refund       = domain.NewCommand[none](invoice, "refund", domain.Allow(byAdmin))

	issued       = domain.NewEvent[Issue](invoice, "issued")
	chargeDue    = domain.NewEvent[Charge](invoice, "charge-due")
	chargeFailed = domain.NewEvent[Charge](invoice, "charge-failed")
	paid         = domain.NewEvent[Money](invoice, "paid")
	cleared      = domain.NewEvent[none](invoice, "cleared")
	settled      = domain.NewEvent[none](invoice, "settled")
	lapsed       = domain.NewEvent[Reason](invoice, "lapsed")
	refunded     = domain.NewEvent[Refund](invoice, "refunded")

	dunning  = domain.NewTimer[none](invoice, "dunning")
	deadline = domain.NewTimer[none](invoice, "deadline")

	errNotSettled = domain.NewRejection(invoice, "not-settled")
)

func invoices(terms Terms) *domain.Aggregate[Invoice] {
	return domain.NewAggregate(invoice,
		domain.Handle(issue, func(_ Invoice, c Issue) (domain.Events, error) {
			return issued.Of(c).And(chargeDue.Of(Charge{1})).And(deadline.Set(terms.Deadline, none{})), nil
		}),
		domain.Handle(reportCharge, terms.chargeEnded),
		domain.OnTimer(dunning, func(i Invoice, _ none) (domain.Events, error) { return chargeDue.Of(Charge{i.Attempt + 1}), nil }),
		domain.Handle(clearOfFraud, func(i Invoice, _ none) (domain.Events, error) {
			i.Cleared = true
			return cleared.Of(none{}).And(i.settleIfReady()), nil
		}),
		domain.Handle(abandon, func(i Invoice, why Reason) (domain.Events, error) { return i.lapse(why.Reason), nil }),
		domain.OnTimer(deadline, func(i Invoice, _ none) (domain.Events, error) {
			return i.lapse("it was not paid and cleared in time"), nil
		}),
		domain.HandleWith(refund, func(d domain.Decision, i Invoice, _ none) (domain.Events, error) {
			if i.Status != "settled" {
				return nil, errNotSettled.Withf("the invoice is %s", i.Status)
			}
			return refunded.Of(Refund{Money{i.Price}, d.Sender.Operator}), nil
		}),

		domain.Apply(issued, func(i *Invoice, e Issue) { i.Issue, i.Status = e, "open" }),
		domain.Apply(chargeDue, func(i *Invoice, e Charge) { i.Attempt, i.Charging = e.Attempt, true }),
		domain.Apply(chargeFailed, func(i *Invoice, _ Charge) { i.Charging = false }),
		domain.Apply(paid, func(i *Invoice, _ Money) { i.Paid, i.Charging = true, false }),
		domain.Apply(cleared, func(i *Invoice, _ none) { i.Cleared = true }),
		domain.Apply(settled, func(i *Invoice, _ none) { i.Status = "settled" }),
		domain.Apply(lapsed, func(i *Invoice, _ Reason) { i.Status = "lapsed" }),
		domain.Apply(refunded, func(i *Invoice, _ Refund) { i.Status = "refunded" }),
	).ReadableBy(byCustomerOrAdmin)
}

func (t Terms) chargeEnded(i Invoice, result ChargeResult) (domain.Events, error) {
	switch {
	case !i.Charging || result.Attempt != i.Attempt:
		return nil, domain.ErrRefused.Withf("attempt %d is not under way", result.Attempt)
	case result.Succeeded && i.Status == "lapsed":
		return paid.Of(Money{i.Price}).And(refunded.Of(Refund{Money: Money{i.Price}})), nil
	case result.Succeeded:
		i.Paid = true
		return paid.Of(Money{i.Price}).And(i.settleIfReady()), nil
	case i.Status == "open" && i.Attempt < maxAttempts:
		return chargeFailed.Of(result.Charge).And(dunning.Set(t.Dunning, none{})), nil
	}
	return chargeFailed.Of(result.Charge).And(i.lapse("every charge has failed")), nil
}

func (i Invoice) settleIfReady() domain.Events {
	if i.Status != "open" || !i.Paid || !i.Cleared {
		return nil
	}
	return settled.Of(none{}).And(deadline.Cancel())
}

// lapse ends an open invoice, and gives back what was paid.
func (i Invoice) lapse(reason string) domain.Events {
	if i.Status != "open" {
		return nil
	}
	events := lapsed.Of(Reason{reason}).And(deadline.Cancel()).And(dunning.Cancel())
	if i.Paid {
		events = events.And(refunded.Of(Refund{Money: Money{i.Price}}))
	}
	return events
}
