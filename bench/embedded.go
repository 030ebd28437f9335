package main

import (
	"context"
	"errors"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

type account struct {
	Balance int64 `json:"balance"`
}

var (
	kind = domain.Kind{Context: "bank", Name: "account"}
	pay  = domain.NewCommand[payment](kind, "pay", domain.MayCreate)
	paid = domain.NewEvent[payment](kind, "paid")

	accounts = domain.NewAggregate(kind,
		domain.Handle(pay, func(_ account, c payment) (domain.Events, error) { return paid.Of(c), nil }),
		domain.Apply(paid, func(a *account, e payment) { a.Balance += e.Amount }),
	)
)

// embedded is one troupe node with default settings, on Pebble.
type embedded struct {
	config troupe.Config
	node   *troupe.Node
}

func openEmbedded(ctx context.Context, dir string) (_ system, err error) {
	e := &embedded{config: troupe.Config{Aggregates: []domain.Definition{accounts}, Dir: dir}}
	e.node, err = troupe.Start(ctx, e.config)
	return e, err
}

func (e *embedded) send(ctx context.Context, key, requestID string, body payment) error {
	_, err := e.node.Send(ctx, pay.To(key, body).WithRequestID(requestID))
	return err
}

// total starts a new node, so that the states come from the disk.
func (e *embedded) total(ctx context.Context, keys []string) (sum int64, err error) {
	if err := e.node.Stop(ctx); err != nil {
		return 0, err
	}
	node, err := troupe.Start(ctx, e.config)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, node.Stop(ctx)) }()
	for _, key := range keys {
		state, err := troupe.State(ctx, node, accounts, key)
		if err != nil && !errors.Is(err, domain.ErrNotFound) {
			return 0, err
		}
		sum += state.Value.Balance
	}
	return sum, nil
}
