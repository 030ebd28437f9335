package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/console"
	"github.com/troupe/troupe/examples/shop/sales"
)

const (
	liveRate      = 100 // orders a second, on average
	liveTide      = 40 * time.Second
	faultInterval = 10 * time.Second
	sagaAttempts  = 5
)

// live keeps both services trading, with a console on each node, until ctx ends.
// A faulty proxy between them leaves some orders parked, for the user to resume.
func live(ctx context.Context, out io.Writer, trade trade) error {
	transport := &http.Transport{MaxIdleConnsPerHost: demoCustomers}
	defer transport.CloseIdleConnections()
	proxy := &faultyProxy{next: transport, attempts: sagaAttempts, interval: faultInterval, refusals: map[string]int{}}
	adjust := func(config *troupe.Config) {
		config.Admin = troupe.Admin{Address: ":0", Console: console.Handler()}
		config.HTTPClient, config.Subscriptions.Attempts = &http.Client{Transport: proxy}, sagaAttempts
	}

	// The start ignores ctx, so that an early Ctrl-C shuts down as cleanly as a late one.
	return withFleets(context.WithoutCancel(ctx), adjust, func(shops, warehouses *fleet) error {
		for _, f := range []*fleet{shops, warehouses} {
			fmt.Fprintf(out, "%-9s  http://%s\n", f.name, f.nodes[0].Addresses().Admin)
		}
		fmt.Fprintf(out, "\nAbout %d orders come in each second, and every %v a faulty proxy gets one parked.\n", liveRate, faultInterval)
		fmt.Fprintln(out, "Open the console of sales to see why, and to resume it. Ctrl-C stops the shop.")
		err := keepTrading(ctx, trade, shops, warehouses)
		if ctx.Err() != nil {
			return nil
		}
		return err
	})
}

// keepTrading repeats a trade with new invoice numbers, until something fails or ctx ends.
func keepTrading(ctx context.Context, trade trade, shops, warehouses *fleet) error {
	crowd, ctx := errgroup.WithContext(ctx)
	crowd.SetLimit(demoCustomers)
	crowd.Go(func() error {
		for number := 1; ; {
			if err := deliver(ctx, trade, warehouses); err != nil {
				return err
			}
			for _, basket := range trade.orders {
				select {
				case <-time.After(untilNextOrder()):
				case <-ctx.Done():
					return ctx.Err()
				}
				id := fmt.Sprintf("INV-%05d", number)
				number++
				crowd.Go(func() error {
					if _, err := shops.client.Send(ctx, sales.PlaceOrder.To(id, basket)); !errors.Is(err, sales.ErrBadLines) {
						return err
					}
					return nil
				})
			}
		}
	})
	return crowd.Wait()
}

// untilNextOrder returns the pause before the next order. It follows a sine wave, so that the load varies.
func untilNextOrder() time.Duration {
	tide := math.Sin(2 * math.Pi * float64(time.Now().UnixNano()) / float64(liveTide))
	return time.Duration(float64(time.Second) / (liveRate * (1 + tide/3)))
}
