// Shopper uses the shop through generated clients alone, and says what it saw.
// The test that runs it supplies the two packages.
package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/troupe/troupe/internal/ops/openapi/interop/testdata/sales"
	"github.com/troupe/troupe/internal/ops/openapi/interop/testdata/warehouse"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	stock, orders := must(warehouse.NewClientWithResponses(os.Args[1])), must(sales.NewClientWithResponses(os.Args[2]))
	deliver(ctx, stock)
	order(ctx, orders)
	countStock(ctx, stock)
	countSales(ctx, orders)
	stream(ctx, orders)
}

func deliver(ctx context.Context, stock *warehouse.ClientWithResponses) {
	type params = warehouse.WarehouseStockReceiveStockParams
	receive := func(sku string, quantity int64, p params) *warehouse.WarehouseStockReceiveStockResponse {
		return must(stock.WarehouseStockReceiveStockWithResponse(ctx, sku, &p, warehouse.WarehouseReceiptInput{Quantity: &quantity}))
	}
	delivery := params{WowRequestId: new("delivery-1")}
	for range 2 {
		result := receive("mug", 5, delivery).JSON200
		fmt.Printf("received: version %d, duplicate %t\n", *result.Version, result.Duplicate)
	}
	for _, body := range [][]byte{
		receive("mug", 0, params{}).Body, receive("mug", 6, delivery).Body,
		receive("mug", 1, params{IfMatch: new(`"7"`)}).Body, receive("mug", 1, params{WowWait: new("handled(nobody)")}).Body,
	} {
		refused(body)
	}
	fmt.Println("accepted:", *receive("cup", 1, params{WowWait: new("accepted")}).JSON202.Ref.Id)
}

func refused(body []byte) {
	var problem warehouse.WowProblem
	must(0, problem.UnmarshalJSON(body))
	fmt.Print("refused: ", problem.Status, " ", *problem.Code)
	if problem.Result != nil {
		fmt.Print(", ", problem.Result.Status)
	}
	fmt.Println()
}

func mugs(quantity int64) sales.SalesBasketInput {
	return sales.SalesBasketInput{Lines: &[]sales.SalesLineInput{{Sku: new("mug"), Quantity: &quantity}}}
}

func order(ctx context.Context, orders *sales.ClientWithResponses) {
	first := must(orders.SalesOrderPlaceOrderWithResponse(ctx, "o 1",
		&sales.SalesOrderPlaceOrderParams{WowWait: new("handled(fulfil) > committed(sales) > handled(sold)")}, mugs(2))).JSON200
	fmt.Println("placed:", first.Hop.Stage, "by", first.Function.Kind, *first.Hop.Subscription)
	second := must(orders.SalesOrderPlaceOrderWithoutIdWithResponse(ctx, nil, mugs(9))).JSON200
	for _, id := range []string{"o 1", *second.Ref.Id} {
		var read *sales.SalesOrderStateResponse
		for read == nil || read.StatusCode() == http.StatusConflict { // the saga has not ended the order yet
			read = must(orders.SalesOrderStateWithResponse(ctx, id, &sales.SalesOrderStateParams{MinVersion: new(int64(2))}))
		}
		state := read.JSON200.State
		fmt.Printf("order: %s, %d of %s\n", state.Status, (*state.Lines)[0].Quantity, (*state.Lines)[0].Sku)
	}
	refused(must(orders.SalesOrderPlaceOrderWithResponse(ctx, "o-3", nil, sales.SalesBasketInput{})).Body)
}

func countStock(ctx context.Context, stock *warehouse.ClientWithResponses) {
	type params = warehouse.WarehouseStockStateParams
	read := func(sku string, p params) *warehouse.WarehouseStockStateResponse {
		return must(stock.WarehouseStockStateWithResponse(ctx, sku, &p))
	}
	latest := read("mug", params{})
	fmt.Printf("stock: %d available, %d reserved\n", latest.JSON200.State.Available, latest.JSON200.State.Reserved)
	fmt.Println("unchanged:", read("mug", params{IfNoneMatch: latest.Headers200.ETag}).StatusCode())
	fmt.Printf("stock at version 1: %d available\n", read("mug", params{Version: new(int64(1))}).JSON200.State.Available)
	problem := read("vase", params{}).ApplicationproblemJSONDefault
	fmt.Println("refused:", problem.Status, *problem.Code)
}

func countSales(ctx context.Context, orders *sales.ClientWithResponses) {
	page := must(orders.SalesViewsSoldListWithResponse(ctx, &sales.SalesViewsSoldListParams{Prefix: new("m"), Limit: new(int64(5))})).JSON200
	row := must(orders.SalesViewsSoldGetWithResponse(ctx, page.Rows[0].Key, nil)).JSON200
	fmt.Printf("sold: %d of %s, on a page of %d\n", row.Quantity, page.Rows[0].Key, len(page.Rows))
	problem := must(orders.SalesViewsSoldGetWithResponse(ctx, "vase", nil)).ApplicationproblemJSONDefault
	fmt.Println("no row:", problem.Status, problem.Type)
}

func stream(ctx context.Context, orders *sales.ClientWithResponses) {
	answer := must(orders.SalesOrderPlaceOrderWithResponse(ctx, "o-4", nil, mugs(1), func(_ context.Context, r *http.Request) error {
		r.Header.Set("Accept", "text/event-stream")
		return nil
	}))
	fmt.Printf("events: %d %s, ended %t\n", answer.StatusCode(), answer.HTTPResponse.Header.Get("Content-Type"), bytes.Contains(answer.Body, []byte("event: end")))
}
