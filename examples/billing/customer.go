package main

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/mail"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Customer has its owner's UUID as its id.
type Customer struct {
	SignUp
	Status string          `json:"status"` // "new", "active" or "declined"
	Price  decimal.Decimal `json:"price"`  // zero unless it is subscribed
	Credit decimal.Decimal `json:"credit"`
}

// SignUp is what a new customer says of itself.
type SignUp struct {
	Email string `json:"email" troupe:"required,personal"`
	Zone  string `json:"zone" troupe:"required"`
}

// Validate runs before the command reaches its aggregate.
func (s SignUp) Validate(v *domain.Violations) {
	if parsed, err := mail.ParseAddress(s.Email); err != nil || parsed.Address != s.Email {
		v.Addf("email", "is no e-mail address")
	}
	if _, err := monthly(s.Zone); err != nil {
		v.Addf("zone", "is no time zone, such as Europe/London")
	}
}

// monthly is midnight on the first of each month, where the customer lives.
func monthly(zone string) (domain.Schedule, error) { return domain.NewSchedule("0 0 1 * *", zone) }

// Money is an amount in pounds.
type Money struct {
	Amount decimal.Decimal `json:"amount" troupe:"required"`
}

// Validate allows only whole pence above zero.
func (m Money) Validate(v *domain.Violations) {
	if !m.Amount.IsPositive() || !m.Amount.Equal(m.Amount.Truncate(2)) {
		v.Addf("amount", "must be above zero, in whole pence")
	}
}

// Transfer moves credit to another customer.
type Transfer struct {
	To uuid.UUID `json:"to" troupe:"required"`
	Money
}

// Renewal is one month that a customer owes for.
type Renewal struct {
	Price decimal.Decimal  `json:"price"`
	From  domain.ZonedTime `json:"from"`
}

type none struct{}

var (
	customer = domain.Kind{Context: "billing", Name: "customer"}

	signUp      = domain.NewCommand[SignUp](customer, "sign-up", domain.Creates, domain.Allow(byCustomer))
	subscribe   = domain.NewCommand[Money](customer, "subscribe", domain.Allow(byCustomer))
	unsubscribe = domain.NewCommand[none](customer, "unsubscribe", domain.Allow(byCustomerOrAdmin))
	transfer    = domain.NewCommand[Transfer](customer, "transfer", domain.Allow(byCustomer))
	grant       = domain.NewCommand[Money](customer, "grant", domain.Allow(byAdmin))
	activate    = domain.NewCommand[none](customer, "activate", domain.Internal)
	decline     = domain.NewCommand[none](customer, "decline", domain.Internal)
	receive     = domain.NewCommand[Money](customer, "receive", domain.Internal)

	signedUp     = domain.NewEvent[SignUp](customer, "signed-up")
	activated    = domain.NewEvent[none](customer, "activated")
	declined     = domain.NewEvent[none](customer, "declined")
	subscribed   = domain.NewEvent[Money](customer, "subscribed")
	unsubscribed = domain.NewEvent[none](customer, "unsubscribed")
	renewed      = domain.NewEvent[Renewal](customer, "renewed")
	credited     = domain.NewEvent[Money](customer, "credited")
	sent         = domain.NewEvent[Transfer](customer, "sent")

	renewal = domain.NewTimer[none](customer, "renewal")

	errInactive = domain.NewRejection(customer, "inactive")
	errShort    = domain.NewRejection(customer, "short")
)

var customers = domain.NewAggregate(customer,
	domain.HandleWith(signUp, func(d domain.Decision, _ Customer, c SignUp) (domain.Events, error) {
		if d.Ref.ID != d.Sender.Owner {
			return nil, domain.ErrInvalid.Withf("a customer signs up under its own id")
		}
		return signedUp.Of(c), nil
	}),
	domain.Handle(activate, func(Customer, none) (domain.Events, error) { return activated.Of(none{}), nil }),
	domain.Handle(decline, func(Customer, none) (domain.Events, error) { return declined.Of(none{}), nil }),

	domain.HandleWith(subscribe, func(d domain.Decision, c Customer, price Money) (domain.Events, error) {
		if c.Status != "active" {
			return nil, errInactive
		}
		if !c.Price.IsZero() {
			return subscribed.Of(price), nil // the new price counts from the next renewal
		}
		schedule, noSchedule := monthly(c.Zone)
		first, noFirst := c.renew(price.Amount, d.Time)
		return subscribed.Of(price).And(first).And(renewal.Every(schedule, none{})), errors.Join(noSchedule, noFirst)
	}),
	domain.OnTimerWith(renewal, func(d domain.Decision, c Customer, _ none) (domain.Events, error) { return c.renew(c.Price, d.Due) }),
	domain.Handle(unsubscribe, func(Customer, none) (domain.Events, error) { return unsubscribed.Of(none{}).And(renewal.Cancel()), nil }),

	domain.Handle(grant, credit),
	domain.Handle(receive, credit),
	domain.Handle(transfer, func(c Customer, t Transfer) (domain.Events, error) {
		if t.Amount.GreaterThan(c.Credit) {
			return nil, errShort.Withf("the credit is %s", c.Credit)
		}
		return sent.Of(t), nil
	}),

	domain.Apply(signedUp, func(c *Customer, e SignUp) { c.SignUp, c.Status = e, "new" }),
	domain.Apply(activated, func(c *Customer, _ none) { c.Status = "active" }),
	domain.Apply(declined, func(c *Customer, _ none) { c.Status = "declined" }),
	domain.Apply(subscribed, func(c *Customer, e Money) { c.Price = e.Amount }),
	domain.Apply(unsubscribed, func(c *Customer, _ none) { c.Price = decimal.Zero }),
	domain.Apply(renewed, func(*Customer, Renewal) {}),
	domain.Apply(credited, func(c *Customer, e Money) { c.Credit = c.Credit.Add(e.Amount) }),
	domain.Apply(sent, func(c *Customer, e Transfer) { c.Credit = c.Credit.Sub(e.Amount) }),
).ReadableBy(byCustomerOrAdmin).ForgettableBy(byCustomerOrAdmin).DeletableBy(byAdmin)

func (c Customer) renew(price decimal.Decimal, at time.Time) (domain.Events, error) {
	from, err := domain.NewZonedTime(at, c.Zone)
	return renewed.Of(Renewal{price, from}), err
}

func credit(c Customer, m Money) (domain.Events, error) {
	if c.Status != "active" {
		return nil, errInactive
	}
	return credited.Of(m), nil
}

var transfers = saga.New("billing", "transfers",
	saga.On(sent, func(ctx context.Context, run *saga.Run, t Transfer) error {
		_, err := run.Call(ctx, receive.To(t.To.String(), t.Money).ForOwner(t.To.String()))
		return err
	}),
	saga.OnRejected(receive, func(ctx context.Context, run *saga.Run, back saga.Rejected[Money]) error {
		_, err := run.Call(ctx, receive.To(run.Source.ID, back.Body))
		return err
	}),
)

// An address is an aggregate of its own, which can be created only once. That makes it unique in its tenant.
var (
	address = domain.Kind{Context: "billing", Name: "address"}
	claim   = domain.NewCommand[Claim](address, "claim", domain.Creates, domain.Internal)
	claimed = domain.NewEvent[Claim](address, "claimed")

	addresses = domain.NewAggregate(address,
		domain.Handle(claim, func(_, c Claim) (domain.Events, error) { return claimed.Of(c), nil }),
		domain.Apply(claimed, func(holder *Claim, e Claim) { *holder = e }),
	).ReadableBy(byAdmin)
)

// Claim says whose an address is.
type Claim struct {
	Customer string `json:"customer"`
}

// addressID is a hash, since an address may have characters that an id may not.
func addressID(email string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(email)))
	return hex.EncodeToString(sum[:])
}

var onboarding = saga.New("billing", "onboarding",
	saga.Calls(claim, activate, decline),
	saga.On(signedUp, func(ctx context.Context, run *saga.Run, e SignUp) error {
		_, err := run.Call(ctx, claim.To(addressID(e.Email), Claim{run.Source.ID}).ForService())
		switch {
		case errors.Is(err, domain.ErrExists):
			run.Then(decline.To(run.Source.ID, none{}))
		case err == nil:
			run.Then(activate.To(run.Source.ID, none{}))
		default:
			return err
		}
		return nil
	}),
)
