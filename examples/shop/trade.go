package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/troupe/troupe/examples/shop/sales"
)

// trade is the demo's made-up business.
type trade struct {
	orders     map[string]sales.Basket // by invoice number
	deliveries map[string]int64        // by SKU
	scarce     map[string]bool         // the SKUs that will run out
}

// generateTrade makes the same trade each time. A few SKUs sell far more than
// the rest, one in fifty is half stocked, and one order in twenty is a return,
// which the shop rejects.
func generateTrade(orders, skus int) trade {
	t := trade{orders: map[string]sales.Basket{}, deliveries: map[string]int64{}, scarce: map[string]bool{}}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // repeatable on purpose
	popularity := rand.NewZipf(random, 1.1, 8, uint64(skus-1))
	for number := range orders {
		basket := sales.Basket{Lines: make([]sales.Line, 1+random.IntN(8))}
		for i := range basket.Lines {
			item := popularity.Uint64()
			line := sales.Line{
				SKU: fmt.Sprintf("SKU-%03d", item), Description: fmt.Sprintf("Item %d", item),
				Quantity: 1 + random.Int64N(12), UnitPence: 50 + random.Int64N(950),
			}
			basket.Lines[i] = line
			t.deliveries[line.SKU] += line.Quantity
			t.scarce[line.SKU] = item%50 == 49
		}
		if number%20 == 0 {
			basket.Lines[0].Quantity *= -1
		}
		t.orders[fmt.Sprintf("INV-%05d", number)] = basket
	}
	for sku, scarce := range t.scarce {
		if scarce {
			t.deliveries[sku] = (t.deliveries[sku] + 1) / 2
		}
	}
	return t
}
