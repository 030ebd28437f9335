package ours

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// With each of these, a caller goes on only when a subscription has dealt with its command.
var (
	// Waits waits for a saga that does nothing.
	Waits = load.NewSide("a wait for a saga that does nothing", load.Directory, openWaits)
	// Projected waits for a projection, whose rows are what must add up.
	Projected = load.NewSide("a wait for a projection", load.Directory, openProjected)
	// Timers sets a timer that is due at once, and waits until a saga has seen its firing: two commits.
	Timers = load.NewSide("a timer set, fired and seen by a saga", load.Directory, openTimers)
)

func onPaid(handle func(load.Payment)) []*saga.Saga {
	return []*saga.Saga{saga.New("bank", "notice", saga.On(paid, func(_ context.Context, _ *saga.Run, e load.Payment) error {
		handle(e)
		return nil
	}))}
}

func (b *Bank) waitingFor(subscription string) reached {
	handled := domain.Handled("bank", subscription)
	return reached{b, func(ctx context.Context, c load.Command) error { return b.send(ctx, payment(c).WaitFor(handled)) }}
}

func openWaits(ctx context.Context, site load.Site) (load.System, error) {
	b, err := Start(ctx, site, troupe.Config{Sagas: onPaid(func(load.Payment) {})})
	return b.waitingFor("notice"), err
}

type projected struct{ reached }

func openProjected(ctx context.Context, site load.Site) (load.System, error) {
	b, err := Start(ctx, site, troupe.Config{Projections: []saga.AnyProjection{Balances}})
	return projected{b.waitingFor("balances")}, err
}

func (p projected) Total(ctx context.Context) (int64, error) { return SumRows(ctx, p.Node, Balances) }

// A payment's reference tells the timers of one account apart.
var (
	due = domain.NewTimer[load.Payment](kind, "due")

	timedAccounts = domain.NewAggregate(kind,
		domain.Handle(pay, func(_ Account, c load.Payment) (domain.Events, error) { return due.For(c.Reference).Set(0, c), nil }),
		domain.OnTimer(due, accept[Account]),
		domain.Apply(paid, credit),
	)
)

func openTimers(ctx context.Context, site load.Site) (load.System, error) {
	var waiting sync.Map // a channel for each reference
	b, err := Start(ctx, site, troupe.Config{Aggregates: []domain.Definition{timedAccounts}, Sagas: onPaid(func(e load.Payment) {
		if fired, ok := waiting.LoadAndDelete(e.Reference); ok {
			close(fired.(chan struct{}))
		}
	})})
	return reached{b, func(ctx context.Context, c load.Command) error {
		body, fired := c.Body.Payment, make(chan struct{})
		body.Reference = c.RequestID
		waiting.Store(c.RequestID, fired)
		if err := b.send(ctx, pay.To(c.Key, body).WithRequestID(c.RequestID)); err != nil {
			return err
		}
		select {
		case <-fired:
			return nil
		case <-time.After(time.Minute):
			return errors.New("a timer did not fire")
		}
	}}, err
}
