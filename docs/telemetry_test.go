package docs_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/warehouse"
	"github.com/troupe/troupe/store/memory"
)

func Example_telemetry() {
	ctx, exporter := context.Background(), tracetest.NewInMemoryExporter()
	config := troupe.Config{Aggregates: []domain.Definition{accounts}, Store: memory.New()}

	traces := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter))
	config.Telemetry = troupe.Telemetry{Prometheus: true, TracerProvider: traces}

	node := must(troupe.Start(ctx, config))
	must(node.Send(ctx, open.To("ann", Amount{100})))
	fmt.Println(node.Stop(ctx), traces.ForceFlush(ctx))
	for _, span := range exporter.GetSpans() {
		fmt.Println(span.Name)
	}
	fmt.Println(traces.Shutdown(ctx))
	// Output:
	// <nil> <nil>
	// commit
	// send bank.account.open
	// <nil>
}

func Example_rejections() {
	withdraw := domain.NewCommand[Amount](account, "withdraw", domain.Rejects(errOverdrawn))
	fmt.Println(withdraw.Contract().Rejections)
	// Output: [bank.account.overdrawn]
}

func Example_openAPI() {
	document, err := troupe.OpenAPI(troupe.Config{Aggregates: []domain.Definition{warehouse.Stocks}})
	var read struct{ Paths map[string]any }
	fmt.Println(err, json.Unmarshal(document, &read))
	fmt.Println(slices.Sorted(maps.Keys(read.Paths)))
	// Output:
	// <nil> <nil>
	// [/warehouse/stock/receive-stock /warehouse/stock/{id}/receive-stock /warehouse/stock/{id}/state]
}
