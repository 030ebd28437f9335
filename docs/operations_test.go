package docs_test

import (
	"fmt"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/remote/admin"
)

func Example_operations() {
	var config troupe.Config
	config.Admin = troupe.Admin{Address: ":0"}
	node, stop := start(config)
	defer stop()
	must(node.Send(ctx, open.To("ann", Amount{100})))

	client, err := admin.NewClient("http://"+node.Addresses().Admin, admin.Options{})
	must(client, err)
	defer client.Close()
	ann, err := client.Aggregate(ctx, account.Ref("ann"))
	fmt.Println(ann.Version, ann.Parked, err)
	// Output: 1 [] <nil>
}
