package docs_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/stock"
	"github.com/troupe/troupe/examples/shop/warehouse"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

func Example_aggregates() {
	node, stop := start(troupe.Config{})
	defer stop()
	must(node.Send(ctx, open.To("ann", Amount{100})))

	_, err := node.Send(ctx, send.To("ann", Transfer{"bob", Amount{500}}).WithRequestID("rent-may").Expecting(1))
	if errors.Is(err, errOverdrawn) {
		fmt.Println(err)
	}
	state, err := troupe.State(ctx, node, accounts, "ann")
	fmt.Println(state.Value.Balance, state.Version, err)

	history, err := node.History(ctx, account.Ref("ann"), 0, 100)
	for _, commit := range history.Commits {
		fmt.Println(commit.Version, commit.Command, commit.Origin.Operator, commit.Origin.CausationID)
	}
	must(history, err)
	// Output:
	// bank.account.overdrawn: you can send 1 to 100
	// 100 1 <nil>
	// 1 open <nil>
}

var transfer = saga.New("bank", "transfer",
	saga.Calls(credit),
	saga.On(sent, func(ctx context.Context, run *saga.Run, e Transfer) error {
		_, err := run.Call(ctx, credit.To(e.To, e.Amount))
		return err
	}),
	saga.OnRejected(credit, func(_ context.Context, run *saga.Run, rejected saga.Rejected[Amount]) error {
		run.Then(credit.To(run.Source.ID, rejected.Body)) // give it back
		return nil
	}),
)

func Example_sagas() {
	node, stop := start(troupe.Config{Sagas: []*saga.Saga{transfer}})
	defer stop()
	must(node.Send(ctx, open.To("ann", Amount{100})))
	must(node.Send(ctx, open.To("bob", Amount{})))
	for _, to := range []string{"bob", "nobody"} {
		must(node.Send(ctx, send.To("ann", Transfer{to, Amount{30}}).WaitFor(domain.Handled("bank", "transfer"))))
	}
	fmt.Println(must(troupe.State(ctx, node, accounts, "ann")).Value, must(troupe.State(ctx, node, accounts, "bob")).Value)
	// Output: {70} {30}
}

func Example_parking() {
	mailed := make(chan string, 1)
	down := make(chan error, 1)
	down <- saga.Unrecoverable(errors.New("the mail server is down"))
	mail := func(_ context.Context, _, text string) error {
		if len(down) > 0 {
			return <-down
		}
		mailed <- text
		return nil
	}

	receipts := saga.New("bank", "receipts",
		saga.On(credited, func(ctx context.Context, run *saga.Run, e Amount) error {
			return mail(ctx, run.ID, fmt.Sprintf("%s received %d", run.Source.ID, e.Pence))
		}),
		saga.WithPolicy(saga.Policy{Timeout: 30 * time.Second, Concurrency: 8}),
	)

	node, stop := start(troupe.Config{Sagas: []*saga.Saga{receipts}})
	defer stop()
	_, err := node.Send(ctx, open.To("ann", Amount{100}).WaitFor(domain.Handled("bank", "receipts")))
	fmt.Println(errors.Is(err, domain.ErrParked))

	parked, err := node.Parked(ctx)
	for _, p := range parked {
		fmt.Println(p.Subscription, p.Ref, p.Version, p.Reason)
		err = errors.Join(err, node.Resume(ctx, p.Subscription, p.Ref))
	}
	fmt.Println(<-mailed, err)
	// Output:
	// true
	// bank/receipts bank.account/(0)/ann 1 the mail server is down
	// ann received 100 <nil>
}

type Flow struct {
	Pence int64 `json:"pence"`
}

var flows = saga.NewProjection("bank", "flows",
	saga.Project(sent, func(rows *saga.Rows[Flow], e Transfer) error {
		rows.Update(rows.Source.ID+"/"+e.To, func(flow *Flow) { flow.Pence += e.Pence })
		return nil
	}),
)

func Example_projections() {
	node, stop := start(troupe.Config{Projections: []saga.AnyProjection{flows, flows.WithRevision(2)}})
	defer stop()
	must(node.Send(ctx, open.To("ann", Amount{100})))
	must(node.Send(ctx, send.To("ann", Transfer{"cat", Amount{5}})))

	_, err := node.Send(ctx, send.To("ann", Transfer{"bob", Amount{30}}).WaitFor(domain.Handled("bank", "flows")))
	must(node, err)

	view := troupe.View(node, flows)
	flow, found, err := view.Get(ctx, "ann/bob")
	fmt.Println(flow, found, err)
	page, err := view.List(ctx, domain.Range{Prefix: "ann/", Limit: 50})
	fmt.Println(page.Rows, page.Next == "", err)
	// Output:
	// {30} true <nil>
	// [{ann/bob {30}} {ann/cat {5}}] true <nil>
}

type Money struct {
	Minor    int64  `json:"minor"`
	Currency string `json:"currency"`
}

func Example_evolving() {
	shared := memory.New()
	first := domain.NewAggregate(account, domain.Handle(open, receive), domain.Apply(credited, func(*Account, Amount) {}))
	node, stop := start(troupe.Config{Store: shared, Aggregates: []domain.Definition{first}})
	must(node.Send(ctx, open.To("ann", Amount{100})))
	stop()

	var (
		creditedV1 = domain.NewEvent[Amount](account, "credited")
		creditedV2 = domain.Evolve(creditedV1, 2, func(old Amount) Money { return Money{old.Pence, "GBP"} })
		received   = domain.Rename(creditedV2, "received")
	)
	wallets := domain.NewAggregate(account,
		domain.Handle(open, func(_ []Money, c Amount) (domain.Events, error) { return creditedV1.Of(c), nil }),
		domain.Apply(received, func(all *[]Money, e Money) { *all = append(*all, e) }))

	node, stop = start(troupe.Config{Store: shared, Aggregates: []domain.Definition{wallets}})
	defer stop()
	fmt.Println(must(troupe.State(ctx, node, wallets, "ann")).Value)
	// Output: [{100 GBP}]
}

func Example_overHTTP() {
	node, stop := start(troupe.Config{Aggregates: []domain.Definition{warehouse.Stocks}, Public: ":0", Internal: ":0"})
	defer stop()
	publicURL, internalURL := "http://"+node.Addresses().Public, "http://"+node.Addresses().Internal

	manifest := must(discovery.FetchManifest(ctx, nil, internalURL, "sales")) // or domain.ParseManifest(file)
	reserve := must(domain.CommandIn[stock.Reservation](manifest, domain.Kind{Context: "warehouse", Name: "stock"}, "reserve-stock"))

	shop := must(client.New(client.Config{URLs: []string{publicURL}}))
	defer shop.Close()
	result := must(shop.Send(ctx, stock.Receive.To("mug", stock.Receipt{Quantity: 5})))
	levels := must(client.State[stock.Levels](ctx, shop, stock.Kind.Ref("mug")))

	fmt.Println(reserve.Contract().Routes, result.Version, levels.Value)
	// Output: [{POST /warehouse/stock/reserve-stock}] 1 {5 0}
}
