// Package crm is a service for the tests of erasure. It gets a customer's e-mail address into
// every place where troupe can keep a value.
package crm

import (
	"context"
	"fmt"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

type (
	// Person is a customer's state, its row, and the body of most commands and events.
	Person struct {
		Email  string `json:"email,omitzero" troupe:"personal"`
		Amount int    `json:"amount,omitzero"`
	}
	// Order names the customer whose state its saga reads.
	Order struct {
		Customer string `json:"customer"`
	}
)

// The declarations of the service.
var (
	Customer = domain.Kind{Context: "crm", Name: "customer"}
	Parcel   = domain.Kind{Context: "crm", Name: "parcel"}

	Greeting = domain.NewReply[Person]()
	// Register sets a reminder, and is rejected with the address if that is the same as before.
	Register = domain.NewCommand[Person](Customer, "register", domain.MayCreate, domain.Replies(Greeting))
	// Pay has the saga Payouts pay the address.
	Pay = domain.NewCommand[Person](Customer, "pay")
	// Ship has the saga Shipping read a customer, and be rejected by it.
	Ship = domain.NewCommand[Order](Parcel, "ship", domain.Creates)

	Registered = domain.NewEvent[Person](Customer, "registered")
	Paid       = domain.NewEvent[Person](Customer, "paid")
	shipped    = domain.NewEvent[Order](Parcel, "shipped")
	reminder   = domain.NewTimer[Person](Customer, "reminder")

	ErrKnown = domain.NewRejection(Customer, "known")

	Customers = domain.NewAggregate(Customer,
		domain.Handle(Register, func(known, p Person) (domain.Events, error) {
			if known.Email == p.Email {
				return nil, ErrKnown.Withf("%s is known", p.Email)
			}
			return Registered.Of(p).And(reminder.Set(time.Hour, p)).And(Greeting.Of(p)), nil
		}),
		domain.Handle(Pay, func(_, p Person) (domain.Events, error) { return Paid.Of(p), nil }),
		domain.OnTimer(reminder, func(_, p Person) (domain.Events, error) { return Registered.Of(p), nil }),
		domain.Apply(Registered, func(state *Person, p Person) { state.Email = p.Email }),
		domain.Apply(Paid, func(state *Person, p Person) { state.Amount += p.Amount }),
	).Publishes(Registered, Paid)

	parcels = domain.NewAggregate(Parcel,
		domain.Handle(Ship, func(_, o Order) (domain.Events, error) { return shipped.Of(o), nil }),
		domain.Apply(shipped, func(state *Order, o Order) { *state = o }),
	)

	// People has a row for each customer, and an index of their addresses.
	People = saga.NewProjection("crm", "people",
		saga.Project(Registered, func(rows *saga.Rows[Person], p Person) error {
			rows.Put(rows.Source.ID, p)
			return nil
		}),
		saga.Project(domain.Forgotten(Customer), func(rows *saga.Rows[Person], _ domain.Empty) error {
			rows.Update(rows.Source.ID, func(row *Person) { row.Email = "" })
			return nil
		}),
		saga.Project(domain.Deleted(Customer), func(rows *saga.Rows[Person], _ domain.Empty) error {
			rows.Delete(rows.Source.ID)
			return nil
		}),
	).WithIndexes(domain.NewIndex("by-email", domain.NewField("email", func(p Person) string { return p.Email }))).Published()

	// Shipping is parked by the customer's rejection, which quotes the address.
	Shipping = saga.New("crm", "shipping", saga.Calls(Register), saga.On(shipped, func(ctx context.Context, run *saga.Run, o Order) error {
		customer, err := saga.State(ctx, run, Customers, o.Customer)
		if err == nil {
			_, err = run.Call(ctx, Register.To(o.Customer, Person{Email: customer.Value.Email}))
		}
		return err
	}))
)

// Payouts returns a saga that stores the payee in a step, and then pays. If that fails, it is parked with a reason that quotes the payee.
func Payouts(pay func(Person) error) *saga.Saga {
	return saga.New("crm", "payouts", saga.On(Paid, func(ctx context.Context, run *saga.Run, p Person) error {
		payee, err := saga.Step(ctx, run, "look-up", func(context.Context, string) (string, error) { return p.Email, nil })
		if err != nil {
			return err
		}
		if err := pay(p); err != nil {
			return saga.Unrecoverable(fmt.Errorf("pay %s: %w", payee, err))
		}
		return nil
	}))
}

// Configure gives a node the service, with short intervals and many snapshots.
func Configure(config *troupe.Config, pay func(Person) error) {
	config.Aggregates = []domain.Definition{Customers, parcels}
	config.Sagas, config.Projections = []*saga.Saga{Payouts(pay), Shipping}, []saga.AnyProjection{People}
	config.SnapshotInterval, config.Subscriptions.SaveInterval, config.Timeouts.Poll = 2, 10*time.Millisecond, 10*time.Millisecond
}
