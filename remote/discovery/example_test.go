package discovery_test

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/stock"
	depot "github.com/troupe/troupe/examples/shop/warehouse"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/store/memory"
)

// A resolver goes into the node's config as its Resolver.
func ExampleDNS() {
	lookup := func(context.Context, string) ([]string, error) { return []string{"10.0.0.8", "10.0.0.7"}, nil } // nil asks the system
	resolver := must(discovery.DNS(map[string]string{"warehouse": "http://warehouse.internal:9090"}, lookup))

	fmt.Println(must(resolver.Resolve(context.Background(), "warehouse")))
	fmt.Println(resolver.Reaches("billing"))
	// Output:
	// [http://10.0.0.7:9090 http://10.0.0.8:9090]
	// false
}

// A saga can call a command that it knows only from its service's manifest.
func ExampleFetchManifest() {
	ctx := context.Background()
	peer := must(troupe.Start(ctx, troupe.Config{
		Aggregates: []domain.Definition{depot.Stocks}, Store: memory.New(), Internal: ":0", Logger: slog.New(slog.DiscardHandler),
	}))
	defer func() { must(0, peer.Stop(ctx)) }()

	manifest := must(discovery.FetchManifest(ctx, nil, "http://"+peer.Addresses().Internal, "sales"))
	reserve := must(domain.CommandIn[stock.Reservation](manifest, domain.Kind{Context: "warehouse", Name: "stock"}, "reserve-stock"))

	fmt.Println(reserve.Contract(), reserve.Contract().Routes)
	// Output: warehouse.stock.reserve-stock [{POST /warehouse/stock/reserve-stock}]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
