package ours

import (
	"context"
	"errors"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// These are for a distant database. Each has a saga and a projection that handle every payment.
var (
	DistantCommands = distantWrites("a command", 1, payment)
	DistantWaits    = distantWrites("a command, and a wait for a projection", 1, func(c load.Command) domain.Request {
		return payment(c).WaitFor(projection)
	})
	DistantCreates = distantWrites("a create", 1, creation)
	DistantSagas   = distantWrites("a saga of two calls", 2, func(c load.Command) domain.Request {
		return order.To(c.Key, c.Body.Payment).WithRequestID(c.RequestID).WaitFor(domain.Handled("payments", "settle"))
	})

	DistantStates = distantReads("a state read", Balance)
	DistantRows   = distantReads("a row read", func(ctx context.Context, node *troupe.Node, key string) (int64, error) {
		row, _, err := troupe.View(node, Balances).Get(ctx, key)
		return row.Balance, err
	})
)

var projection = domain.Handled("bank", "balances")

// distant adds up its projection's rows, since a read of each account would take long.
type distant struct {
	reached
	payments int64 // for each command
}

func startDistant(ctx context.Context, site load.Site, others ...saga.AnyProjection) (*Bank, error) {
	return Start(ctx, site, troupe.Config{
		Service: "bank", Aggregates: []domain.Definition{accounts, transfers},
		Sagas: append(onPaid(func(load.Payment) {}), settle), Projections: append([]saga.AnyProjection{Balances}, others...),
	})
}

// catchUp returns when the projections have all that was acknowledged.
func (b *Bank) catchUp(ctx context.Context) (err error) {
	for _, p := range b.config.Projections {
		err = errors.Join(err, b.send(ctx, pay.To("nobody", load.Payment{}).WaitFor(p.Spec().Hop())))
	}
	return err
}

func (d distant) Total(ctx context.Context) (int64, error) {
	behind := d.catchUp(ctx)
	sum, err := SumRows(ctx, d.Node, Balances)
	return sum / d.payments, errors.Join(behind, err)
}

func distantWrites(name string, payments int64, request func(load.Command) domain.Request) load.Side {
	return load.NewSide(name, load.Database, func(ctx context.Context, site load.Site) (load.System, error) {
		b, err := startDistant(ctx, site)
		return distant{reached{b, func(ctx context.Context, c load.Command) error { return b.send(ctx, request(c)) }}, payments}, err
	})
}

func distantReads(name string, read func(context.Context, *troupe.Node, string) (int64, error), others ...saga.AnyProjection) load.Side {
	return load.NewSide(name, load.Database, func(ctx context.Context, site load.Site) (load.System, error) {
		b, err := startDistant(ctx, site, others...)
		if err != nil {
			return nil, err
		}
		system := &reader{read: func(ctx context.Context, key string) (int64, error) { return read(ctx, b.Node, key) }}
		return system, errors.Join(onceEach(ctx, b, site), b.catchUp(ctx))
	})
}
