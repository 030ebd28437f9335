package ours

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Sagas sends a command whose event starts a saga, and waits until that has
// finished. The saga calls two other aggregates, one after the other, so each
// makes three commits.
var Sagas = load.NewSide("troupe's sagas of two commands", load.Database, openSagas)

// LocalSagas and RemoteSagas are the same on Pebble. In the second, the accounts belong to another service.
var (
	LocalSagas  = load.NewSide("sagas that call their own service", load.Directory, openSagas)
	RemoteSagas = load.NewSide("sagas that call another service", load.Directory, openRemoteSagas)
)

// SagasOverHTTP is [LocalSagas], entered through the public port.
var SagasOverHTTP = load.NewSide("troupe's sagas, over HTTP/1.1", load.Directory, func(ctx context.Context, site load.Site) (load.System, error) {
	b, err := startSagas(ctx, site, ":0")
	if err != nil {
		return nil, err
	}
	client := load.NewHTTP1(b.Node.Addresses().Public)
	return reached{b, func(_ context.Context, c load.Command) error {
		return client.Post("/payments/transfer/"+c.Key+"/order", c.Body.JSON, load.RequestIDHeader, c.RequestID, "Wow-Wait", "handled(payments/settle)")
	}}, nil
})

var (
	transferKind = domain.Kind{Context: "payments", Name: "transfer"}
	order        = domain.NewCommand[load.Payment](transferKind, "order", domain.MayCreate)
	ordered      = domain.NewEvent[load.Payment](transferKind, "ordered")

	transfers = domain.NewAggregate(transferKind,
		domain.Handle(order, func(_ Account, c load.Payment) (domain.Events, error) { return ordered.Of(c), nil }),
		domain.Apply(ordered, credit),
	)

	settle = saga.New("payments", "settle", saga.Calls(pay), saga.On(ordered, func(ctx context.Context, run *saga.Run, e load.Payment) error {
		if _, err := run.Call(ctx, pay.To(run.Source.ID, e)); err != nil {
			return err
		}
		_, err := run.Call(ctx, pay.To(payeeOf(run.Source.ID), e))
		return err
	}))
)

func payeeOf(key string) string { return "payee-" + key }

func startSagas(ctx context.Context, site load.Site, public string) (*Bank, error) {
	b, err := Start(ctx, site, troupe.Config{Aggregates: []domain.Definition{accounts, transfers}, Sagas: []*saga.Saga{settle}, Public: public})
	if err != nil {
		return nil, err
	}
	b.balance = func(ctx context.Context, node *troupe.Node, key string) (int64, error) {
		return settled(ctx, node, node, key)
	}
	return b, nil
}

func openSagas(ctx context.Context, site load.Site) (load.System, error) {
	b, err := startSagas(ctx, site, "")
	return reached{b, b.transfer}, err
}

func (b *Bank) transfer(ctx context.Context, c load.Command) error {
	return b.send(ctx, order.To(c.Key, c.Body.Payment).WithRequestID(c.RequestID).WaitFor(domain.Handled("payments", "settle")))
}

func openRemoteSagas(ctx context.Context, site load.Site) (load.System, error) {
	at := func(name string) load.Site {
		return load.Site{Location: filepath.Join(site.Location, name), Accounts: site.Accounts}
	}
	bank, err := Start(ctx, at("bank"), troupe.Config{Internal: ":0"})
	if err != nil {
		return nil, err
	}
	b, err := Start(ctx, at("payments"), troupe.Config{
		Aggregates: []domain.Definition{transfers}, Sagas: []*saga.Saga{settle},
		Peers: map[string][]string{"bank": {"http://" + bank.Node.Addresses().Internal}},
	})
	if err != nil {
		return nil, err
	}
	b.config.Aggregates = append(b.config.Aggregates, accounts) // the audit's build has no saga, and may not drop what that calls
	// The bank too is asked after a restart, so that its states come from the store.
	restarted := sync.OnceValues(func() (*Bank, error) {
		if err := bank.Node.Stop(ctx); err != nil {
			return nil, err
		}
		return Start(ctx, at("bank"), troupe.Config{})
	})
	b.balance = func(ctx context.Context, node *troupe.Node, key string) (int64, error) {
		bank, err := restarted()
		if err != nil {
			return 0, err
		}
		return settled(ctx, node, bank.Node, key)
	}
	return reached{b, b.transfer}, nil
}

// settled returns what was ordered under a key, if both calls have paid just that.
func settled(ctx context.Context, payments, bank *troupe.Node, key string) (int64, error) {
	transfer, err := stateOf(ctx, payments, transfers, key)
	first, firstErr := Balance(ctx, bank, key)
	second, secondErr := Balance(ctx, bank, payeeOf(key))
	if err = errors.Join(err, firstErr, secondErr); err == nil && (first != transfer.Balance || second != transfer.Balance) {
		err = fmt.Errorf("%s ordered %d, but its sagas paid %d and %d", key, transfer.Balance, first, second)
	}
	return transfer.Balance, err
}
