// Package ours is troupe in each setting that is measured. All but the channel
// and the command caller go through a node's public API, with default settings.
package ours

import (
	"context"
	"errors"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Account is the state of the aggregate, and the row of its projection.
type Account struct {
	Balance int64 `json:"balance"`
}

var (
	kind = domain.Kind{Context: "bank", Name: "account"}
	pay  = domain.NewCommand[load.Payment](kind, "pay", domain.MayCreate)
	paid = domain.NewEvent[load.Payment](kind, "paid")

	accounts = domain.NewAggregate(kind, domain.Handle(pay, accept[Account]), domain.Apply(paid, credit))

	// Balances has a row for each account.
	Balances = saga.NewProjection("bank", "balances", saga.Project(paid, func(rows *saga.Rows[Account], e load.Payment) error {
		rows.Update(rows.Source.ID, func(a *Account) { credit(a, e) })
		return nil
	}))
)

func accept[S any](_ S, c load.Payment) (domain.Events, error) { return paid.Of(c), nil }

func credit(a *Account, e load.Payment) { a.Balance += e.Amount }

func payment(command load.Command) domain.Request {
	return pay.To(command.Key, command.Body.Payment).WithRequestID(command.RequestID)
}

// Balance reads an account. One that does not exist has nothing.
func Balance(ctx context.Context, node *troupe.Node, key string) (int64, error) {
	state, err := stateOf(ctx, node, accounts, key)
	return state.Balance, err
}

func stateOf[S any](ctx context.Context, node *troupe.Node, aggregate *domain.Aggregate[S], key string) (S, error) {
	state, err := troupe.State(ctx, node, aggregate, key)
	if errors.Is(err, domain.ErrNotFound) {
		err = nil
	}
	return state.Value, err
}

// SumRows adds up the rows of a revision of [Balances].
func SumRows(ctx context.Context, node *troupe.Node, projection *saga.Projection[Account]) (sum int64, err error) {
	for r, more := (domain.Range{Limit: 1000}), true; more; more = r.After != "" {
		page, err := troupe.View(node, projection).List(ctx, r)
		if err != nil {
			return 0, err
		}
		for _, row := range page.Rows {
			sum += row.Value.Balance
		}
		r.After = page.Next
	}
	return sum, nil
}
