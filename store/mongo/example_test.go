package mongo_test

import (
	"context"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/store/mongo"
)

func ExampleOpen() {
	ctx := context.Background()
	logs, err := mongo.Open(ctx, "mongodb://localhost/sales", mongo.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer logs.Close()

	node, err := troupe.Start(ctx, troupe.Config{Store: logs})
	if err != nil {
		log.Print(err)
		return
	}
	log.Print(node.Stop(ctx))
}
