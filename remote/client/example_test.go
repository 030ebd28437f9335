package client_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/stock"
	depot "github.com/troupe/troupe/examples/shop/warehouse"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/store/memory"
)

func Example() {
	ctx := context.Background()
	service := must(troupe.Start(ctx, troupe.Config{
		Aggregates: []domain.Definition{depot.Stocks}, Store: memory.New(), Public: ":0", Logger: slog.New(slog.DiscardHandler),
	}))
	defer func() { must(0, service.Stop(ctx)) }()

	shop := must(client.New(client.Config{URLs: []string{"http://" + service.Addresses().Public}}))
	defer shop.Close()

	delivery := stock.Receive.To("mug", stock.Receipt{Quantity: 5}).WithRequestID("delivery-17")
	for range 2 {
		result := must(shop.Send(ctx, delivery))
		fmt.Println("version", result.Version, "duplicate", result.Duplicate)
	}

	_, err := shop.Send(ctx, delivery.WithRequestID("delivery-18").Expecting(7))
	fmt.Println("stale", errors.Is(err, domain.ErrVersionMismatch))

	levels := must(client.State[stock.Levels](ctx, shop, stock.Kind.Ref("mug")))
	fmt.Println(levels.Value, "at version", levels.Version)
	// Output:
	// version 1 duplicate false
	// version 1 duplicate true
	// stale true
	// {5 0} at version 1
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
