// Bank is the smallest whole troupe program: one aggregate with two commands.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

type Account struct{ Balance uint64 }

type Amount struct{ Pence uint32 }

var (
	account   = domain.Kind{Context: "bank", Name: "account"}
	deposit   = domain.NewCommand[Amount](account, "deposit", domain.MayCreate)
	withdraw  = domain.NewCommand[Amount](account, "withdraw")
	deposited = domain.NewEvent[Amount](account, "deposited")
	withdrawn = domain.NewEvent[Amount](account, "withdrawn")
	overdrawn = domain.NewRejection(account, "overdrawn")
)

var accounts = domain.NewAggregate(account,
	domain.Handle(deposit, func(_ Account, c Amount) (domain.Events, error) { return deposited.Of(c), nil }),
	domain.Handle(withdraw, func(a Account, c Amount) (domain.Events, error) {
		if uint64(c.Pence) > a.Balance {
			return nil, overdrawn.Withf("only %d left", a.Balance)
		}
		return withdrawn.Of(c), nil
	}),
	domain.Apply(deposited, func(a *Account, e Amount) { a.Balance += uint64(e.Pence) }),
	domain.Apply(withdrawn, func(a *Account, e Amount) { a.Balance -= uint64(e.Pence) }),
)

func main() {
	ctx := context.Background()
	node, err := troupe.Start(ctx, troupe.Config{Aggregates: []domain.Definition{accounts}})
	if err != nil {
		log.Fatal(err)
	}
	defer node.Stop(ctx)

	salary := deposit.To("ann", Amount{100}).WithRequestID("salary-may")
	for _, request := range []domain.Request{salary, salary, withdraw.To("ann", Amount{150})} {
		result, err := node.Send(ctx, request)
		fmt.Println("version:", result.Version, "duplicate:", result.Duplicate, "error:", err)
	}
}
