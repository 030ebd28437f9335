package admin_test

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store/memory"
)

func ExampleClient() {
	ctx, account := context.Background(), domain.Kind{Context: "bank", Name: "account"}
	open, opened := domain.NewCommand[struct{}](account, "open", domain.Creates), domain.NewEvent[struct{}](account, "opened")
	accounts := domain.NewAggregate(account,
		domain.Handle(open, func(_ bool, c struct{}) (domain.Events, error) { return opened.Of(c), nil }),
		domain.Apply(opened, func(isOpen *bool, _ struct{}) { *isOpen = true }),
	)
	node, err := troupe.Start(ctx, troupe.Config{Aggregates: []domain.Definition{accounts}, Store: memory.New(), Admin: troupe.Admin{Address: ":0"}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = node.Stop(ctx) }()
	result, err := node.Send(ctx, open.To("ann", struct{}{}))
	fmt.Println(result.Version, err)

	client, _ := admin.NewClient("http://"+node.Addresses().Admin, admin.Options{}) // the URL is well formed
	defer client.Close()
	ann, err := client.Aggregate(ctx, account.Ref("ann"))
	fmt.Println(ann.Version, ann.Parked, err)
	// Output:
	// 1 <nil>
	// 1 [] <nil>
}
