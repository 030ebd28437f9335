package docs_test

import (
	"fmt"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/saga"
)

type Remittance struct {
	From  string `json:"from"`
	Pence int64  `json:"pence"`
}

func Example_queries() {
	sender := domain.NewField("sender", func(r Remittance) string { return r.From })
	pence := domain.NewField("pence", func(r Remittance) int64 { return r.Pence })
	bySender := domain.NewIndex("by-sender", sender, pence)

	remittances := saga.NewProjection("bank", "remittances", saga.Project(sent, func(rows *saga.Rows[Remittance], e Transfer) error {
		rows.Put(rows.Source.ID+"/"+e.To, Remittance{rows.Source.ID, e.Pence})
		return nil
	})).WithIndexes(bySender).Published()

	node, stop := start(troupe.Config{Public: "localhost:0", Projections: []saga.AnyProjection{remittances}})
	defer stop()
	must(node.Send(ctx, open.To("ann", Amount{500})))
	for to, amount := range map[string]int64{"bob": 30, "cat": 5, "dan": 100, "eve": 20} {
		must(node.Send(ctx, send.To("ann", Transfer{to, Amount{amount}}).WaitFor(domain.Handled("bank", "remittances"))))
	}

	view := troupe.View(node, remittances)
	query := bySender.Where(sender.Is("ann"), pence.AtLeast(20)).Descending().Limit(2)
	page, err := view.Find(ctx, query)
	fmt.Println(page.Rows, err)
	page, err = view.Find(ctx, query.After(page.Next))
	fmt.Println(page.Rows, err)

	remote := must(client.New(client.Config{URLs: []string{"http://" + node.Addresses().Public}}))
	defer remote.Close()
	rows, err := client.View[Remittance](remote, "bank", "remittances").GetMany(ctx, "ann/bob", "ann/nobody")
	fmt.Println(rows, err)
	// Output:
	// [{ann/dan {ann 100}} {ann/bob {ann 30}}] <nil>
	// [{ann/eve {ann 20}}] <nil>
	// map[ann/bob:{ann 30}] <nil>
}
