package docs_test

import (
	"context"
	"log"
	"log/slog"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store/memory"
)

// The bank that the manual's examples share.

type Account struct {
	Balance int64 `json:"balance"`
}

type Amount struct {
	Pence int64 `json:"pence"`
}

type Transfer struct {
	To string `json:"to"`
	Amount
}

var (
	account = domain.Kind{Context: "bank", Name: "account"}

	open   = domain.NewCommand[Amount](account, "open", domain.Creates)
	send   = domain.NewCommand[Transfer](account, "send")
	credit = domain.NewCommand[Amount](account, "credit", domain.Internal)

	credited = domain.NewEvent[Amount](account, "credited")
	sent     = domain.NewEvent[Transfer](account, "sent")

	errOverdrawn = domain.NewRejection(account, "overdrawn")
)

var accounts = domain.NewAggregate(account,
	domain.Handle(open, receive),
	domain.Handle(credit, receive),
	domain.Handle(send, func(a Account, c Transfer) (domain.Events, error) {
		if c.Pence < 1 || c.Pence > a.Balance {
			return nil, errOverdrawn.Withf("you can send 1 to %d", a.Balance).WithDetails(a)
		}
		return sent.Of(c), nil
	}),
	domain.Apply(credited, func(a *Account, e Amount) { a.Balance += e.Pence }),
	domain.Apply(sent, func(a *Account, e Transfer) { a.Balance -= e.Pence }),
)

func receive(_ Account, c Amount) (domain.Events, error) { return credited.Of(c), nil }

var ctx = context.Background()

// start runs the bank, by default in memory.
func start(config troupe.Config) (node *troupe.Node, stop func()) {
	if config.Aggregates == nil {
		config.Aggregates = []domain.Definition{accounts}
	}
	if config.Store == nil {
		config.Store = memory.New()
	}
	config.Logger = slog.New(slog.DiscardHandler)
	node = must(troupe.Start(ctx, config))
	return node, func() { must(node, node.Stop(ctx)) }
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
