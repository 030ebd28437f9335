package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/sales"
	"github.com/troupe/troupe/examples/shop/stock"
)

const (
	demoNodes     = 3
	demoOrders    = 6000
	demoSKUs      = 500
	demoCustomers = 128
)

// demo runs both services in this process, stops a node of each while orders
// are in flight, and audits the books.
func demo(ctx context.Context, out io.Writer, trade trade) error {
	return withFleets(ctx, func(*troupe.Config) {}, func(shops, warehouses *fleet) error {
		fmt.Fprintf(out, "sales and warehouse are up, with %d nodes each\n", demoNodes)
		return tradeAndAudit(ctx, out, trade, shops, warehouses)
	})
}

func tradeAndAudit(ctx context.Context, out io.Writer, trade trade, shops, warehouses *fleet) error {
	if err := deliver(ctx, trade, warehouses); err != nil {
		return err
	}
	fmt.Fprintf(out, "stocked %d SKUs\n", len(trade.deliveries))

	began := time.Now()
	if err := placeOrders(ctx, out, trade, shops, warehouses); err != nil {
		return err
	}
	took := time.Since(began)
	books, err := audit(ctx, trade, shops.client, warehouses.client)
	if err != nil {
		return fmt.Errorf("the audit failed: %w", err)
	}
	fmt.Fprintf(out, "books balance: %d confirmed, %d cancelled, %d rejected, in %.1f s\n",
		books[sales.Confirmed], books[sales.Cancelled], books[rejected], took.Seconds())
	return nil
}

// deliver gives the warehouse the stock for a trade.
func deliver(ctx context.Context, trade trade, warehouses *fleet) error {
	return forEach(ctx, trade.deliveries, func(ctx context.Context, sku string, quantity int64) error {
		_, err := warehouses.client.Send(ctx, stock.Receive.To(sku, stock.Receipt{Quantity: quantity}))
		return err
	})
}

// placeOrders places each order and waits until its saga has ended it.
func placeOrders(ctx context.Context, out io.Writer, trade trade, shops, warehouses *fleet) error {
	outages := map[int]*fleet{len(trade.orders) / 3: shops, len(trade.orders) * 2 / 3: warehouses}
	var mu sync.Mutex
	done := 0
	// settled prints the progress, and returns the fleet that is to lose a node now, if any.
	settled := func() (victim *fleet) {
		mu.Lock()
		defer mu.Unlock()
		if done++; done%(len(trade.orders)/6) == 0 {
			fmt.Fprintf(out, "%6d of %d orders settled\n", done, len(trade.orders))
		}
		if victim = outages[done]; victim != nil {
			fmt.Fprintf(out, "       stopping a %s node in mid-flight\n", victim.name)
		}
		return victim
	}
	return forEach(ctx, trade.orders, func(ctx context.Context, id string, basket sales.Basket) error {
		_, err := shops.client.Send(ctx, sales.PlaceOrder.To(id, basket).WaitFor(domain.Handled("sales", "fulfil")))
		if err != nil && !errors.Is(err, sales.ErrBadLines) {
			return fmt.Errorf("order %s: %w", id, err)
		}
		if victim := settled(); victim != nil {
			return victim.nodes[0].Stop(ctx)
		}
		return nil
	})
}

// forEach calls work for each item, with up to demoCustomers calls at once.
func forEach[V any](ctx context.Context, items map[string]V, work func(context.Context, string, V) error) error {
	crowd, ctx := errgroup.WithContext(ctx)
	crowd.SetLimit(demoCustomers)
	for key, item := range items {
		crowd.Go(func() error { return work(ctx, key, item) })
	}
	return crowd.Wait()
}
