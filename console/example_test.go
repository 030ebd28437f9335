package console_test

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/console"
)

func ExampleHandler() {
	ctx := context.Background()
	var config troupe.Config
	config.Admin = troupe.Admin{Address: "localhost:8081", Console: console.Handler()}
	node, err := troupe.Start(ctx, config)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = node.Stop(ctx) }()
	fmt.Println("the console is at http://" + node.Addresses().Admin)
}
