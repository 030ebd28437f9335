package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/sales"
	"github.com/troupe/troupe/examples/shop/stock"
	"github.com/troupe/troupe/remote/client"
)

// rejected is the audit's status of an order that was never placed.
const rejected sales.Status = "rejected"

// audit checks that every order has ended as it should, and that exactly what
// was confirmed is reserved. It counts the orders by status.
func audit(ctx context.Context, t trade, shop, warehouse *client.Client) (map[sales.Status]int, error) {
	var mu sync.Mutex
	books, sold := map[sales.Status]int{}, map[string]int64{}
	err := forEach(ctx, t.orders, func(ctx context.Context, id string, basket sales.Basket) error {
		order, err := client.State[sales.Order](ctx, shop, sales.Orders.Kind().Ref(id))
		if errors.Is(err, domain.ErrNotFound) {
			order.Value, err = sales.Order{Status: rejected, Basket: basket}, nil
		}
		if err != nil {
			return err
		}
		status := order.Value.Status
		if !slices.Contains(t.endings(basket), status) || !slices.Equal(order.Value.Lines, basket.Lines) {
			return fmt.Errorf("order %s is %+v", id, order.Value)
		}
		mu.Lock()
		defer mu.Unlock()
		books[status]++
		for sku, quantity := range basket.Demand() {
			if status == sales.Confirmed {
				sold[sku] += quantity
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return books, forEach(ctx, t.deliveries, func(ctx context.Context, sku string, delivered int64) error {
		levels, err := client.State[stock.Levels](ctx, warehouse, stock.Kind.Ref(sku))
		want := stock.Levels{Available: delivered - sold[sku], Reserved: sold[sku]}
		if err == nil && (levels.Value != want || want.Available < 0) {
			err = fmt.Errorf("the stock of %s is %+v, and the orders say %+v", sku, levels.Value, want)
		}
		return err
	})
}

// endings lists the statuses in which an order may end.
func (t trade) endings(basket sales.Basket) []sales.Status {
	switch {
	case slices.ContainsFunc(basket.Lines, func(line sales.Line) bool { return line.Quantity < 1 }):
		return []sales.Status{rejected}
	case slices.ContainsFunc(basket.Lines, func(line sales.Line) bool { return t.scarce[line.SKU] }):
		return []sales.Status{sales.Confirmed, sales.Cancelled}
	default:
		return []sales.Status{sales.Confirmed}
	}
}
