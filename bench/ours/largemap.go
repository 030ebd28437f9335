package ours

import (
	"context"
	"errors"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
)

// LargeMap sends the usual command to accounts that each hold a map of 10,000 entries, with the state
// check at its default. Each decision reads one entry, and each event changes one.
var LargeMap = load.NewSide("troupe on Pebble, a map of 10,000", load.Directory, openLargeMap)

const invoices = 10_000

type ledger struct {
	Payments int                `json:"payments"`
	Invoices map[string]invoice `json:"invoices"`
}

type invoice struct {
	Currency string `json:"currency"`
	Paid     int64  `json:"paid"`
}

// next is the key of the invoice that gets the next payment.
func (l *ledger) next() string { return load.Key(l.Payments % invoices) }

var (
	openLedger   = domain.NewCommand[struct{}](kind, "open-ledger", domain.Creates)
	ledgerOpened = domain.NewEvent[struct{}](kind, "ledger-opened")

	ledgers = domain.NewAggregate(kind,
		domain.Handle(openLedger, func(_ ledger, c struct{}) (domain.Events, error) { return ledgerOpened.Of(c), nil }),
		domain.Handle(pay, func(l ledger, c load.Payment) (domain.Events, error) {
			if l.Invoices[l.next()].Currency != c.Currency {
				return nil, errors.New("the invoice is in another currency")
			}
			return paid.Of(c), nil
		}),
		domain.Apply(ledgerOpened, func(l *ledger, _ struct{}) {
			l.Invoices = map[string]invoice{}
			for i := range invoices {
				l.Invoices[load.Key(i)] = invoice{Currency: load.Penny.Currency}
			}
		}),
		domain.Apply(paid, func(l *ledger, e load.Payment) {
			l.Invoices[l.next()] = invoice{e.Currency, l.Invoices[l.next()].Paid + e.Amount}
			l.Payments++
		}),
	)
)

func openLargeMap(ctx context.Context, site load.Site) (load.System, error) {
	b, err := Start(ctx, site, troupe.Config{Aggregates: []domain.Definition{ledgers}})
	if err != nil {
		return nil, err
	}
	b.balance = func(ctx context.Context, node *troupe.Node, key string) (sum int64, err error) {
		state, err := stateOf(ctx, node, ledgers, key)
		for _, invoice := range state.Invoices {
			sum += invoice.Paid
		}
		return sum, err
	}
	return b, onceEach(ctx, reached{b, func(ctx context.Context, c load.Command) error { return b.send(ctx, openLedger.To(c.Key, struct{}{})) }}, site)
}
