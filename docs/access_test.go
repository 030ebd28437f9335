package docs_test

import (
	"context"
	"fmt"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

type TopUp struct {
	Amount
	By string    `json:"by"`
	At time.Time `json:"at"`
}

var (
	staff = domain.Roles("admin", "support")

	refund = domain.NewCommand[Amount](wallet, "refund", domain.Allow(staff))
)

var (
	wallet   = domain.Kind{Context: "bank", Name: "wallet"}
	topUp    = domain.NewCommand[Amount](wallet, "top-up", domain.MayCreate)
	toppedUp = domain.NewEvent[TopUp](wallet, "topped-up")

	wallets = domain.NewAggregate(wallet,
		domain.HandleWith(topUp, func(d domain.Decision, _ Account, c Amount) (domain.Events, error) {
			return toppedUp.Of(TopUp{Amount: c, By: d.Sender.Operator, At: d.Time}), nil
		}),
		domain.Handle(refund, func(_ Account, c Amount) (domain.Events, error) { return toppedUp.Of(TopUp{Amount: c}), nil }),
		domain.Apply(toppedUp, func(a *Account, e TopUp) { a.Balance += e.Pence }),
	)

	topUps = saga.NewProjection("bank", "top-ups", saga.Project(toppedUp, func(rows *saga.Rows[Amount], e TopUp) error {
		rows.Put(e.By, e.Amount)
		return nil
	}))

	gifts = saga.New("bank", "gifts", saga.Calls(topUp), saga.On(sent, func(_ context.Context, run *saga.Run, e Transfer) error {
		run.Then(
			topUp.To(e.To, e.Amount).ForOwner(e.To),
			topUp.To("fees", Amount{1}).ForService(),
		)
		return nil
	}))
)

func Example_access() {
	node, stop := start(troupe.Config{
		Aggregates:  []domain.Definition{wallets, accounts.Shared()},
		Projections: []saga.AnyProjection{topUps.PerOwner(), flows.ReadableBy(staff)},
		Sagas:       []*saga.Saga{gifts},
	})
	defer stop()

	ann := troupe.As(ctx, domain.Principal{Operator: "ann@example.com", Owner: "ann"})
	_, err := node.Send(ann, refund.To("w-1", Amount{500}))
	fmt.Println(err)

	must(node.Send(ann, open.To("joint", Amount{100})))
	must(node.Send(ann, send.To("joint", Transfer{"bob", Amount{30}}).WaitFor(domain.Handled("bank", "gifts"))))
	for _, id := range []string{"bob", "fees"} {
		fmt.Printf("%q\n", must(troupe.State(ctx, node, wallets, id)).Owner)
	}
	must(node.Send(ann, topUp.To("w-1", Amount{5}).WaitFor(domain.Handled("bank", "top-ups"))))
	fmt.Println(must(troupe.View(node, topUps).List(ann, domain.Range{})).Rows)
	// Output:
	// wow.auth.forbidden: the sender may not send refund
	// "bob"
	// ""
	// [{ann@example.com {5}}]
}
