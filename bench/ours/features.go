package ours

import (
	"context"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Features are the usual command on Pebble, each with one more thing that a service may declare.
var Features = []load.Side{
	featureSide("a decision's context", withContext), featureSide("a principal and a rule", withRule),
	featureSide("a reply", withReply), featureSide("validation", withValidation), featureSide("setting a schedule", withSchedule),
	featureSide("a wait for rows per owner", withOwnRows),
	featureSide("a wait for a saga with a step", withSaga(saga.On(paid, takeStep))),
	featureSide("a wait for a saga that reads a state", withSaga(saga.On(paid, readState))),
	featureSide("a wait for a saga that may give up", withSaga(saga.On(paid, takeStep), saga.OnGiveUp(paid, giveUp))),
}

// feature is a service, and how a payment is sent to it.
type feature struct {
	troupe.Config
	send func(context.Context, *Bank, load.Command) error
}

func featureSide(name string, declare func() (feature, error)) load.Side {
	return load.NewSide(name, load.Directory, func(ctx context.Context, site load.Site) (load.System, error) {
		f, err := declare()
		if err != nil {
			return nil, err
		}
		b, err := Start(ctx, site, f.Config)
		if f.send == nil {
			return b, err
		}
		return reached{b, func(ctx context.Context, c load.Command) error { return f.send(ctx, b, c) }}, err
	})
}

func accountWith(rules ...domain.Rule[Account]) troupe.Config {
	return troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(kind, append(rules, domain.Apply(paid, credit))...)}}
}

func withContext() (feature, error) {
	return feature{Config: accountWith(domain.HandleWith(pay, func(_ domain.Decision, a Account, c load.Payment) (domain.Events, error) { return accept(a, c) }))}, nil
}

func withRule() (feature, error) {
	guarded := domain.NewCommand[load.Payment](kind, "pay", domain.MayCreate, domain.Allow(domain.Roles("teller")))
	teller := domain.Principal{Operator: "ann", Roles: []string{"teller"}}
	return feature{accountWith(domain.Handle(guarded, accept[Account])), func(ctx context.Context, b *Bank, c load.Command) error {
		return b.Send(troupe.As(ctx, teller), c)
	}}, nil
}

func withReply() (feature, error) {
	balance := domain.NewReply[Account]()
	replying := domain.NewCommand[load.Payment](kind, "pay", domain.MayCreate, domain.Replies(balance))
	decide := func(a Account, c load.Payment) (domain.Events, error) {
		credit(&a, c)
		return paid.Of(c).And(balance.Of(a)), nil
	}
	return feature{accountWith(domain.Handle(replying, decide)), func(ctx context.Context, b *Bank, c load.Command) error {
		result, err := b.Node.Send(ctx, payment(c))
		if err == nil {
			_, err = balance.In(result)
		}
		return err
	}}, nil
}

type checkedPayment struct {
	Amount    int64  `json:"amount" troupe:"required"`
	Currency  string `json:"currency" troupe:"required"`
	Reference string `json:"reference"`
	Note      string `json:"note"`
}

func (p checkedPayment) Validate(v *domain.Violations) {
	if p.Amount < 1 {
		v.Addf("amount", "must be positive")
	}
}

func withValidation() (feature, error) {
	checked := domain.NewCommand[checkedPayment](kind, "pay", domain.MayCreate)
	decide := func(a Account, c checkedPayment) (domain.Events, error) { return accept(a, load.Payment(c)) }
	return feature{accountWith(domain.Handle(checked, decide)), func(ctx context.Context, b *Bank, c load.Command) error {
		return b.send(ctx, checked.To(c.Key, checkedPayment(c.Body.Payment)).WithRequestID(c.RequestID))
	}}, nil
}

func withSchedule() (feature, error) {
	yearly, err := domain.NewSchedule("0 0 1 1 *", "Europe/London")
	statement := domain.NewTimer[struct{}](kind, "statement")
	return feature{Config: accountWith(
		domain.Handle(pay, func(_ Account, c load.Payment) (domain.Events, error) {
			return paid.Of(c).And(statement.Every(yearly, struct{}{})), nil
		}),
		domain.OnTimer(statement, func(Account, struct{}) (domain.Events, error) { return nil, nil }),
	)}, err
}

func withOwnRows() (feature, error) {
	projected := domain.Handled("bank", "balances")
	return feature{troupe.Config{Projections: []saga.AnyProjection{Balances.PerOwner()}}, func(ctx context.Context, b *Bank, c load.Command) error {
		return b.send(troupe.As(ctx, domain.Principal{Owner: c.Key}), payment(c).WaitFor(projected))
	}}, nil
}

func withSaga(rules ...saga.Rule) func() (feature, error) {
	handled := domain.Handled("bank", "outside")
	return func() (feature, error) {
		return feature{troupe.Config{Sagas: []*saga.Saga{saga.New("bank", "outside", rules...)}}, func(ctx context.Context, b *Bank, c load.Command) error {
			return b.send(ctx, payment(c).WaitFor(handled))
		}}, nil
	}
}

func takeStep(ctx context.Context, run *saga.Run, _ load.Payment) error {
	_, err := saga.Step(ctx, run, "charge", func(_ context.Context, key string) (string, error) { return key, nil })
	return err
}

func readState(ctx context.Context, run *saga.Run, _ load.Payment) error {
	_, err := saga.State(ctx, run, accounts, run.Source.ID)
	return err
}

func giveUp(_ context.Context, _ *saga.Run, _ load.Payment, cause error) error { return cause }
