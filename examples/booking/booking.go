package main

import (
	"time"

	"github.com/troupe/troupe/domain"
)

// Booking is a seat that is held for a while, and lost unless it is paid for.
type Booking struct {
	Seat   string `json:"seat"`
	Status string `json:"status"` // "held", "paid" or "expired"
}

// Hold asks for a seat to be held.
type Hold struct {
	Seat string        `json:"seat"`
	For  time.Duration `json:"for"`
}

type none struct{}

var (
	booking = domain.Kind{Context: "theatre", Name: "booking"}

	hold = domain.NewCommand[Hold](booking, "hold", domain.Creates)
	pay  = domain.NewCommand[none](booking, "pay")

	held    = domain.NewEvent[Hold](booking, "held")
	paid    = domain.NewEvent[none](booking, "paid")
	expired = domain.NewEvent[none](booking, "expired")

	expiry = domain.NewTimer[none](booking, "expiry")

	errNotHeld = domain.NewRejection(booking, "not-held")
)

var bookings = domain.NewAggregate(booking,
	domain.Handle(hold, func(_ Booking, c Hold) (domain.Events, error) {
		return held.Of(c).And(expiry.Set(c.For, none{})), nil
	}),
	domain.Handle(pay, func(b Booking, _ none) (domain.Events, error) {
		if b.Status != "held" {
			return nil, errNotHeld.Withf("the booking is %s", b.Status)
		}
		return paid.Of(none{}).And(expiry.Cancel()), nil
	}),
	// It need not ask whether the booking was paid: a cancelled timer never fires.
	domain.OnTimer(expiry, func(Booking, none) (domain.Events, error) { return expired.Of(none{}), nil }),

	domain.Apply(held, func(b *Booking, e Hold) { *b = Booking{e.Seat, "held"} }),
	domain.Apply(paid, func(b *Booking, _ none) { b.Status = "paid" }),
	domain.Apply(expired, func(b *Booking, _ none) { b.Status = "expired" }),
)
