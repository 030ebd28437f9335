package main

import "github.com/troupe/troupe/domain"

type Account struct {
	Balance uint64 `json:"balance"`
}

type Amount struct {
	Pence uint32 `json:"pence"`
}

type Payment struct {
	To    string `json:"to"`
	Pence uint32 `json:"pence"`
}

var (
	account = domain.Kind{Context: "bank", Name: "account"}

	open    = domain.NewCommand[Amount](account, "open", domain.Creates)
	deposit = domain.NewCommand[Amount](account, "deposit")
	pay     = domain.NewCommand[Payment](account, "pay")
	refund  = domain.NewCommand[Amount](account, "refund", domain.Internal)

	deposited = domain.NewEvent[Amount](account, "deposited")
	paid      = domain.NewEvent[Payment](account, "paid")
	refunded  = domain.NewEvent[Amount](account, "refunded")

	errOverdrawn = domain.NewRejection(account, "overdrawn")
)

var accounts = domain.NewAggregate(account,
	domain.Handle(open, receive),
	domain.Handle(deposit, receive),
	domain.Handle(pay, func(a Account, c Payment) (domain.Events, error) {
		if uint64(c.Pence) > a.Balance {
			return nil, errOverdrawn.Withf("only %d left", a.Balance)
		}
		return paid.Of(c), nil
	}),
	domain.Handle(refund, func(_ Account, c Amount) (domain.Events, error) { return refunded.Of(c), nil }),
	domain.Apply(deposited, func(a *Account, e Amount) { a.Balance += uint64(e.Pence) }),
	domain.Apply(paid, func(a *Account, e Payment) { a.Balance -= uint64(e.Pence) }),
	domain.Apply(refunded, func(a *Account, e Amount) { a.Balance += uint64(e.Pence) }),
)

func receive(_ Account, c Amount) (domain.Events, error) { return deposited.Of(c), nil }
