package memory_test

import (
	"context"
	"fmt"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store/memory"
)

// The store outlives a node, so a test can restart one without a disk.
func Example() {
	type nothing struct{}
	door := domain.Kind{Context: "house", Name: "door"}
	knock := domain.NewCommand[nothing](door, "knock", domain.MayCreate)
	knocked := domain.NewEvent[nothing](door, "knocked")
	doors := domain.NewAggregate(door,
		domain.Handle(knock, func(nothing, nothing) (domain.Events, error) { return knocked.Of(nothing{}), nil }),
		domain.Apply(knocked, func(*nothing, nothing) {}),
	)

	ctx, shared := context.Background(), memory.New()
	for range 2 {
		node, err := troupe.Start(ctx, troupe.Config{Aggregates: []domain.Definition{doors}, Store: shared})
		if err != nil {
			panic(err)
		}
		result, err := node.Send(ctx, knock.To("front", nothing{}))
		fmt.Println(result.Version, err, node.Stop(ctx))
	}
	// Output:
	// 1 <nil> <nil>
	// 2 <nil> <nil>
}
