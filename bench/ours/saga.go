package ours

import (
	"context"
	"errors"
	"fmt"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Sagas sends a command whose event starts a saga, and waits until that has
// finished. The saga calls two other aggregates, one after the other, so each
// makes three commits.
var Sagas = load.NewSide("troupe's sagas of two commands", load.Database, openSagas)

var (
	transferKind = domain.Kind{Context: "bank", Name: "transfer"}
	order        = domain.NewCommand[load.Payment](transferKind, "order", domain.MayCreate)
	ordered      = domain.NewEvent[load.Payment](transferKind, "ordered")

	transfers = domain.NewAggregate(transferKind,
		domain.Handle(order, func(_ Account, c load.Payment) (domain.Events, error) { return ordered.Of(c), nil }),
		domain.Apply(ordered, credit),
	)

	settle = saga.New("bank", "settle", saga.Calls(pay), saga.On(ordered, func(ctx context.Context, run *saga.Run, e load.Payment) error {
		if _, err := run.Call(ctx, pay.To(run.Source.ID, e)); err != nil {
			return err
		}
		_, err := run.Call(ctx, pay.To(payeeOf(run.Source.ID), e))
		return err
	}))
)

func payeeOf(key string) string { return "payee-" + key }

func openSagas(ctx context.Context, site load.Site) (load.System, error) {
	b, err := Start(ctx, site, troupe.Config{Aggregates: []domain.Definition{accounts, transfers}, Sagas: []*saga.Saga{settle}})
	if err != nil {
		return nil, err
	}
	b.balance = settled
	finished := domain.Handled("bank", "settle")
	return reached{b, func(ctx context.Context, c load.Command) error {
		return b.send(ctx, order.To(c.Key, c.Body.Payment).WithRequestID(c.RequestID).WaitFor(finished))
	}}, nil
}

// settled returns what was ordered under a key, if both calls have paid just that.
func settled(ctx context.Context, node *troupe.Node, key string) (int64, error) {
	transfer, err := stateOf(ctx, node, transfers, key)
	first, firstErr := Balance(ctx, node, key)
	second, secondErr := Balance(ctx, node, payeeOf(key))
	if err = errors.Join(err, firstErr, secondErr); err == nil && (first != transfer.Balance || second != transfer.Balance) {
		err = fmt.Errorf("%s ordered %d, but its sagas paid %d and %d", key, transfer.Balance, first, second)
	}
	return transfer.Balance, err
}
